"""The learners. To add one, write a `Learner` and its settings, and list them here."""

import pkgutil
from typing import Any, NamedTuple

from ...envs.core.errors import needing
from ..settings import NativeSettings, PPOSettings, SoapSettings

ON_THE_CPU = ("auto", "cpu")


class LearnerKind(NamedTuple):
    algorithm: str
    """Its name in a run's settings file."""
    source: str
    settings: type[PPOSettings]
    libraries: tuple[str, ...] = ()
    """Whose versions a run records, besides the usual ones."""
    devices: tuple[str, ...] = ()
    """How the names of those begin that it can use, besides the CPU."""
    like: str = ""
    """Another learner, whose presets come before its own."""
    unrecorded: dict[str, Any] = {}  # noqa: RUF012
    """What a run had, if its record is older than the setting."""

    @property
    def learner_class(self) -> Any:
        with needing("train", "this learner"):
            return pkgutil.resolve_name(f"{__package__}.{self.source}")


LEARNERS = {
    "native": LearnerKind("PPO", "ppo:NativePPO", NativeSettings, unrecorded={"barrier": 0, "entropy_decay": 0}),
    "sb3": LearnerKind(
        "MaskablePPO", "sb3.learner:SB3Learner", PPOSettings, ("sb3-contrib", "stable-baselines3", "torch"), ("",)
    ),
    "torch": LearnerKind("TorchPPO", "torch_ppo:TorchPPO", SoapSettings, ("torch",), ("cuda",), like="native"),
}
LEARNER_OF = {kind.algorithm: name for name, kind in LEARNERS.items()}


def default_learner(device: str = "auto") -> str:
    """The first that can run there."""
    return next(name for name, kind in LEARNERS.items() if device in ON_THE_CPU or device.startswith(kind.devices))
