"""Frames as an animated GIF, written as they come."""

from typing import BinaryIO

import numpy as np
from PIL import GifImagePlugin, Image

from ..drawing import theme
from .film import Frame

_UNCHANGED = 255
_KEEP_LAST_FRAME = 1


class GifWriter:
    """Each frame holds only what changed. All share one palette, so that still parts never flicker."""

    frame_ms = 70

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._palette: Image.Image | None = None
        self._shown: Frame | None = None

    def add(self, frame: Frame, milliseconds: int) -> None:
        self._palette = self._palette or _palette(frame)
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
