"""Frames as an H.264 video, through ffmpeg. This needs the `video` extra."""

import shutil
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from ...core.errors import QuestGymError, needing
from .film import Frame

_H264 = "-vf", "pad=ceil(iw/2)*2:ceil(ih/2)*2", "-vcodec", "libx264", "-pix_fmt", "yuv420p", "-crf", "20"


class Mp4Writer:
    """ffmpeg must be able to seek, so it writes into `scratch`, a folder, and the result is copied to `file`.

    It is run here, since imageio-ffmpeg's own writer never looks at how it ended.
    """

    frame_ms = 40

    def __init__(self, file: BinaryIO, scratch: Path) -> None:
        with needing("video", "an .mp4"):
            import imageio_ffmpeg
        self._program, self._file = imageio_ffmpeg.get_ffmpeg_exe(), file
        self._draft, self._log = scratch / "draft.mp4", scratch / "log"
        self._ffmpeg: subprocess.Popen[bytes] | None = None

    def add(self, frame: Frame, milliseconds: int) -> None:
        if self._ffmpeg is None:
            raw = f"-f rawvideo -pix_fmt rgb24 -s {frame.shape[1]}x{frame.shape[0]} -r {1000 / self.frame_ms} -i -"
            with self._log.open("wb") as log:
                arguments = [self._program, "-v", "error", *raw.split(), *_H264, str(self._draft)]
                self._ffmpeg = subprocess.Popen(arguments, stdin=subprocess.PIPE, stderr=log)
        assert self._ffmpeg.stdin
        with suppress(OSError):  # It has ended, and `close` says why.
            self._ffmpeg.stdin.writelines([frame.tobytes()] * (milliseconds // self.frame_ms))

    def stop(self) -> None:
        if self._ffmpeg and self._ffmpeg.returncode is None:
            self._ffmpeg.communicate()

    def close(self) -> None:
        self.stop()
        if status := self._ffmpeg and self._ffmpeg.returncode:
            said = self._log.read_text(errors="replace").strip().rpartition("\n")[2]
            raise QuestGymError(f"ffmpeg failed, so nothing was recorded: {said or f'it ended with status {status}'}")
        with self._draft.open("rb") as draft:
            shutil.copyfileobj(draft, self._file)
