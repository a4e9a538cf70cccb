"""Running one call over slices of a batch. Kernels release the GIL, so plain threads are enough."""

import os
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import accumulate, pairwise
from typing import Any

_AGILITY = 0.3


class Slicer:
    """Starts its threads when first used in a process, so it survives a fork, a copy and a pickle.

    Cores differ in speed, and a sleeping thread starts late. So whichever finished last gets fewer rows next time.
    """

    def __init__(self, size: int, threads: int) -> None:
        self._size = size
        self.threads = min(threads, size)
        self._shares = [1.0] * self.threads
        self._pool: ThreadPoolExecutor | None = None
        self._process = 0

    def run(self, work: Callable[[slice], None]) -> None:
        if self._pool is None or self._process != os.getpid():
            self._pool, self._process = ThreadPoolExecutor(self.threads - 1, "questgym"), os.getpid()
        start, total = time.perf_counter(), sum(self._shares)

        def timed(rows: slice) -> float:
            work(rows)
            return time.perf_counter() - start

        edges = [0, *(round(self._size * end / total) for end in accumulate(self._shares[:-1])), self._size]
        own, *rest = (slice(low, high) for low, high in pairwise(edges))
        others = [self._pool.submit(timed, rows) for rows in rest]
        try:
            seconds = [timed(own), *(other.result() for other in others)]
        except BaseException:
            wait(others)
            raise
        mean = sum(seconds) / self.threads
        self._shares = [
            max(share * self.threads / total * ((mean + 1e-9) / (took + 1e-9)) ** _AGILITY, 0.1)
            for share, took in zip(self._shares, seconds, strict=True)
        ]

    def close(self) -> None:
        if self._pool is not None and self._process == os.getpid():
            self._pool.shutdown()
        self._pool = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Slicer, (self._size, self.threads)
