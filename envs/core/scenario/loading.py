"""From a name, a file, a dict or a typed object to a checked scenario."""

import dataclasses
import json
import os
import pickle
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ValidationError

from ..errors import QuestGymError, brief, unknown
from ..files import check_format, read_text, user_path
from ..game import Game
from .content import adapter_of, as_table, key_of
from .messages import explain

FORMAT = 1
MAX_BYTES = 256_000
MAX_DEPTH = 12
MAX_ITEMS = 20_000
MAX_EXTENDS = 16
LEVEL_SET = ".jsonl.xz"

Table = dict[str, Any]

# The TOML parser takes quadratic time over one very long dotted key.
_KEY_PART = r"""(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')"""
_LONG_DOTTED_KEY = re.compile(rf"(?:\.[ \t]*+{_KEY_PART}[ \t]*+){{{4 * MAX_DEPTH}}}")


def builtin_scenarios(game: Game) -> list[str]:
    return sorted(path.stem for path in game.scenario_folder.glob("*.toml")) if game.scenario_folder else ["classic"]


def level_sets(game: Game) -> list[str]:
    paths = game.scenario_folder.glob(f"*{LEVEL_SET}") if game.scenario_folder else ()
    return sorted(path.name.removesuffix(LEVEL_SET) for path in paths)


def builtin_scenario(game: Game, name: str) -> Any:
    """A copy of one's own, far sooner than it loads."""
    return pickle.loads(_pickled(game, name))


@cache
def _pickled(game: Game, name: str) -> bytes:
    return pickle.dumps(load_scenario(game, name))


def load_scenario(game: Game, source: object, changes: Sequence[str] = (), defaults: Table | None = None) -> Any:
    """Load `source`, with `defaults` for what it does not say, then apply `changes` such as `max_rounds=40`."""
    label = os.fspath(source) if isinstance(source, str | os.PathLike) else "scenario"
    scenario = validate(game.scenario, (defaults or {}) | resolve(game, source), label)
    if changes:
        scenario = validate(game.scenario, with_changes(as_table(scenario), changes), "--set")
    return scenario


def with_changes(table: Table, changes: Sequence[str]) -> Table:
    for change in changes:
        table = _merge(table, parse_change(change, "--set"))
    return table


def resolve(game: Game, source: object, folder: Path = Path(), chain: Sequence[Path] = ()) -> Table:
    """The whole table that `source` stands for, with all that it extends merged in."""
    if game.scenario_folder is None and isinstance(source, str) and key_of(source) in builtin_scenarios(game):
        source = game.scenario()
    if isinstance(source, game.scenario):
        source = as_table(source)  # Checked again, since its tables of classes could have been edited in place.
    if isinstance(source, Mapping):
        label, table = "scenario", tidy_table(source, "scenario")
    elif isinstance(source, str | os.PathLike):
        path = _locate(game, source, folder, chain)
        label, folder, chain = str(path), path.parent, [*chain, path]
        if path.resolve() in [earlier.resolve() for earlier in chain[:-1]]:
            raise QuestGymError(f"{label}: extends goes round in a loop: {' -> '.join(p.name for p in chain)}")
        if len(chain) > MAX_EXTENDS:
            raise QuestGymError(f"{label}: extends goes through more than {MAX_EXTENDS} files")
        table = pickle.loads(_parsed(read_text(path, MAX_BYTES), label))
    else:
        raise QuestGymError(
            f"a scenario of {game.title} is a name, a path, a dict or its own type, not {brief(source)}"
        )
    check_format(label, table.pop("format", FORMAT), FORMAT)
    for key in table:
        if key not in (valid := [*(field.name for field in dataclasses.fields(game.scenario)), "extends", "format"]):
            raise QuestGymError(f"{label}: {unknown('key', key, valid)}")
    if "extends" not in table:
        return table
    parent = table.pop("extends")
    if not isinstance(parent, str | os.PathLike):
        raise QuestGymError(f"{label}: extends should be a scenario's name or a file, not {brief(parent)}")
    return _merge(resolve(game, parent, folder, chain), table)


def _locate(game: Game, source: str | os.PathLike[str], folder: Path, chain: Sequence[Path]) -> Path:
    names = builtin_scenarios(game)
    if game.scenario_folder and isinstance(source, str) and key_of(source) in names:
        return game.scenario_folder / f"{key_of(source)}.toml"
    text = os.fspath(source)
    path = folder / user_path(text)
    if text and os.path.exists(path):  # noqa: PTH110 (Path.exists raises for a name that is too long)
        return path
    where = f"{chain[-1]}: extends: " if chain else ""
    if path.suffix or len(Path(text).parts) > 1:
        raise QuestGymError(f"{where}there is no scenario file {path}")
    if key_of(text) in level_sets(game):
        raise QuestGymError(
            f"{where}{text} is a set of levels, and no one scenario; questgym scenario prints one of them"
        )
    raise QuestGymError(where + unknown("scenario", text, names + level_sets(game)))


@lru_cache(16)
def _parsed(text: str, label: str) -> bytes:
    """Pickled, so that each caller has its own. A thousand levels may extend one file."""
    return pickle.dumps(tidy_table(_parse(text, label), label))


def _parse(text: str, label: str) -> Table:
    too_deep = QuestGymError(f"{label}: nested more than {MAX_DEPTH} deep")
    if _LONG_DOTTED_KEY.search(text):
        raise too_deep
    try:
        return tomllib.loads(text.replace("\u00a0", " "))  # Text pasted from a web page has no-break spaces.
    except RecursionError:
        raise too_deep from None
    except ValueError as error:
        curly = any(mark in text for mark in "\u201c\u201d\u2018\u2019")
        hint = '; if that is a curly quote, type a straight one (")' if curly else ""
        raise QuestGymError(f"{label}: not valid TOML: {error}{hint}") from error


def parse_change(change: str, option: str) -> Table:
    """`a.b=1` as a table."""
    path, equals, text = change.partition("=")
    if not equals or not path.strip():
        raise QuestGymError(f"{option} takes KEY=VALUE, not {brief(change)}")
    try:
        value = _parse(f"value = {text}", option)["value"]
    except QuestGymError:  # A shell strips quotes, so bare words are text.
        text = text.strip()
        value = [item.strip() for item in text[1:-1].split(",")] if re.fullmatch(r"\[[^\[\]]*\]", text) else text
    for key in reversed(path.split(".")):
        value = {key: value}
    return tidy_table(value, option)


def changes_between(base: Table, table: Table, prefix: str = "") -> Iterator[str]:
    """What turns one scenario into another, as `parse_change` reads it."""
    for key, value in (table | {key: False for key in base if key not in table}).items():
        if isinstance(value, dict) and (value or key in base) and not any("." in each or "=" in each for each in value):
            yield from changes_between(base.get(key, {}), value, f"{prefix}{key}.")
        elif value != base.get(key):
            yield f"{prefix}{key}={json.dumps(value, ensure_ascii=False, separators=(',', '='))}"


def tidy_table(table: Mapping[Any, Any], label: str) -> Table:
    """A copy in plain dicts and lists with every key in its one spelling, refused if it is past the limits."""
    items = 0

    def tidy(value: Any, depth: int) -> Any:
        nonlocal items
        items += 1
        if depth > MAX_DEPTH:
            raise QuestGymError(f"{label}: nested more than {MAX_DEPTH} deep")
        if items > MAX_ITEMS:
            raise QuestGymError(f"{label}: holds more than {MAX_ITEMS:,} values")
        if isinstance(value, np.generic | np.ndarray):
            value = value.tolist()
        if isinstance(value, list | tuple):
            return [tidy(item, depth + 1) for item in value]
        if not isinstance(value, Mapping):
            return value
        spellings: dict[str, Any] = {}
        for typed in value:
            if (first := spellings.setdefault(key_of(str(typed)), typed)) is not typed:
                raise QuestGymError(f"{label}: {brief(first)} and {brief(typed)} are the same key; keep one")
        return {
            key: key_of(value[typed]) if key == "kind" else tidy(value[typed], depth + 1)
            for key, typed in spellings.items()
        }

    tidied: Table = tidy(table, 0)
    return tidied


def _merge(base: Table, changes: Table) -> Table:
    """Tables merge, anything else replaces, and `false` takes an inherited table away."""
    merged = dict(base)
    for key, value in changes.items():
        inherits_table = isinstance(base.get(key), dict)
        if inherits_table and value is False:
            del merged[key]
        else:
            merged[key] = _merge(base[key], value) if inherits_table and isinstance(value, dict) else value
    return merged


def validate(model: type, table: Table, label: str) -> Any:
    try:
        return adapter_of(model).validate_python(table)
    except ValidationError as error:
        raise QuestGymError(f"{label}: {explain(table, error.errors()[0])}") from None
