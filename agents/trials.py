"""An evaluation as jobs, which give the same figures on any workers."""

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..envs.registry import Registration
from .agent import Agent
from .evaluation import BATCH_SIZE, play, runs_of
from .loading import make_agent, with_opponent
from .results import Evaluation, joined, over_runs
from .specs import is_code
from .workers import Progress, Workers

_EPISODES_FOR_CODE = 250


@dataclass(frozen=True)
class Trial:
    """One agent's episodes against one opponent. As a job, it gives each seat's result."""

    entry: Registration
    scenario: Any
    agent: Any
    opponent: Any
    seeds: Sequence[int]

    def __call__(self, progress: Progress) -> list[Evaluation]:
        self.prepare()
        return self.play(self.load(self.agent), self.opponent, BATCH_SIZE, progress)

    def prepare(self) -> None:
        """Seed the global generators too, since bots use them."""
        self.entry.adopt()
        random.seed(self.seeds[0])
        np.random.seed(self.seeds[0] % 2**32)

    def load(self, spec: Any) -> Agent:
        return make_agent(spec, self.entry.source, self.scenario)

    def play(self, agent: Agent, opponent: Any, size: int, progress: Callable[[float], object]) -> list[Evaluation]:
        options = with_opponent(self.entry.id, {"scenario": self.scenario, "opponent": opponent})
        return [joined("", seat) for seat in play(agent, self.entry.id, self.seeds, size, options, progress)]

    def pieces(self, workers: Workers) -> list["Trial"]:
        """Ready to travel. A user's code may keep state, so its episodes are always cut in the same places."""
        game, size = self.entry.game, math.ceil(len(self.seeds) / workers.count)
        if is_code(self.agent, game) or is_code(self.opponent, game):
            size = _EPISODES_FOR_CODE
        agent, opponent = (spec and workers.ship(spec, game) for spec in (self.agent, self.opponent))
        starts = range(0, len(self.seeds), size)
        return [replace(self, agent=agent, opponent=opponent, seeds=self.seeds[i : i + size]) for i in starts]


def evaluate_all(trials: Sequence[Trial], workers: Workers, progress: Progress) -> list[Evaluation]:
    """What `evaluate` gives for each, but for the agent's name."""
    series = [runs_of(trial.agent, trial.entry.game) for trial in trials]
    pieces = [
        replace(trial, agent=spec).pieces(workers)
        for trial, runs in zip(trials, series, strict=True)
        for spec in runs or [trial.agent]
    ]
    done, results = iter(workers.grouped_results(pieces, progress)), []
    for runs in series:
        each = [joined(name, [seats[0] for seats in next(done)]) for name in [run.name for run in runs] or [""]]
        results.append(over_runs("", each) if runs else each[0])
    return results
