"""What a learner must do."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ...agents.network import Network, Tensors
from ...envs.core.errors import QuestGymError
from ...envs.core.records import Records
from ..games import Games
from ..spec import RunSpec
from .table import ON_THE_CPU, default_learner


class Iteration(NamedTuple):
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
        """Start new games, before the first iteration and after any `restore`."""

    @abstractmethod
    def iterate(self, learning_rate: float, critic_only: bool) -> Iteration:
        """Play one rollout, and learn from it."""

    @abstractmethod
    def network(self) -> Network:
        """A copy of the policy as it stands."""

    @abstractmethod
    def state(self) -> dict[str, Tensors]:
        """All that `restore` needs, in named parts, of which `policy` holds the weights that learn."""

    def policy_state(self) -> Tensors:
        return self.state()["policy"]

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
