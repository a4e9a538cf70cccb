"""What a run is asked to do, and how PPO is set."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Settings:
    """A game's `training` table replaces any of these."""

    games: int = 512
    steps_per_update: int = 32
    batch_size: int = 1024
    epochs: int = 2
    learning_rate: float = 2e-3
    """At the start; it falls in a straight line to nothing as the budget is spent."""
    gamma: float = 0.99
    gae_lambda: float = 0.9
    entropy: float = 0.01
    hidden_layers: tuple[int, ...] = (64, 64)
    shaping: float = 0.0
    validations: int = 8
    validation_episodes: int = 500


@dataclass(frozen=True)
class Job:
    """The budget is `steps` if that is given, and otherwise `seconds`."""

    env_id: str
    scenario: Any
    opponent: str | None = None
    seed: int = 0
    seconds: float | None = None
    steps: int | None = None

    def spent(self, steps: int, seconds: float) -> float:
        """The share of the budget that is used."""
        return min(steps / self.steps if self.steps else seconds / (self.seconds or 1), 1.0)
