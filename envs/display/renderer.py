"""An environment's render modes, for one game of its batch."""

from collections import deque
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ..core.batch.batch import Batch
from ..core.errors import QuestGymError, brief, whole_number
from ..core.events import Event
from ..core.limits import MAX_PIXELS
from .presentation import LOG_LINES, Beat, Line, Scene
from .presenter import Presenter
from .screens.screen import Quit

if TYPE_CHECKING:
    from .drawing.canvas import Canvas
    from .screens.window import Window

_LEAST_SCALE = 0.5


def checked_frame_size(size: Any, mode: str | None) -> tuple[int, int] | None:
    if size is None:
        return None
    if mode != "rgb_array":
        raise QuestGymError('frame_size needs render_mode="rgb_array"')
    if not isinstance(size, Sequence) or len(size) != 2:
        raise QuestGymError(f"frame_size is (height, width), not {brief(size)}")
    height, width = (whole_number("each side of frame_size", side, 1, MAX_PIXELS) for side in size)
    return height, width


class Renderer:
    def __init__(self, batch: Batch, row: int, mode: str, frame_size: tuple[int, int] | None = None) -> None:
        self._batch, self._row, self._mode, self._frame_size = batch, row, mode, frame_size
        self._canvas: Canvas | None = None
        self._window: Window | None = None
        self._dismissed = False
        self._scenario = None
        self.restart()

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_canvas": None, "_window": None, "_beats": []}

    def restart(self) -> None:
        if self._scenario is not (scenario := self._batch.scenario_of(self._row)):
            self._scenario, self._presenter, self._canvas = scenario, Presenter(self._batch, self._row), None
            self._narrator, self._view = self._presenter.narrator, self._presenter.view
            if self._window:
                self._window.open(self._narrator, self._view)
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

        size = self._frame_size[::-1] if self._frame_size else self._view.size
        # Drawn any smaller, thin lines and small units would be lost.
        scale = max(size[0] / self._view.size[0], size[1] / self._view.size[1], _LEAST_SCALE)
        self._canvas = self._canvas or Canvas(self._view.size, scale)
        self._view.draw(self._canvas, Scene(state, self._lines, next(iter(self._beats), None)))
        return self._canvas.pixels(size)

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
