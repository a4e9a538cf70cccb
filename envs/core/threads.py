"""Running one call over slices of a batch. Kernels release the GIL, so plain threads are enough."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import pairwise
from typing import Any


class Slicer:
    """Starts its threads when first used in a process, so it survives a fork, a copy and a pickle."""

    def __init__(self, size: int, threads: int) -> None:
        self._size = size
        self.threads = min(threads, size)
        edges = [size * i // self.threads for i in range(self.threads + 1)]
        self._slices = [slice(low, high) for low, high in pairwise(edges)]
        self._pool: ThreadPoolExecutor | None = None
        self._process = 0

    def run(self, work: Callable[[slice], None]) -> None:
        if self._pool is None or self._process != os.getpid():
            self._pool, self._process = ThreadPoolExecutor(self.threads - 1, "questgym"), os.getpid()
        others = [self._pool.submit(work, rows) for rows in self._slices[1:]]
        try:
            work(self._slices[0])
        finally:
            wait(others)
        for other in others:
            other.result()

    def close(self) -> None:
        if self._pool is not None and self._process == os.getpid():
            self._pool.shutdown()
        self._pool = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Slicer, (self._size, self.threads)
