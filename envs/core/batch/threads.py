"""Sharing a batch among threads. Kernels release the GIL, so plain threads are enough.

Every thread runs the same kernel, which claims a few rows at a time from a shared tally. So a core that is slow, or
wakes late, simply does fewer.
"""

import _thread
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import wraps
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..compile.decorators import rule
from ..compile.intrinsics import fetch_and_add

Method = TypeVar("Method", bound=Callable[..., Any])
Tally = NDArray[np.int64]
ALONE: Tally = np.zeros(0, np.int64)
"""The tally of a thread that has all the rows to itself."""

_CLAIMED, _DONE, _PORTION, _LINGERED = range(4)
_MOST_ROWS = 512  # Their results are still in the core's own cache when they are copied out.
_PORTIONS_EACH = 32
_PATIENCE = 20_000  # Looks at the tally. Going to sleep and waking takes about as long.
_HEAD_START = 500  # Looks again.


@rule
def next_rows(tally: Tally, low: int, high: int, size: int) -> tuple[int, int]:
    """Hand in the rows from `low` to `high`, which are none at first, and claim more. None are left once they meet."""
    if len(tally) == 0:
        return high, min(high + _MOST_ROWS, size)
    fetch_and_add(tally, _DONE, high - low)
    low = min(fetch_and_add(tally, _CLAIMED, tally[_PORTION]), size)
    return low, min(low + tally[_PORTION], size)


@rule
def leave(tally: Tally, size: int, leads: bool) -> None:
    """The calling thread waits a little for the others' last rows. They linger, so that it gets the GIL first."""
    if len(tally) == 0:
        return
    for _ in range(_PATIENCE):
        if fetch_and_add(tally, _DONE, 0) == size and (leads or fetch_and_add(tally, _LINGERED, 1) > _HEAD_START):
            return


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Lock(_thread.RLock):  # type: ignore[misc]
    """Its copy, or its pickle, is a new one."""

    def __reduce__(self) -> tuple[Any, ...]:
        return Lock, ()


def in_turn(method: Method) -> Method:
    """Callers' threads take turns, by the object's `_lock`. Two that changed one game at once would corrupt it."""

    @wraps(method)
    def locked(self: Any, *arguments: Any, **keywords: Any) -> Any:
        with self._lock:
            return method(self, *arguments, **keywords)

    return locked  # type: ignore[return-value]


class ThreadPool:
    """Starts its threads when first used in a process, so it survives a fork, a copy and a pickle."""

    def __init__(self, size: int, threads: int) -> None:
        self._size = size
        self.threads = min(threads, size)
        self._tally = np.zeros(4, np.int64)
        self._tally[_PORTION] = min(max(size // (_PORTIONS_EACH * threads), 1), _MOST_ROWS)
        self._pool: ThreadPoolExecutor | None = None
        self._process = 0

    def run(self, kernel: Callable[..., None], *arguments: Any) -> None:
        """The kernel's last two arguments are a tally, and whether this is the calling thread."""
        if self.threads == 1:
            kernel(*arguments, ALONE, True)
            return
        if self._pool is None or self._process != os.getpid():
            self._pool, self._process = ThreadPoolExecutor(self.threads - 1, "questgym"), os.getpid()
        tally = self._tally.copy()
        others = [self._pool.submit(kernel, *arguments, tally, False) for _ in range(self.threads - 1)]
        try:
            kernel(*arguments, tally, True)
        except BaseException:
            wait(others)
            raise
        if tally[_DONE] < self._size:
            for other in others:
                other.result()

    def close(self) -> None:
        if self._pool is not None and self._process == os.getpid():
            self._pool.shutdown()
        self._pool = None

    def __reduce__(self) -> tuple[Any, ...]:
        return ThreadPool, (self._size, self.threads)
