"""Frames as an H.264 video, through ffmpeg. This needs the `video` extra."""

import shutil
from collections.abc import Generator
from pathlib import Path
from typing import Any, BinaryIO

from ...core.errors import QuestGymError
from .film import Frame


class Mp4Writer:
    """ffmpeg must be able to seek, so it writes into `scratch`, a folder, and the result is copied to `file`."""

    frame_ms = 40

    def __init__(self, file: BinaryIO, scratch: Path) -> None:
        try:
            import imageio_ffmpeg
        except ImportError as error:
            raise QuestGymError('an .mp4 needs the video extra; in the clone, run: pip install ".[video]"') from error
        self._open = imageio_ffmpeg.write_frames
        self._file, self._draft = file, scratch / "draft.mp4"
        self._frames: Generator[None, Any, None] | None = None

    def add(self, frame: Frame, milliseconds: int) -> None:
        if self._frames is None:
            size = frame.shape[1], frame.shape[0]
            self._frames = self._open(str(self._draft), size, fps=1000 / self.frame_ms, quality=6, macro_block_size=2)
            self._frames.send(None)
        for _ in range(milliseconds // self.frame_ms):
            self._frames.send(frame)

    def stop(self) -> None:
        if self._frames is not None:
            self._frames.close()

    def close(self) -> None:
        self.stop()
        with self._draft.open("rb") as draft:
            shutil.copyfileobj(draft, self._file)
