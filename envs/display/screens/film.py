"""A match as a film, whose frames go to a writer one by one so that memory does not grow with it."""

from collections import deque
from dataclasses import replace
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from ..drawing.canvas import Canvas
from ..presentation import LOG_LINES, Beat, Line, Narrator, Scene, View
from .screen import Screen

LAST_FRAME_MS = 3000

Frame = NDArray[np.uint8]


class Writer(Protocol):
    frame_ms: int

    def add(self, frame: Frame, milliseconds: int) -> None: ...

    def close(self) -> None: ...


class Film(Screen):
    def __init__(self, writer: Writer, caption: str, *, speed: float = 1.0, scale: float = 1.0) -> None:
        self._writer, self._speed, self._scale = writer, speed, scale
        self._log: deque[Line] = deque(maxlen=LOG_LINES)
        self._scene = Scene(None, self._log, caption=caption)
        self._due = 0.0  # Seconds into the next beat at which a frame falls.

    def open(self, narrator: Narrator, view: View) -> None:
        self._view, self._canvas = view, Canvas(view.size, self._scale)

    def tell(self, line: Line) -> None:
        self._log.append(line)

    def attach(self, thing: Any, overlay: bool = False) -> None:
        self._scene = replace(self._scene, attached=thing, overlay=overlay)

    def show(self, beat: Beat) -> None:
        self._log.extend(beat.lines)
        self._scene = replace(self._scene, beat=beat)
        while self._due < beat.seconds:
            self._add(beat.after, self._due / beat.seconds, self._writer.frame_ms)
            self._due += self._speed * self._writer.frame_ms / 1000
        self._due -= beat.seconds

    def finish(self, state: Any) -> None:
        self._add(state, 1.0, LAST_FRAME_MS)
        self._writer.close()

    def _add(self, state: Any, progress: float, milliseconds: int) -> None:
        self._view.draw(self._canvas, replace(self._scene, state=state, progress=progress))
        self._writer.add(self._canvas.pixels(), milliseconds)
