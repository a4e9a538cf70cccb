"""What a learner must do, and the one loop in which any of them learns."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from ...agents.loading.runs import CurvePoint, last_point
from ...agents.network import Network, Tensors
from ...envs.core.compile.cache import clock
from ...envs.core.errors import QuestGymError
from ...envs.core.game import POINT
from ...envs.core.records import Records
from ..games import Games
from ..spec import RunSpec
from .table import ON_THE_CPU, default_learner

CRITIC_FIRST = 0.05
"""Weights to start from come with no critic, so for this share of the budget only the critic learns."""


class Update(NamedTuple):
    steps: int
    finished: Records
    """The first seat's reports of the episodes that ended. In self-play the two seats' scores would cancel."""
    losses: Mapping[str, float]


class Learner(ABC):
    @classmethod
    def check(cls, spec: RunSpec) -> None:
        """Refuse what it cannot do, before anything is written."""
        if spec.device not in ON_THE_CPU:
            advice = f"for {spec.device}, use --learner {default_learner(spec.device)}"
            raise QuestGymError(f"the {spec.learner} learner runs on the CPU; {advice}")
        check_memory(spec)

    @abstractmethod
    def __init__(self, spec: RunSpec, games: Games, seed: int, start: Network | None) -> None: ...

    @abstractmethod
    def begin(self, seed: int) -> None:
        """Start new games, before the first update and after any `restore`."""

    @abstractmethod
    def update(self, learning_rate: float, critic_only: bool) -> Update:
        """Play one rollout, and learn from it."""

    @abstractmethod
    def network(self) -> Network:
        """A copy of the policy as it stands."""

    @abstractmethod
    def state(self) -> dict[str, Tensors]:
        """All that `restore` needs, in named parts, of which `policy` holds the weights that learn."""

    @abstractmethod
    def restore(self, state: Mapping[str, Tensors]) -> None:
        """Raises `KeyError` or `ValueError` if it is not what `state` gave."""

    @abstractmethod
    def close(self) -> None: ...


def check_memory(spec: RunSpec) -> None:
    steps = spec.settings.games * spec.settings.steps_per_update
    try:
        np.empty((steps, len(spec.task.game.features) + len(spec.task.game.action_names)), np.float32)
    except MemoryError:
        raise QuestGymError(
            f"a rollout of {steps:,} steps does not fit in memory; lower games or steps_per_update"
        ) from None


def learn(learner: Learner, spec: RunSpec, curve: list[CurvePoint]) -> Iterator[Update]:
    """Update until the curve's last point has spent the budget. Each update adds a point."""
    started = clock() - last_point(curve).seconds
    while (spent := spec.spent(*last_point(curve)[:2])) < 1:
        update = learner.update(spec.settings.learning_rate * (1 - spent), bool(spec.start) and spent < CRITIC_FIRST)
        steps, ended = int(last_point(curve).steps) + update.steps, update.finished
        if not all(np.isfinite(tensor).all() for tensor in learner.state()["policy"].values()):
            advice = "and keeps its last checkpoint; lower learning_rate"
            raise QuestGymError(f"training diverged after {steps:,} steps, {advice}")
        scores = (ended["score"] / POINT, ended["success"], ended["steps"]) if len(ended) else ()
        curve.append(CurvePoint(steps, clock() - started, len(ended), *(float(each.mean()) for each in scores)))
        yield update
