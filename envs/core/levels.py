"""Scenarios as the kernels take them, and lists of scenarios of which each episode gets one."""

import hashlib
import json
import pickle
import traceback
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

import numpy as np

from .compile.decorators import large_rule
from .dice import Dice, Stream, roll, seed_dice
from .errors import MistakeError, QuestGymError, is_ours, place_in, place_of, summary
from .game import Game
from .records import Records, as_bytes, dtype_of, record_dtype
from .scenario.content import as_table
from .scenario.loading import changes_between, with_changes


class Levels(tuple[Any, ...]):
    """In a task, this stands in place of one scenario."""

    def __reduce__(self) -> tuple[Any, ...]:
        return Levels, (tuple(self),)

    @cached_property
    def record(self) -> Any:
        """For a file: each one's changes from the first, or its whole table if those would not give it exactly."""
        first, record = as_table(self[0]), list[Any]()
        for table in map(as_table, self):
            changes = list(changes_between(first, table))
            record.append(changes if json.dumps(with_changes(first, changes)) == json.dumps(table) else table)
        return record


@large_rule
def draw_level(scratch: Dice, seed: int, count: int) -> int:
    seed_dice(scratch, seed, Stream.LEVEL.value)
    return roll(scratch, count)


@cache
def level_dtype(game: Game) -> np.dtype[Any]:
    return record_dtype(fingerprint=np.int64, tables=dtype_of(game.tables))


@dataclass
class _Known:
    scenario: Any


class Prepared(NamedTuple):
    levels: Records
    """A row for each scenario. They are shared."""
    known: list[_Known]
    """While these are held, `known_scenario` finds them."""


_KNOWN = WeakValueDictionary[int, _Known]()


def digest_of(table: dict[str, Any]) -> int:
    """A scenario's fingerprint."""
    return int.from_bytes(hashlib.sha256(json.dumps(table, sort_keys=True).encode()).digest()[:7])


def known_scenario(fingerprint: int) -> Any:
    return (known := _KNOWN.get(int(fingerprint))) and known.scenario


def prepare(game: Game, scenario: Any) -> Prepared:
    """It takes as long as a thousand episodes do, so it is cached. A single scenario may have been edited in place."""
    if not isinstance(scenario, Levels):
        return _prepare_one(game, pickle.dumps(scenario))
    if game not in (by_game := vars(scenario).setdefault("prepared", {})):
        by_game[game] = _prepare(game, scenario)
    prepared: Prepared = by_game[game]
    return prepared


@lru_cache(16)
def _prepare_one(game: Game, pickled: bytes) -> Prepared:
    return _prepare(game, (pickle.loads(pickled),))


def _prepare(game: Game, scenarios: tuple[Any, ...]) -> Prepared:
    levels, known = np.zeros(len(scenarios), level_dtype(game)), []
    for i, scenario in enumerate(scenarios):
        levels["fingerprint"][i] = fingerprint = digest_of(as_table(scenario))
        as_bytes(levels["tables"])[i] = as_bytes(_tables_of(game, scenario))
        known.append(_KNOWN.setdefault(fingerprint, _Known(scenario)))
    return Prepared(levels, known)


def _tables_of(game: Game, scenario: Any) -> Records:
    try:
        tables = np.asarray(game.tabulate(scenario))
    except Exception as error:
        frames = [each for each in traceback.extract_tb(error.__traceback__) if not is_ours(each.filename)]
        if isinstance(error, QuestGymError) or not frames:
            raise
        raise MistakeError(f"{place_in(frames[0].filename, frames[0].lineno or 0)}: {summary(error)}") from error
    if tables.dtype.names != dtype_of(game.tables).names:
        raise MistakeError(f"{place_of(game.tabulate)}: it must return a kit.blank({game.tables.__name__}), filled in")
    return tables
