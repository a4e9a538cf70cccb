"""What a run is: a task, a learner, its settings, a seed and a budget. Settings are defaults, a preset, the user's."""

import tomllib
import zlib
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, model_validator

from ..agents.evaluation.jobs import Job
from ..agents.ladder import LADDER
from ..agents.loading.provenance import has_seen_the_test_split
from ..agents.loading.specs import Named, locate
from ..agents.network import Network
from ..envs.core.errors import QuestGymError, unknown
from ..envs.core.limits import MAX_SECONDS, MAX_STEPS
from ..envs.core.scenario.content import AsKey, Between, Content, as_table, content, key_of
from ..envs.core.scenario.loading import level_sets, validate
from ..envs.core.task import FOR_TRAINING, Task
from .learners.table import LEARNERS, ON_THE_CPU, LearnerKind, default_learner

SELF, LEAGUE = "self", "league"
"""The opponents that stand for past versions of the learner; and for those and the built-in ones."""
DEFAULT_SECONDS = 60


def _known_learner(name: str) -> str:
    if name not in LEARNERS:
        raise ValueError(unknown("learner", name, LEARNERS))
    return name


@content
class RunSpec(Content):
    task: Any
    learner: Annotated[str, AsKey, AfterValidator(_known_learner)]
    settings: Any = None
    seed: Annotated[int, Field(ge=0)] = 0
    seconds: Annotated[float, Between(1e-9, MAX_SECONDS)] | None = None
    steps: Annotated[int, Between(1, MAX_STEPS)] | None = None
    device: Annotated[str, AsKey] = "auto"
    command: str = ""
    start: str | None = None
    """The agent whose weights it began from."""
    began_on_test: bool = False
    """Whether those weights had trained on a test split."""
    opponent_digest: int | None = None
    """How a user's opponent played a few episodes, so that it is known again when the run goes on."""

    @model_validator(mode="after")
    def _one_budget(self) -> Self:
        if self.seconds and self.steps:
            raise ValueError("give a budget in seconds or in steps, not both")
        return self

    @classmethod
    def new(cls, task: Task, changes: Mapping[str, Any], weights: Network | None = None, **given: Any) -> "RunSpec":
        """`given` are any of its other fields, and `changes` the user's settings."""
        spec: RunSpec = validate(cls, given | {"task": task, "learner": learner_in(given)}, "train")
        settings = spec.kind.settings().changed(_preset_for(spec), f"the preset of {task.env_id}")
        settings = (settings.shaped_like(weights) if weights else settings).changed(changes, spec.settings_label)
        if weights and settings.shaped_like(weights) != settings:
            raise QuestGymError(f"the network of {spec.start} has other layers, or inputs, than these settings give")
        seconds = spec.seconds if spec.seconds or spec.steps else DEFAULT_SECONDS
        began_on_test = bool(weights and has_seen_the_test_split(weights))
        return replace(spec, settings=settings, seconds=seconds, began_on_test=began_on_test)

    @property
    def kind(self) -> LearnerKind:
        return LEARNERS[self.learner]

    @property
    def settings_label(self) -> str:
        return "--ppo" if self.command else "settings"

    @property
    def has_league(self) -> bool:
        return self.task.opponent_name in (SELF, LEAGUE) and isinstance(self.task.opponent, str)

    def spent(self, steps: float, seconds: float) -> float:
        """The share of the budget that is used."""
        return min(steps / self.steps if self.steps else seconds / (self.seconds or 1), 1.0)


def learner_in(given: Mapping[str, Any]) -> Any:
    """The one that these fields of a spec name, or else their device's."""
    return given.get("learner") or default_learner(key_of(given.get("device", "auto")))


def training_task(env_id: str, keywords: Mapping[str, Any], learner: str = "") -> Task:
    """As any other, but with the train split by default, and the learner's preset may name the opponent."""
    task, opponent = Task.of(env_id, **{"split": FOR_TRAINING, **keywords}), keywords.get("opponent")
    if opponent is None and isinstance(env_id, str):  # An environment has its own.
        names = (learner, LEARNERS[learner].like) if learner in LEARNERS else ()
        layers = [layer for each in _presets_of(task) for layer in (*(each.get(name, {}) for name in names), each)]
        opponent = next((each["opponent"] for each in layers if "opponent" in each), None)
    if isinstance(opponent, str) and key_of(opponent) in (SELF, LEAGUE):
        if len(task.game.seats) != 2:
            raise QuestGymError(f"{task.game.title} is not for two players, so it has no self-play or league")
        opponent = key_of(opponent)
    return replace(task, opponent=opponent)


def digest_of_opponent(spec: RunSpec) -> int | None:
    """There is none for a built-in one, or for one that does not play the same twice."""
    task = spec.task
    if task.opponent is None or spec.has_league:
        return None
    if isinstance(task.opponent, str) and isinstance(locate(task.opponent, task.game), Named):
        return None
    job = Job(replace(task, max_episode_steps=40), task.game.guiding_policy, range(8))
    first, again = (zlib.crc32(job()[0].fingerprints.tobytes()) for _ in range(2))
    return first if first == again else None


def _preset_for(spec: RunSpec) -> dict[str, Any]:
    presets, kind = _presets_of(spec.task), spec.kind
    layers = presets + [each.get(name, {}) for name in (kind.like, spec.learner) for each in presets]
    lacking = as_table(LEARNERS[kind.like or spec.learner].settings()).keys() - as_table(kind.settings())
    cases = {
        "outsider": not (spec.has_league or spec.task.opponent_name in (None, LADDER) or spec.task.compiled_opponent),
        "start": spec.start is not None,
        "levels": spec.task.has_levels,
        SELF: spec.task.opponent == SELF,
        "gpu": spec.device not in ON_THE_CPU,
    }
    layers += [each.get(case, {}) for case, applies in cases.items() if applies for each in layers]
    return {
        key: value
        for layer in layers
        for key, value in layer.items()
        if key not in (*LEARNERS, *cases, *lacking, "ids", "opponent")
    }


def _presets_of(task: Task) -> list[Mapping[str, Any]]:
    """A scenario of one's own gets those of the built-in one that it is nearest to; or its id's, if that has levels."""
    has_levels = task.entry.scenario in level_sets(task.game)
    entry = task.entry if has_levels else task.entry.siblings.get(task.nearest[0], task.entry)
    return [*(each for each in _presets() if entry.id.removeprefix("questgym/") in each["ids"]), task.game.training]


@cache
def _presets() -> list[dict[str, Any]]:
    presets: list[dict[str, Any]] = tomllib.loads(Path(__file__).with_name("presets.toml").read_text("utf-8"))["preset"]
    return presets
