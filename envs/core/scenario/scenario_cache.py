"""A scenario made ready for the rules. That takes as long as a thousand episodes do, so the last few are kept."""

import hashlib
import json
import pickle
from functools import lru_cache
from typing import Any, NamedTuple

from ..game import Game
from .content import as_table, key_of
from .loading import builtin_scenarios, load_scenario


class Prepared(NamedTuple):
    scenario: Any
    tables: Any
    """Shared, so copy it."""
    fingerprint: int


def prepare(game: Game, source: object) -> Prepared:
    if isinstance(source, str) and key_of(source) in builtin_scenarios(game):
        frozen = _builtin(game, key_of(source))
    else:
        frozen = pickle.dumps(load_scenario(game, source))
    return Prepared(pickle.loads(frozen), *_tabulate(game, frozen))  # Each batch has a scenario of its own.


@lru_cache(16)
def _builtin(game: Game, name: str) -> bytes:
    return pickle.dumps(load_scenario(game, name))


@lru_cache(16)
def _tabulate(game: Game, frozen: bytes) -> tuple[Any, int]:
    scenario = pickle.loads(frozen)
    digest = hashlib.sha256(json.dumps(as_table(scenario), sort_keys=True).encode()).digest()
    return game.tabulate(scenario), int.from_bytes(digest[:7])
