"""Training one or more runs on any workers."""

import signal
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from ..agents.loading import runs
from ..agents.parallel.bundles import Files, read_files, write_files
from ..agents.parallel.workers import Progress, Workers
from ..envs.registry import Registration, find
from .ppo import Run
from .run_folder import writing_to
from .settings import SELF, RunSpec
from .warm_start import starting_network


def train_runs(jobs: Mapping[Path, RunSpec], workers: Workers, progress: Progress) -> None:
    """Into each folder, from its checkpoint if it has one."""
    work = []
    with ExitStack() as locks:
        for folder, job in jobs.items():
            entry = find(job.env_id)
            opponent = None if job.opponent in (None, SELF) else workers.ship(job.opponent, entry.game)
            spec = None if (folder / runs.CHECKPOINT).exists() else job.start
            run = partial(Run, job, opponent, starting_network(spec, entry.game, job.scenario) if spec else None)
            if workers.shares_disk:
                work.append(partial(_train, entry, run, folder))
            else:
                locks.enter_context(writing_to(folder))
                files = read_files(folder, folder.glob(runs.CHECKPOINT))
                work.append(partial(_train_elsewhere, entry, run, files))
        for i, trained in workers.run(work, progress):
            write_files(list(jobs)[i], trained)


def _train(entry: Registration, run: Callable[[], Run], folder: Path, progress: Progress) -> Files:
    entry.adopt()

    def tell(spent: float, point: runs.CurvePoint) -> None:
        scores = "" if point.win_rate is None else f", wins {point.win_rate:.0%}, return {point.mean_return:.2f}"
        progress(spent, f"{point.steps / 1e6:.1f}M steps{scores}")
        if pressed():
            raise KeyboardInterrupt

    with _holding_ctrl_c() as pressed:
        run().learn(folder, tell)
    return {}


def _train_elsewhere(entry: Registration, run: Callable[[], Run], files: Files, progress: Progress) -> Files:
    with tempfile.TemporaryDirectory() as name:
        write_files(folder := Path(name), files)
        _train(entry, run, folder, progress)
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
