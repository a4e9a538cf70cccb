"""The learners. To add one, write a `Learner` and its settings, and list them here."""

import pkgutil
from typing import Any, NamedTuple

from ...envs.core.errors import QuestGymError
from ..settings import NativeSettings, PPOSettings

ON_THE_CPU = ("auto", "cpu")


class LearnerKind(NamedTuple):
    algorithm: str
    """Its name in a run's settings file."""
    source: str
    settings: type[PPOSettings]
    libraries: tuple[str, ...] = ()
    """Whose versions a run records, besides the usual ones."""
    can_use_a_gpu: bool = False
    unrecorded: dict[str, Any] = {}  # noqa: RUF012
    """What a run had, if its record is older than the setting."""

    @property
    def learner_class(self) -> Any:
        try:
            return pkgutil.resolve_name(f"{__package__}.{self.source}")
        except ImportError as error:
            raise QuestGymError(str(error)) from error


LEARNERS = {
    "native": LearnerKind("PPO", "ppo:NativePPO", NativeSettings, unrecorded={"barrier": 0, "entropy_decay": 0}),
    "sb3": LearnerKind(
        "MaskablePPO", "sb3.learner:SB3Learner", PPOSettings, ("sb3-contrib", "stable-baselines3", "torch"), True
    ),
}
LEARNER_OF = {kind.algorithm: name for name, kind in LEARNERS.items()}


def default_learner(device: str = "auto") -> str:
    """The first that can run there."""
    return next(name for name, kind in LEARNERS.items() if kind.can_use_a_gpu or device in ON_THE_CPU)
