"""A run's TensorBoard events, written with TensorBoard's own writer and no torch."""

import time
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path

from ...envs.core.errors import QuestGymError
from ...envs.core.files import make_folder


class TensorBoardLog:
    """It does nothing if TensorBoard is not installed, and imports it only once there is something to write."""

    def __init__(self, folder: Path, steps: int) -> None:
        self._folder, self._steps, self._is_installed = folder, steps, find_spec("tensorboard") is not None
        self._path: Path | None = None

    def add(self, steps: int, scalars: Mapping[str, float | None]) -> None:
        if not self._is_installed:
            return
        from tensorboard.compat.proto.event_pb2 import Event, SessionLog
        from tensorboard.summary.writer.record_writer import RecordWriter

        values = [{"tag": tag, "simple_value": value} for tag, value in scalars.items() if value is not None]
        events = [Event(wall_time=time.time(), step=steps, summary={"value": values})]
        if self._path is None:
            make_folder(self._folder)
            while any(self._folder.glob(f"*.tfevents.{int(time.time())}.*")):  # Files are read by name, so by second.
                time.sleep(0.05)
            self._path = self._folder / f"events.out.tfevents.{int(time.time())}.questgym"
            # TensorBoard then forgets what a killed run logged after its last checkpoint.
            restart = Event(step=self._steps + 1, session_log=SessionLog(status=SessionLog.START))
            events[:0] = Event(wall_time=time.time(), file_version="brain.Event:2"), restart
        try:
            with self._path.open("ab") as file:
                for event in events:
                    RecordWriter(file).write(event.SerializeToString())
        except OSError as error:
            raise QuestGymError(f"cannot write {self._path}: {error.strerror}") from error
