"""Frames as an animated GIF, written as they come."""

import io
import struct
from typing import BinaryIO

import numpy as np
from PIL import Image

from ..drawing import theme
from .film import Frame

_UNCHANGED = 255
# From the GIF89a format. Pillow writes an animation only once it holds every frame, so it encodes them one by one.
_HEADER_BYTES = 13 + 3 * 256
_LOOP_FOR_EVER = b"!\xff\x0bNETSCAPE2.0\x03\x01\0\0\0"
_CONTROL, _CORNER = struct.Struct("<3sBHBx"), struct.Struct("<cHH")
_KEEP_AND_SEE_THROUGH = 0b101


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
        indices = np.array(image)
        if self._shown is None:
            self._file.write(b"GIF89a" + _encode(image, self._palette)[0][len(b"GIF89a") :] + _LOOP_FOR_EVER)
            changed = np.ones(indices.shape, bool)
        else:
            changed = indices != self._shown
            changed[0, 0] |= not changed.any()
        self._shown = indices
        rows, columns = np.flatnonzero(changed.any(1)), np.flatnonzero(changed.any(0))
        area = np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
        patch = Image.fromarray(np.where(changed[area], indices[area], _UNCHANGED))
        self._file.write(_CONTROL.pack(b"!\xf9\x04", _KEEP_AND_SEE_THROUGH, milliseconds // 10, _UNCHANGED))
        self._file.write(_CORNER.pack(b",", columns[0], rows[0]) + _encode(patch, self._palette)[1][_CORNER.size :])

    def close(self) -> None:
        self._file.write(b";")


def _encode(image: Image.Image, palette: Image.Image) -> tuple[bytes, bytes]:
    """A still GIF's header, which ends with the palette, and its picture."""
    image.putpalette(bytes(palette.getpalette() or []).ljust(3 * 256, b"\0"))
    image.save(still := io.BytesIO(), "GIF", optimize=False, interlace=False)
    return still.getvalue()[:_HEADER_BYTES], still.getvalue()[_HEADER_BYTES:-1]


def _palette(sample: Frame) -> Image.Image:
    """Ramps of the theme's accents, for what has yet to appear, and the rest from a sample frame."""
    ramps = [theme.mix(accent, theme.PANEL, share / 10) for accent in theme.ACCENTS for share in range(9)]
    common = Image.fromarray(sample).quantize(_UNCHANGED - len(ramps), Image.Quantize.MAXCOVERAGE, kmeans=1)
    palette = Image.new("P", (1, 1))
    palette.putpalette([channel for colour in ramps for channel in colour] + (common.getpalette() or []))
    return palette
