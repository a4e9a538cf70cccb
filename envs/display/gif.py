"""A match as an animated GIF, written frame by frame so that memory does not grow with it."""

from collections import deque
from dataclasses import replace
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import GifImagePlugin, Image

from . import theme
from .canvas import Canvas
from .story import LOG_LINES, Beat, Line, Narrator, Scene, Screen, View

FRAME_MS = 70
LAST_FRAME_MS = 3000
_UNCHANGED = 255
_KEEP_LAST_FRAME = 1

Frame = NDArray[np.uint8]


class GifWriter:
    """Each frame holds only what changed. All share one palette, so that still parts never flicker."""

    def __init__(self, file: BinaryIO, sample: Frame) -> None:
        self._file = file
        self._palette = _palette(sample)
        self._shown: Frame | None = None

    def add(self, frame: Frame, milliseconds: int) -> None:
        image = Image.fromarray(frame).quantize(palette=self._palette, dither=Image.Dither.NONE)
        indices, offset = np.array(image), (0, 0)
        if self._shown is None:
            self._file.writelines(GifImagePlugin.getheader(image, info={"loop": 0})[0])
        else:
            changed = indices != self._shown
            changed[0, 0] |= not changed.any()
            rows, columns = np.flatnonzero(changed.any(1)), np.flatnonzero(changed.any(0))
            patch = np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
            image = Image.fromarray(np.where(changed[patch], indices[patch], _UNCHANGED))
            offset = int(columns[0]), int(rows[0])
        self._shown = indices
        options = {"duration": milliseconds, "disposal": _KEEP_LAST_FRAME, "transparency": _UNCHANGED}
        chunks = GifImagePlugin.getdata(image, offset, **options)
        self._file.writelines(chunks)
        chunks.clear()  # Pillow's list is held by a cycle until the next full collection.

    def close(self) -> None:
        self._file.write(b";")


def _palette(sample: Frame) -> Image.Image:
    """Ramps of the theme's accents, for what has yet to appear, and the rest from a sample frame."""
    ramps = [theme.mix(accent, theme.PANEL, share / 10) for accent in theme.ACCENTS for share in range(9)]
    common = Image.fromarray(sample).quantize(_UNCHANGED - len(ramps), Image.Quantize.MAXCOVERAGE, kmeans=1)
    palette = Image.new("P", (1, 1))
    palette.putpalette([channel for colour in ramps for channel in colour] + (common.getpalette() or []))
    return palette


class GifScreen(Screen):
    def __init__(self, file: BinaryIO, caption: str, *, speed: float = 1.0, scale: float = 1.0) -> None:
        self._file, self._speed, self._scale = file, speed, scale
        self._log: deque[Line] = deque(maxlen=LOG_LINES)
        self._writer: GifWriter | None = None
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
            self._add(beat.after, self._due / beat.seconds, FRAME_MS)
            self._due += self._speed * FRAME_MS / 1000
        self._due -= beat.seconds

    def finish(self, state: Any) -> None:
        self._add(state, 1.0, LAST_FRAME_MS).close()

    def _add(self, state: Any, progress: float, milliseconds: int) -> GifWriter:
        self._view.draw(self._canvas, replace(self._scene, state=state, progress=progress))
        frame = self._canvas.pixels()
        self._writer = self._writer or GifWriter(self._file, frame)
        self._writer.add(frame, milliseconds)
        return self._writer
