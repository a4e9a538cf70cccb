"""An evaluation as jobs, which give the same results on any workers."""

import math
import random
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ...envs.core.errors import QuestGymWarning
from ...envs.core.scenario.content import key_of
from ...envs.registry import Registration
from ..agent import Agent
from ..loading.load import make_agent
from ..loading.specs import is_code
from ..parallel.workers import Progress, Workers
from .episodes import BATCH_SIZE, play, runs_of
from .results import Evaluation, joined, of_first_seat, over_runs

_EPISODES_FOR_CODE = 250


def seed_global_generators(seed: int) -> None:
    """Bots use them."""
    random.seed(seed)
    np.random.seed(seed % 2**32)


@dataclass(frozen=True)
class EvaluationJob:
    """One agent's episodes against one opponent. It gives each seat's result."""

    entry: Registration
    scenario: Any
    agent: Any
    opponent: Any
    seeds: Sequence[int]
    env_kwargs: dict[str, Any] = field(default_factory=dict)
    deterministic: tuple[bool | None, bool | None] = (None, None)
    """For the agent, and for the opponent."""

    def __call__(self, progress: Progress) -> list[Evaluation]:
        callers = random.getstate(), np.random.get_state()
        try:
            with warnings.catch_warnings(action="ignore", category=QuestGymWarning):  # The results carry them.
                self.prepare()
                return self.play(self.load(self.agent), self.load_opponent(), BATCH_SIZE, progress)
        finally:
            random.setstate(callers[0])
            np.random.set_state(callers[1])

    def prepare(self) -> None:
        self.entry.adopt()
        seed_global_generators(self.seeds[0])

    def load(self, spec: Any, seat: int = 0) -> Agent:
        return make_agent(
            spec, self.entry.source, self.scenario, None, self.deterministic[seat], None if seat else self.opponent
        )

    def load_opponent(self) -> Any:
        """It stays a name, for the batch to load, unless it is a network that must play in another way."""
        is_compiled = isinstance(self.opponent, str) and key_of(self.opponent) in self.entry.game.policies
        return self.opponent if is_compiled or self.deterministic[1] is None else self.load(self.opponent, 1)

    def play(self, agent: Agent, opponent: Any, size: int, progress: Callable[[float], object]) -> list[Evaluation]:
        options = self.env_kwargs | {"scenario": self.scenario, "opponent": opponent}
        return play(agent, self.entry.id, self.seeds, size, options, progress)

    def pieces(self, workers: Workers) -> list["EvaluationJob"]:
        """Ready to travel. A user's code may keep state, so its episodes are always cut in the same places."""
        game, size = self.entry.game, math.ceil(len(self.seeds) / workers.count)
        if is_code(self.agent, game) or is_code(self.opponent, game):
            size = _EPISODES_FOR_CODE
        agent, opponent = (spec and workers.ship(spec, game) for spec in (self.agent, self.opponent))
        starts = range(0, len(self.seeds), size)
        return [replace(self, agent=agent, opponent=opponent, seeds=self.seeds[i : i + size]) for i in starts]


def evaluate_all(jobs: Sequence[EvaluationJob], workers: Workers, progress: Progress) -> list[Evaluation]:
    """What `evaluate` gives for each, but for the agent's name."""
    folders = [runs_of(job.agent, job.entry.game) for job in jobs]
    pieces = [
        replace(job, agent=spec).pieces(workers)
        for job, runs in zip(jobs, folders, strict=True)
        for spec in runs or [job.agent]
    ]
    done, results = iter(workers.grouped_results(pieces, progress)), []
    for runs in folders:
        each = [joined(name, list(map(of_first_seat, next(done)))) for name in [run.name for run in runs] or [""]]
        results.append(over_runs("", each) if runs else each[0])
    return results
