"""What is played. Each public function makes a `Task` from its keywords, and hands only that on."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from itertools import islice
from numbers import Real
from typing import Any, Self, cast

from .batch.seeds import seed_keys
from .dice import Dice
from .errors import QuestGymError, brief, printable, unknown, whole_number
from .game import Game
from .levels import Levels, Prepared, draw_level, prepare
from .limits import MAX_EPISODE_STEPS, MAX_LEVELS, MAX_SHAPING
from .records import blank
from .registry import REGISTRY, Registration, find
from .scenario.content import as_table, key_of
from .scenario.frozen import FrozenLevels, frozen_levels
from .scenario.loading import (
    builtin_scenario,
    builtin_scenarios,
    changes_between,
    level_sets,
    load_scenario,
    parse_change,
    resolve,
    with_changes,
)

SPLITS = ("all", "train", "test")
FOR_TRAINING = object()
"""As a `split`: `train` where line-ups are drawn, unless the scenario or a change names a split."""
_OPTIONS = {"strict": False, "shaping": 0.0, "shaping_discount": None, "max_episode_steps": None}
KEYWORDS = ("scenario", "levels", "split", "opponent", *_OPTIONS)
_CHANGES_IN_A_TITLE = 3


@dataclass(frozen=True, eq=False)
class Task:
    """Two are equal if they have no `differences`, however each was named."""

    entry: Registration
    scenario: Any
    """Or `Levels`."""
    opponent: Any = None
    """A compiled policy's name, or anything else that names an agent. By default, the game's own."""
    _: KW_ONLY
    sample_opponent: bool = False
    strict: bool = False
    shaping: float = 0.0
    shaping_discount: float | None = None
    max_episode_steps: int | None = None
    named: tuple[str, ...] = ()
    """The scenario's name or file and then any `KEY=VALUE` changes, if that is how it was given."""

    def __post_init__(self) -> None:
        game, steps, discount = self.game, self.max_episode_steps, self.shaping_discount
        opponent = game.default_opponent if self.opponent is None else self.opponent
        if len(game.seats) == 1 and opponent is not None:
            raise QuestGymError(f"{game.title} is played alone, so it takes no opponent")
        if steps is None or (isinstance(steps, Real) and steps == -1):  # Gymnasium's two ways to say no limit.
            steps = MAX_EPISODE_STEPS
        steps = whole_number("max_episode_steps", steps, 1, MAX_EPISODE_STEPS)
        if isinstance(self.scenario, FrozenLevels):
            vars(self)["named"] = self.scenario.name, f"split={self.scenario.split}"
        vars(self).update(
            opponent=key_of(opponent) if isinstance(opponent, str) and key_of(opponent) in game.policies else opponent,
            strict=bool(self.strict),
            shaping=_from_zero_to(MAX_SHAPING, "shaping", self.shaping),
            shaping_discount=None if discount is None else _from_zero_to(1, "shaping_discount", discount),
            max_episode_steps=None if steps == MAX_EPISODE_STEPS else steps,
        )

    @classmethod
    def of(cls, game: Any, changes: Sequence[str] = (), /, **keywords: Any) -> Self:
        """From a game's name or id, or an unwrapped environment, and the `KEYWORDS`. `changes` are as in `--set`."""
        if isinstance(own := getattr(game, "task", None), Task) and game is getattr(game, "unwrapped", None):
            return cls.of(own.entry, changes, **replace(own, shaping=0, shaping_discount=None).overridden(keywords))
        for name in keywords.keys() - KEYWORDS:
            raise QuestGymError(unknown("keyword", name, KEYWORDS))
        entry = game if isinstance(game, Registration) else find(game)
        source, split = keywords.pop("scenario", None), keywords.pop("split", None)
        source = entry.scenario if source is None else source
        if isinstance(source, Levels) and keywords.get("levels") is None:
            source, keywords["levels"] = entry.scenario, source
        if (levels := keywords.pop("levels", None)) is not None:
            if source != entry.scenario:
                raise QuestGymError("give a scenario or levels, not both")
            task = cls(entry, _load_levels(entry, levels, split is FOR_TRAINING), **keywords)
            return task if split in (None, FOR_TRAINING) else task.with_split(split)
        if isinstance(source, str) and key_of(source) in level_sets(entry.game) and not changes:
            split = "train" if split in (None, FOR_TRAINING) else key_of(str(split))
            entry = entry.siblings.get(source := key_of(source), entry)
            return cls(entry, frozen_levels(entry.source, source, split), **keywords)
        if isinstance(source, str) and key_of(source) in builtin_scenarios(entry.game):
            source, given = key_of(source), {}
            entry, scenario = entry.siblings.get(source, entry), builtin_scenario(entry.game, source)
            scenario = load_scenario(entry.game, scenario, changes) if changes else scenario
        else:
            given = resolve(entry.game, source) if split is FOR_TRAINING else {}
            kept = {name: getattr(builtin_scenario(entry.game, entry.scenario), name) for name in entry.game.kept_by_id}
            scenario = load_scenario(entry.game, source, changes, kept)
        named = (os.fspath(source), *changes) if isinstance(source, str | os.PathLike) else ()
        task = cls(entry, scenario, named=named, **keywords)
        if split is FOR_TRAINING:
            is_chosen = "split" in given and not isinstance(source, entry.game.scenario)
            is_chosen |= task.split != "all" or any("split" in parse_change(each, "--set") for each in changes)
            split = "train" if task.has_splits and not is_chosen else None
        return task if split is None else task.with_split(split)

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> Self:
        """Only a registered id and a whole scenario are taken: a file must not choose a module or a file to open."""
        if str(record["env"]) not in REGISTRY:
            raise QuestGymError(unknown("id", str(record["env"]), REGISTRY))
        opponent, options = record.get("opponent"), dict(record.get("env_kwargs", {}))
        first = _whole(record["scenario"])
        if isinstance(levels := options.get("levels"), dict):
            source = REGISTRY[str(record["env"])].source
            options["levels"] = frozen_levels(source, str(levels.get("set")), str(levels.get("split")))
        elif levels:
            options["levels"] = [_whole(with_changes(first, it) if isinstance(it, list) else it) for it in levels]
        return cls.of(record["env"], scenario=None if levels else first, opponent=opponent and str(opponent), **options)

    def with_split(self, split: object) -> Self:
        if isinstance(self.scenario, FrozenLevels):
            return replace(self, scenario=frozen_levels(self.entry.source, self.scenario.name, key_of(str(split))))
        if key_of(split) not in SPLITS:
            raise QuestGymError(unknown("split", str(split), SPLITS))
        if not self.has_splits:
            raise QuestGymError(f"{self.setting} draws too few line-ups, or none, so it takes no split")
        change = f"split={key_of(split)}"
        named = (*(each for each in self.named if not each.startswith("split=")), change) if self.named else ()
        levels = [load_scenario(self.game, it, [change]) if _has_splits(it) else it for it in self.levels]
        return replace(self, scenario=Levels(levels) if self.has_levels else levels[0], named=named)

    @property
    def game(self) -> Game:
        return self.entry.game

    @property
    def env_id(self) -> str:
        return self.entry.id

    @property
    def has_splits(self) -> bool:
        return isinstance(self.scenario, FrozenLevels) or any(map(_has_splits, self.levels))

    @property
    def is_forgetful(self) -> bool:
        """Whether the scenario shows some facts only once, so that a player needs a memory."""
        return any(getattr(each, "forgetful", False) for each in self.levels)

    @property
    def split(self) -> str:
        if isinstance(self.scenario, FrozenLevels):
            return self.scenario.split
        splits = {str(each.split) for each in self.levels if _has_splits(each)}
        return splits.pop() if len(splits) == 1 else "all"

    @property
    def is_test(self) -> bool:
        """Whether all that it plays is held out from training."""
        return self.split.startswith("test")

    @property
    def unsplit(self) -> Any:
        """Equal for two tasks whose scenarios differ in their split alone."""
        if isinstance(self.scenario, FrozenLevels):
            return self.scenario.name
        return (self if self.split == "all" else self.with_split("all")).scenario

    @property
    def compiled_opponent(self) -> str | None:
        return self.opponent if isinstance(self.opponent, str) and self.opponent in self.game.policies else None

    @property
    def options(self) -> dict[str, Any]:
        """Those that are not at their defaults."""
        return {name: getattr(self, name) for name, default in _OPTIONS.items() if getattr(self, name) != default}

    def refuse_options(self, what: str) -> None:
        for name in self.options:
            raise QuestGymError(f"{what} takes no {name}")

    def differences(self, other: "Task") -> list[str]:
        """The names of the parts in which the two differ."""
        parts = {
            "game": self.entry.source == other.entry.source,
            "scenario": self.scenario == other.scenario,
            "opponent": (self.opponent_name, self.sample_opponent) == (other.opponent_name, other.sample_opponent),
            **{name: getattr(self, name) == getattr(other, name) for name in _OPTIONS},
        }
        return [name for name, is_same in parts.items() if not is_same]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Task) and not self.differences(other)

    def prepared(self) -> Prepared:
        return prepare(self.game, self.scenario)

    @property
    def has_levels(self) -> bool:
        return isinstance(self.scenario, Levels)

    @property
    def levels(self) -> tuple[Any, ...]:
        """Or else its one scenario."""
        return self.scenario if isinstance(self.scenario, Levels) else (self.scenario,)

    def at(self, level: int) -> Self:
        """With that level alone."""
        return replace(self, scenario=self.scenario[level]) if self.has_levels else self

    def level_of_seed(self, seed: int) -> int:
        return int(draw_level(blank(Dice), int(seed_keys([seed])[0]), len(self.levels))) if self.has_levels else 0

    def for_seed(self, seed: int) -> Self:
        """With the one level that the episode from this seed has."""
        return self.at(self.level_of_seed(seed))

    # What names it.

    @property
    def opponent_name(self) -> str | None:
        """One that exists only in Python is named in angle brackets, so that nothing can be loaded in its place."""
        if self.opponent is None or isinstance(self.opponent, str | os.PathLike):
            return None if self.opponent is None else name_of(self.opponent)
        return getattr(self.opponent, "loads_from", None) or f"<{name_of(self.opponent).strip('<>')}>"

    @property
    def keywords(self) -> dict[str, Any]:
        """For any function that takes `env_id`."""
        return {"levels" if self.has_levels else "scenario": self.scenario, "opponent": self.opponent, **self.options}

    def overridden(self, keywords: Mapping[str, Any]) -> dict[str, Any]:
        """Its `keywords`, but for those. A scenario and levels each replace the other."""
        replaced = {"scenario", "levels"} if keywords.keys() & {"scenario", "levels"} else set()
        return {key: value for key, value in self.keywords.items() if key not in replaced} | dict(keywords)

    @property
    def record(self) -> dict[str, Any]:
        """For a file."""
        scenario, options = as_table(self.levels[0]), self.options
        options |= {"levels": self.scenario.record} if self.has_levels else {}
        return {"env": self.env_id, "env_kwargs": options, "opponent": self.opponent_name, "scenario": scenario}

    @cached_property
    def nearest(self) -> tuple[str, ...]:
        """The built-in scenario that needs the fewest changes to become its first, and then those changes."""
        if isinstance(self.scenario, FrozenLevels):
            return (self.scenario.name,)
        table, names = as_table(self.levels[0]), builtin_scenarios(self.game)
        ways = [(name, *changes_between(as_table(builtin_scenario(self.game, name)), table)) for name in names]
        return min(ways, key=lambda way: (len(way), way[0] != self.entry.scenario))

    @property
    def label(self) -> str:
        """Of its scenario."""
        if self.has_levels and not isinstance(self.scenario, FrozenLevels):
            return f"{len(self.levels):,} level{'s' * (len(self.levels) > 1)}"
        name, *changes = self.named or [each.replace('"', "") for each in self.nearest]
        return ", ".join([name, *changes]) if len(changes) <= _CHANGES_IN_A_TITLE else f"{name}, {len(changes)} changes"

    @property
    def game_title(self) -> str:
        return f"{self.game.title} {self.entry.version}".strip()

    @property
    def setting(self) -> str:
        return f"{self.game_title} ({self.label})"

    @property
    def against(self) -> str:
        return "" if self.opponent is None else f" against {self.opponent_name}"

    @property
    def title(self) -> str:
        return self.setting + self.against

    def caption(self, agent: str) -> str:
        return printable(f"{agent}{self.against}, {self.label}")


def _load_levels(entry: Registration, given: Any, for_training: bool) -> Levels:
    """Each is loaded as a `scenario` would be."""
    is_loaded = isinstance(given, Levels) and isinstance(given[0], entry.game.scenario)
    if is_loaded and (isinstance(given, FrozenLevels) or not for_training):
        return cast(Levels, given)
    if isinstance(given, str | Mapping) or not isinstance(given, Iterable):
        raise QuestGymError(f"levels is a list of scenarios, not {brief(given)}")
    sources, levels = list(islice(given, MAX_LEVELS + 1)), []
    if not 1 <= len(sources) <= MAX_LEVELS:
        raise QuestGymError(f"levels takes 1 to {MAX_LEVELS:,} scenarios")
    for i, source in enumerate(sources):
        try:
            split = FOR_TRAINING if for_training else None
            levels.append(Task.of(entry, scenario="" if source is None else source, split=split).scenario)
            if isinstance(levels[-1], Levels):
                raise QuestGymError(f"{source} is a set of levels itself; give it as the scenario")
        except QuestGymError as error:
            raise QuestGymError(f"level {i}: {error}") from error
    return Levels(levels)


def _whole(scenario: Any) -> Any:
    if not isinstance(scenario, dict) or "extends" in map(key_of, scenario):
        raise QuestGymError("its scenario must be given whole")
    return scenario


def _has_splits(scenario: Any) -> bool:
    return bool(getattr(scenario, "has_splits", False))


def name_of(agent: Any) -> str:
    """Of anything that stands for an agent."""
    if isinstance(agent, list | tuple) and agent:
        return name_of(agent[0]) + (f" and {len(agent) - 1} more" if agent[1:] else "")
    is_path = isinstance(agent, str | os.PathLike)
    return str(getattr(agent, "__name__", None) or (os.fspath(agent) if is_path else type(agent).__name__))


def _from_zero_to(most: int, name: str, value: Any) -> float:
    if not isinstance(value, Real) or not 0 <= value <= most:  # type: ignore[operator]
        raise QuestGymError(f"{name} must be a number from 0 to {most}, not {brief(value)}")
    return float(value)
