"""A hook through which one listener hears of all that this process plays, whichever function was called."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

from .task import Task


class Meter(Protocol):
    """Each method may raise, to refuse."""

    def count(self, task: Task, steps: int, size: int) -> None:
        """`steps` are played in a batch of `size` games. A reset has none."""

    def consult(self, source: str) -> None:
        """Ready-made knowledge of a game is used: `BUILT_IN`, `SHIPPED` or `SOLVER`."""

    def start_workers(self) -> None: ...


BUILT_IN, SHIPPED, SOLVER = "a built-in agent", "a shipped network", "the solver"
meter: Meter | None = None
_lock = threading.RLock()


def consult(source: str) -> None:
    if meter and source:
        meter.consult(source)


@contextmanager
def metered(new: Meter) -> Iterator[None]:
    global meter
    with _lock:
        before, meter = meter, new
        try:
            yield
        finally:
            meter = before
