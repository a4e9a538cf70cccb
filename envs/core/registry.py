"""Which games there are, and the names that they go by."""

import importlib
import pkgutil
import re
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING

from .compile.garbage import without_collecting
from .errors import MistakeError, QuestGymError, brief, unknown

if TYPE_CHECKING:
    from .game import Game


@dataclass(frozen=True)
class Registration:
    """One id: a version of a game, with a default scenario."""

    id: str
    name: str
    source: str
    scenario: str
    pettingzoo_apis: tuple[str, ...] = ()
    module: str = ""
    """What was imported to find it, as in `module:id`."""

    @property
    def game(self) -> "Game":
        return import_game(self.source)

    @property
    def version(self) -> str:
        """Such as `v1`. An id need not have one."""
        return "".join(re.findall(r"-(v\d+)$", self.id))

    @property
    def siblings(self) -> dict[str, "Registration"]:
        """The ids of this version of the game, by their scenarios."""
        same_game = (entry for entry in REGISTRY.values() if entry.source == self.source)
        return {entry.scenario: replace(entry, module=self.module) for entry in (*same_game, self)}


REGISTRY: dict[str, Registration] = {}


def find(text: str) -> Registration:
    """Look up a game's name (`arena` or `arena-v1`), an id (with or without its namespace), or `module:id`."""
    if not isinstance(text, str):
        advice = "give an environment's id, and its scenario and opponent as keywords"
        raise QuestGymError(f"a game is named by text, such as {next(iter(REGISTRY))!r}, not {brief(text)}; {advice}")
    module, _, wanted = text.strip().rpartition(":")
    if module:
        try:
            importlib.import_module(module)
        except MistakeError:
            raise
        except (ImportError, TypeError, ValueError) as error:
            raise QuestGymError(f"cannot import {module!r} for the game {text!r}: {error}") from error
    for entry in REGISTRY.values():
        names = entry.name, f"{entry.name}-{entry.version}", entry.id, entry.id.rpartition("/")[2]
        if wanted.casefold() in map(str.casefold, names):
            return replace(entry, module=module)
    raise QuestGymError(unknown("game", wanted, [*dict.fromkeys(e.name for e in REGISTRY.values()), *REGISTRY]))


def entry_of(source: str, env_id: str) -> Registration:
    """For a Gymnasium spec, which names its game's source too, since a spawned worker may not know the id."""
    known = (each for each in REGISTRY.values() if each.source == source)
    return REGISTRY.get(env_id) or next(known, Registration(source, source, source, ""))


@cache
def import_game(source: str) -> "Game":
    with without_collecting():
        game: Game = pkgutil.resolve_name(source)
    return game
