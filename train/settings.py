"""What a run is asked to do, and how PPO is set."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field

from ..envs.core.batch.batch import MAX_SHAPING
from ..envs.core.game import Game
from ..envs.core.scenario.content import Between, Content, content
from ..envs.core.scenario.loading import parse_change, validate

SELF = "self"
"""The opponent that stands for past versions of the learner."""

Share = Annotated[float, Between(0, 1)]
Width = Annotated[int, Between(1, 4096)]


@content
class PPOSettings(Content):
    """A game's `training` table, and then `--ppo`, replace any of these. The training page says what each means."""

    games: Annotated[int, Between(2, 65_536)] = 512
    steps_per_update: Annotated[int, Between(1, 4096)] = 32
    batch_size: Annotated[int, Between(2, 2**20)] = 1024
    epochs: Annotated[int, Between(1, 100)] = 2
    learning_rate: Annotated[float, Between(0, 0.1)] = 2e-3
    gamma: Share = 0.99
    gae_lambda: Share = 0.9
    entropy: Share = 0.01
    shaping: Annotated[float, Between(0, MAX_SHAPING)] = 0.0
    win_bonus: Annotated[float, Between(0, 100)] = 0.0
    hidden_layers: Annotated[tuple[Width, ...], Field(min_length=1, max_length=8)] = (64, 64)
    thing_width: Annotated[int, Between(0, 1024)] = 0
    scorer_width: Annotated[int, Between(1, 1024)] = 32
    pool_size: Annotated[int, Between(1, 64)] = 6
    updates_per_version: Annotated[int, Between(1, 10**6)] = 10
    validations: Annotated[int, Between(1, 1000)] = 8
    validation_episodes: Annotated[int, Between(1, 10**6)] = 500
    threads: Annotated[int, Between(1, 256)] = 1

    @classmethod
    def for_game(cls, game: Game, changes: Sequence[str] = ()) -> "PPOSettings":
        table = dict(game.training)
        for change in changes:
            table |= parse_change(change, "--ppo")
        settings: PPOSettings = validate(cls, table, "--ppo")
        return settings


@dataclass(frozen=True)
class RunSpec:
    """The budget is `steps` if that is given, and otherwise `seconds`."""

    env_id: str
    scenario: Any
    settings: PPOSettings
    opponent: str | None = None
    seed: int = 0
    seconds: float | None = None
    steps: int | None = None
    device: str = "auto"
    command: str = ""
    start: str | None = None
    """The agent whose weights it began from."""

    @property
    def budget_options(self) -> tuple[str, str]:
        return ("--steps", str(self.steps)) if self.steps else ("--seconds", f"{self.seconds:g}")

    def spent(self, steps: float, seconds: float) -> float:
        """The share of the budget that is used."""
        return min(steps / self.steps if self.steps else seconds / (self.seconds or 1), 1.0)
