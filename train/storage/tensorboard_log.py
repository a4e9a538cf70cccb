"""A run's TensorBoard events, written with TensorBoard's own writer and no torch."""

import time
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import Any


class TensorBoardLog:
    """It does nothing if TensorBoard is not installed, and imports it only once there is something to write."""

    def __init__(self, folder: Path, steps: int) -> None:
        self._folder, self._steps, self._is_installed = folder, steps, find_spec("tensorboard") is not None
        self._writer: Any = None

    def add(self, steps: int, scalars: Mapping[str, float | None]) -> None:
        if not self._is_installed:
            return
        from tensorboard.compat.proto.event_pb2 import Event, SessionLog
        from tensorboard.summary.writer.event_file_writer import EventFileWriter

        if self._writer is None:
            while any(self._folder.glob(f"*.tfevents.{int(time.time())}.*")):  # Files are read by name, so by second.
                time.sleep(0.05)
            self._writer = EventFileWriter(str(self._folder), flush_secs=2)
            # TensorBoard then forgets what a killed run logged after its last checkpoint.
            self._writer.add_event(Event(step=self._steps + 1, session_log=SessionLog(status=SessionLog.START)))
        values = [{"tag": tag, "simple_value": value} for tag, value in scalars.items() if value is not None]
        self._writer.add_event(Event(wall_time=time.time(), step=steps, summary={"value": values}))

    def close(self) -> None:
        if self._writer is not None:
            self._writer.close()
