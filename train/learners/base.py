"""What the run's loop asks of a learner."""

import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from ...agents.network import Network, Tensors
from ...envs.core.errors import QuestGymError
from ...envs.core.records import Records
from ..games import Games
from ..settings import LOOKAHEAD, NATIVE, SB3, RunSpec

_CLASSES = {NATIVE: "native:NativePPO", SB3: "sb3.learner:SB3Learner", LOOKAHEAD: "lookahead:Lookahead"}


class Update(NamedTuple):
    steps: int
    finished: Records
    """The first seat's reports of the episodes that ended. In self-play the two seats' scores would cancel."""
    losses: Mapping[str, float]


class Learner(ABC):
    @classmethod
    def checked(cls, spec: RunSpec, games: Games) -> RunSpec:
        """Refuse what it cannot do, before anything is written, and settle the device."""
        if spec.device not in ("auto", "cpu"):
            raise QuestGymError(f"the {spec.learner} learner runs on the CPU; for {spec.device}, use --learner sb3")
        return replace(spec, device="cpu")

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


def learner_class(name: str) -> type[Learner]:
    try:
        found: type[Learner] = pkgutil.resolve_name(f"{__package__}.{_CLASSES[name]}")
    except ImportError as error:
        raise QuestGymError(str(error)) from error
    return found
