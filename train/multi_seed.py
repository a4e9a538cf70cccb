"""Training one or more runs on any workers."""

import os
import signal
import tempfile
import threading
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ..agents.agent import LoadedAgent
from ..agents.loading import runs
from ..agents.loading.load import load_network
from ..agents.network import Network
from ..agents.parallel.bundles import Files, read_files, write_files
from ..agents.parallel.workers import Progress, Workers
from ..agents.weights import checked_network
from ..envs.core.errors import QuestGymError
from ..envs.core.files import writing_to
from ..envs.core.task import Task, name_of
from .loop import RunLoop
from .spec import RunSpec


def starting_network(start: Any, task: Task) -> Network:
    if isinstance(start, str | os.PathLike):
        network = load_network(start, task)
    elif isinstance(start, LoadedAgent) and start.actor.network:
        network = start.actor.network
        checked_network(name_of(start), task.game, network.tensors, [group.name for group in network.groups])
    else:
        raise QuestGymError(f"--start takes pretrained, a run folder or a weights file, not {name_of(start)}")
    if network.activation != "relu":
        raise QuestGymError(f"--start takes a network of ReLU layers, and {name_of(start)} has {network.activation}")
    return network


def train_runs(specs: Mapping[Path, RunSpec], workers: Workers, progress: Progress, start: Any) -> None:
    """Into each folder, from its checkpoint if it has one. A `start` stands in for the one that the specs name."""
    work = []
    with ExitStack() as locks:
        for folder, spec in specs.items():
            task, begun = spec.task, (folder / runs.CHECKPOINT).exists()
            weights = starting_network(start or spec.start, task) if spec.start and not begun else None
            if not spec.has_league:
                spec = replace(spec, task=replace(task, opponent=workers.ship(task.opponent, task.game)))
            if workers.shares_disk:
                work.append(partial(_train, spec, weights, folder))
            else:
                locks.enter_context(writing_to(folder))
                work.append(partial(_train_elsewhere, spec, weights, read_files(folder, folder.glob(runs.CHECKPOINT))))
        for i, trained in workers.run(work, progress, spec.settings.threads):
            write_files(list(specs)[i], trained)


def _train(spec: RunSpec, start: Network | None, folder: Path, progress: Progress) -> Files:
    ended, recent = 0.0, deque[runs.CurvePoint]()

    def tell(spent: float, point: runs.CurvePoint) -> None:
        """All games begin together, and the first to end are the short ones, which are often the lost ones."""
        nonlocal ended
        ended, games, scores = ended + point.episodes, spec.settings.games, ""
        recent.extend([point] if point.episodes else [])
        if ended >= 2 * games:
            while sum(each.episodes for each in recent) - recent[0].episodes >= games:
                recent.popleft()
            figures: Any = [(each.win_rate, each.mean_return) for each in recent]
            scores = ", wins {:.0%}, return {:.2f}".format(*np.average(figures, 0, [it.episodes for it in recent]))
        progress(spent, f"{point.steps / 1e6:.1f}M steps{scores}")
        if pressed():
            raise KeyboardInterrupt

    with _holding_ctrl_c() as pressed:
        RunLoop(spec, start).run(folder, tell)
    return {}


def _train_elsewhere(spec: RunSpec, start: Network | None, files: Files, progress: Progress) -> Files:
    with tempfile.TemporaryDirectory() as name:
        write_files(folder := Path(name), files)
        _train(spec, start, folder, progress)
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
