"""Training one or more runs on any workers."""

import signal
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from ..agents.loading import runs
from ..agents.parallel.bundles import Files, read_files, write_files
from ..agents.parallel.workers import Progress, Workers
from ..envs.registry import Registration, find
from .loop import RunLoop
from .settings import LEAGUE, SELF, RunSpec
from .storage.folder import writing_to
from .warm_start import starting_network


def train_runs(specs: Mapping[Path, RunSpec], workers: Workers, progress: Progress, opponent: Any, start: Any) -> None:
    """Into each folder, from its checkpoint if it has one. An `opponent` or `start` stands in for the specs' names."""
    work = []
    with ExitStack() as locks:
        for folder, spec in specs.items():
            entry = find(spec.env_id)
            is_its_own = spec.opponent in (None, SELF, LEAGUE)
            shipped = None if is_its_own else workers.ship(opponent or spec.opponent, entry.game)
            weights = None if (folder / runs.CHECKPOINT).exists() else start or spec.start
            loop = partial(
                RunLoop, spec, shipped, starting_network(weights, entry.game, spec.scenario) if weights else None
            )
            if workers.shares_disk:
                work.append(partial(_train, entry, loop, folder))
            else:
                locks.enter_context(writing_to(folder))
                files = read_files(folder, folder.glob(runs.CHECKPOINT))
                work.append(partial(_train_elsewhere, entry, loop, files))
        for i, trained in workers.run(work, progress):
            write_files(list(specs)[i], trained)


def _train(entry: Registration, loop: Callable[[], RunLoop], folder: Path, progress: Progress) -> Files:
    entry.adopt()

    def tell(spent: float, point: runs.CurvePoint) -> None:
        scores = "" if point.win_rate is None else f", wins {point.win_rate:.0%}, return {point.mean_return:.2f}"
        progress(spent, f"{point.steps / 1e6:.1f}M steps{scores}")
        if pressed():
            raise KeyboardInterrupt

    with _holding_ctrl_c() as pressed:
        loop().learn(folder, tell)
    return {}


def _train_elsewhere(entry: Registration, loop: Callable[[], RunLoop], files: Files, progress: Progress) -> Files:
    with tempfile.TemporaryDirectory() as name:
        write_files(folder := Path(name), files)
        _train(entry, loop, folder, progress)
        return read_files(folder, (path for path in folder.rglob("[!.]*") if path.is_file()))


@contextmanager
def _holding_ctrl_c() -> Iterator[Callable[[], bool]]:
    """Yields a way to ask whether Ctrl-C was pressed. A second press is not held."""
    presses = 0

    def interrupt(number: int, frame: object) -> None:
        nonlocal presses
        presses += 1
        if presses > 1:
            raise KeyboardInterrupt

    previous = signal.getsignal(signal.SIGINT)
    holding = threading.current_thread() is threading.main_thread() and previous is signal.default_int_handler
    if holding:
        signal.signal(signal.SIGINT, interrupt)
    try:
        yield lambda: presses > 0
    finally:
        if holding:
            signal.signal(signal.SIGINT, previous)
