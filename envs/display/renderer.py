"""An environment's render modes, for one game of its batch."""

from collections import deque
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ..core.batch.batch import Batch
from ..core.events import Event
from .presentation import LOG_LINES, Beat, Line, Scene
from .presenter import Presenter
from .screens.screen import Quit

if TYPE_CHECKING:
    from .drawing.canvas import Canvas
    from .screens.window import Window


class Renderer:
    def __init__(self, batch: Batch, row: int, mode: str) -> None:
        self._batch, self._row, self._mode = batch, row, mode
        self._canvas: Canvas | None = None
        self._window: Window | None = None
        self._dismissed = False
        self._presenter = Presenter(batch)
        self._narrator, self._view = self._presenter.narrator, self._presenter.view
        self.restart()

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_canvas": None, "_window": None, "_beats": []}

    def restart(self) -> None:
        # The narration in `ansi` is kept until it is read; a picture needs only its end.
        self._lines: deque[Line] = deque(maxlen=None if self._mode == "ansi" else LOG_LINES)
        self._read = False
        self._beats: list[Beat] = []
        if self._window:
            self._window.clear()

    def hear(self, events: Sequence[Event[Any]]) -> None:
        if self._read:
            self._lines.clear()
            self._read = False
        for beat in self._presenter.beats(events):
            self._lines.extend(beat.lines)
            self._beats = [*self._beats, beat] if self._mode == "human" else [beat]

    def render(self) -> Any:
        state = self._batch.states[self._row]
        if self._mode == "ansi":
            self._read = True
            return "\n".join([*(line.text for line in self._lines), "", self._narrator.status(state), ""])
        if self._mode == "human":
            return self._animate(state)
        from .drawing.canvas import Canvas

        self._canvas = self._canvas or Canvas(self._view.size)
        self._view.draw(self._canvas, Scene(state, self._lines, next(iter(self._beats), None)))
        return self._canvas.pixels()

    def _animate(self, state: Any) -> None:
        """With no display, or once the person has closed the window, the environment runs on unseen."""
        from .screens.window import Window, has_display

        beats, self._beats = self._beats, []
        if self._window is None:
            self._dismissed = self._dismissed or not has_display()
            if self._dismissed:
                return
            self._window = Window(self._batch.game.title, guest=True)
            self._window.open(self._narrator, self._view)
        try:
            for beat in beats:
                self._window.show(beat)
            self._window.rest(state)
        except Quit:
            self._dismissed = True
            self.close()

    def close(self) -> None:
        if self._window:
            self._window.close()
        self._window = None
