"""Built-in sets of levels. Each is a file beside a game's scenarios, with a line of JSON for each level.

A line has the level's whole `scenario`, the `splits` that it is in, and its `optimum` against the default opponent.
"""

import json
import lzma
from collections.abc import Iterator
from functools import cache
from typing import Any

from ..errors import QuestGymError, unknown
from ..game import Game
from ..levels import Levels, digest_of
from ..registry import import_game
from .content import as_table
from .loading import LEVEL_SET, level_sets, validate


class FrozenLevels(Levels):
    """One split of a set. A process has one copy of each, and a file or a pickle only names it."""

    source: str
    name: str
    split: str
    optima: list[float]

    def __reduce__(self) -> tuple[Any, ...]:
        return frozen_levels, (self.source, self.name, self.split)

    @property
    def record(self) -> Any:
        return {"set": self.name, "split": self.split}


@cache
def frozen_levels(source: str, name: str, split: str) -> FrozenLevels:
    """`source` is the game's, as it was registered."""
    game, scenarios, optima, splits = import_game(source), [], [], dict[str, None]()
    for level in _read(game, name):
        splits |= dict.fromkeys(level["splits"])
        if split in level["splits"]:
            scenarios.append(validate(game.scenario, level["scenario"], name))
            optima.append(level["optimum"])
    if not scenarios:
        raise QuestGymError(unknown("split", split, splits))
    levels = FrozenLevels(scenarios)
    levels.source, levels.name, levels.split, levels.optima = source, name, split, optima
    return levels


def frozen_splits(game: Game, scenario: Any) -> tuple[str, ...]:
    """Those that it is in, if it is one level of a built-in set, however it came to hand."""
    return () if isinstance(scenario, Levels) else _splits_by_digest(game).get(digest_of(as_table(scenario)), ())


@cache
def _splits_by_digest(game: Game) -> dict[int, tuple[str, ...]]:
    return {digest_of(it["scenario"]): tuple(it["splits"]) for name in level_sets(game) for it in _read(game, name)}


def _read(game: Game, name: str) -> Iterator[dict[str, Any]]:
    if not game.scenario_folder or name not in level_sets(game):
        raise QuestGymError(unknown("set of levels", name, level_sets(game)))
    with lzma.open(game.scenario_folder / f"{name}{LEVEL_SET}") as file:
        yield from map(json.loads, file.read().splitlines())
