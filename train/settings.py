"""What a run is asked to do, and how its learner is set. The training page says what each setting means."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from ..envs.core.batch.batch import MAX_SHAPING
from ..envs.core.errors import QuestGymError, brief, unknown, whole_number
from ..envs.core.game import Game
from ..envs.core.limits import MAX_SECONDS, MAX_STEPS
from ..envs.core.scenario.content import AsKey, Between, Content, as_table, content
from ..envs.core.scenario.loading import tidy_table, validate

SELF, LEAGUE = "self", "league"
"""The opponents that stand for past versions of the learner; and for those, the built-in ones and exploiters."""
NATIVE, SB3, LOOKAHEAD = "native", "sb3", "lookahead"
DEFAULT_SECONDS = 60
_ENV_KEYWORDS = ("max_episode_steps", "strict")

Share = Annotated[float, Between(0, 1)]
Layers = Annotated[tuple[Annotated[int, Between(1, 4096)], ...], Field(min_length=1, max_length=8)]
Inputs = Annotated[Literal["all", "varying", "independent"], AsKey]
Epochs = Annotated[int, Between(1, 100)]
Validations = Annotated[int, Between(1, 1000)]
Episodes = Annotated[int, Between(1, 10**6)]
Threads = Annotated[int, Between(1, 256)]


@content
class Settings(Content):
    games: Annotated[int, Between(2, 65_536)] = 512
    steps_per_update: Annotated[int, Between(1, 4096)] = 32
    batch_size: Annotated[int, Between(2, 2**20)] = 1024
    learning_rate: Annotated[float, Between(0, 0.1)] = 2e-3
    pool_size: Annotated[int, Between(1, 64)] = 6
    updates_per_version: Annotated[int, Between(1, 10**6)] = 10
    updates_per_exploiter: Annotated[int, Between(1, 10**6)] = 200
    exploiter_steps: Annotated[int, Between(1, 10**9)] = 2_000_000
    validations: Validations = 8
    validation_episodes: Episodes = 500
    threads: Threads = 1


@content
class PPOSettings(Settings):
    epochs: Epochs = 2
    gamma: Share = 0.99
    gae_lambda: Share = 0.9
    entropy: Share = 0.01
    clip_range: Annotated[float, Between(0.001, 10)] = 0.2
    vf_coef: Annotated[float, Between(0, 100)] = 0.5
    max_grad_norm: Annotated[float, Between(0.001, 10**6)] = 0.5
    shaping: Annotated[float, Between(0, MAX_SHAPING)] = 0.0
    win_bonus: Annotated[float, Between(0, 100)] = 0.0
    idle_logit: Annotated[float, Between(-20, 20)] = 0.0
    hidden_layers: Layers = (64, 64)
    thing_width: Annotated[int, Between(0, 1024)] = 0
    scorer_width: Annotated[int, Between(1, 1024)] = 32


@content
class NativeSettings(PPOSettings):
    inputs: Inputs = "all"
    validations: Validations = 3
    validation_episodes: Episodes = 1000
    threads: Threads = 2

    @model_validator(mode="after")
    def _groups_need_every_input(self) -> Self:
        if self.thing_width and self.inputs != "all":
            raise ValueError("a network with a thing_width reads all its inputs, so leave inputs at all")
        return self


@content
class LookaheadSettings(Settings):
    actor_layers: Layers = (192, 128)
    critic_layers: Layers = (128, 32)
    inputs: Inputs = "varying"
    averaging: Annotated[float, Between(0.001, 1)] = 0.05
    discount: Share = 0.9997
    td_lambda: Share = 0.6
    most_straying: Share = 0.06
    temperature: Annotated[float, Between(1e-5, 1)] = 0.002
    attention_floor: Share = 0.02
    validations: Validations = 1
    validation_episodes: Episodes = 2000
    threads: Threads = 2


SETTINGS: dict[str, type[Settings]] = {NATIVE: NativeSettings, SB3: PPOSettings, LOOKAHEAD: LookaheadSettings}


def default_settings(learner: str, game: Game, scenario: Any, opponent: str | None = None) -> Settings:
    """The learner's own, then the game's for PPO, then the game's for that learner, then those for PPO in self-play."""
    is_ppo, own = learner != LOOKAHEAD, game.training.get(learner, {})
    table = {key: each for key, each in game.training.items() if is_ppo and key not in (*SETTINGS, SELF)}
    table |= own(scenario) if callable(own) else own
    table |= game.training.get(SELF, {}) if is_ppo and opponent == SELF else {}
    return changed(SETTINGS[learner](), table, f"{game.title}'s training")


def changed(settings: Settings, changes: Mapping[str, Any], label: str) -> Settings:
    table, changes = as_table(settings), tidy_table(changes, label)
    if "inputs" in table and changes.get("thing_width"):
        table["inputs"] = "all"
    result: Settings = validate(type(settings), table | changes, label)
    return result


@dataclass(frozen=True)
class RunSpec:
    """The budget is `steps` if that is given, and otherwise `seconds`."""

    env_id: str
    scenario: Any
    learner: str
    settings: Any
    opponent: str | None = None
    seed: int = 0
    seconds: float | None = None
    steps: int | None = None
    device: str = "auto"
    command: str = ""
    start: str | None = None
    """The agent whose weights it began from."""
    env_kwargs: dict[str, Any] = field(default_factory=dict)

    @property
    def win_bonus(self) -> float:
        return self.settings.win_bonus if isinstance(self.settings, PPOSettings) else 0.0

    def spent(self, steps: float, seconds: float) -> float:
        """The share of the budget that is used."""
        return min(steps / self.steps if self.steps else seconds / (self.seconds or 1), 1.0)


def checked_budget(seconds: Any, steps: Any) -> tuple[float | None, int | None]:
    if seconds is not None and steps is not None:
        raise QuestGymError("give a budget in seconds or in steps, not both")
    if seconds is not None and (
        isinstance(seconds, bool) or not isinstance(seconds, Real) or not 0 < seconds <= MAX_SECONDS  # type: ignore[operator]
    ):
        raise QuestGymError(f"seconds must be a number above 0, up to {MAX_SECONDS:,}, not {brief(seconds)}")
    steps = int(steps) if isinstance(steps, float) and steps.is_integer() else steps  # As in 2e6.
    steps = None if steps is None else whole_number("steps", steps, 1, MAX_STEPS)
    return None if seconds is None else float(seconds), steps


def checked_env_kwargs(given: Mapping[str, Any]) -> dict[str, Any]:
    """Those that a run keeps besides its scenario and opponent, as JSON can hold them."""
    for key in given.keys() - _ENV_KEYWORDS:
        advice = unknown("keyword", key, ["scenario", "opponent", "shaping", "threads", *_ENV_KEYWORDS])
        raise QuestGymError(f"{advice} (a learner's settings go in settings={{...}})")
    return tidy_table(given, "the keywords")
