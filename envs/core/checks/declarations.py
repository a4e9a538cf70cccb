"""Mistakes in how a game of one's own is declared, each named with the author's file and line."""

import dataclasses
import inspect
from typing import Any, get_origin

import numpy as np

from ..dice import Dice
from ..errors import MistakeError, brief, place_of
from ..features import Feature
from ..records import Field, Record, fields_of

_ARGUMENTS = {
    "start": "state, tables, log",
    "step": "state, tables, actions, log",
    **dict.fromkeys(("awaits", "result", "score", "potential", "outlook"), "state, tables, seat"),
    "observe": "state, tables, seat, seen",
    "mask": "state, tables, seat, legal",
    "is_sound": "state, tables",
}
_ARRAY = "Annotated[list[int], kit.Length(4)], with any Feature after the Length"


def check_declarations(game: Any) -> None:
    for record in game.state, game.tables, game.observation:
        _check_record(record, record is game.observation)
    if not any(field.name == "dice" and field.type is Dice for field in fields_of(game.state)):
        raise MistakeError(f"{place_of(game.state)}: the state needs the field dice: kit.Dice")
    if not dataclasses.is_dataclass(game.scenario):
        raise MistakeError(f"{place_of(game.scenario)}: a scenario's class needs @kit.content above it")
    signatures = [(getattr(game.rules, name), name, takes) for name, takes in _ARGUMENTS.items()]
    signatures += ((each.choose, "a policy", "seen, legal, mind") for each in game.policies.values())
    seat = ", seat" * (len(game.seats) > 1)
    signatures.append((game.rules.redraws and game.rules.redraw, "redraw", f"state, tables{seat}"))
    for name, takes in ("describe", f"state, tables{seat}"), ("draw", f"canvas, state, tables{seat}"):
        signatures.append((getattr(game.presentation, name, None), name, takes))
    for function, name, takes in (each for each in signatures if each[0]):
        try:
            inspect.signature(function).bind(*takes.split())
        except TypeError:
            where = "in a game for two, " * bool(seat and name in ("redraw", "describe", "draw"))
            raise MistakeError(f"{place_of(function)}: {where}{name} takes ({takes})") from None


def _check_record(record: Any, is_observed: bool) -> None:
    if not (isinstance(record, type) and issubclass(record, Record)):
        raise MistakeError(f"{place_of(record)}: it must be a subclass of kit.Record")
    for field in fields_of(record):
        if fault := _fault_of(field, getattr(record, field.name, 0), is_observed):
            raise MistakeError(f"{place_of(record)}: the field {field.name} of {record.__name__} {fault}")
        if issubclass(field.type, Record):
            _check_record(field.type, is_observed)


def _fault_of(field: Field, default: Any, is_observed: bool) -> str:
    if get_origin(field.type) or field.type is list:
        return f"is not of a record's types; an array is written {_ARRAY}"
    if not (isinstance(field.type, type) and issubclass(field.type, int | float | np.integer | Record)):
        return f"must be an int, a bool, a record or an array of those, not {brief(field.type)}"
    if hasattr(np.record, field.name):
        return "needs another name, since NumPy's own attribute would hide it"
    if default:
        return "cannot have a default, since records start as zeros; set it in start or tabulate"
    has_feature = field.type is float and any(isinstance(note, Feature) for note in field.notes)
    if is_observed and not (has_feature or issubclass(field.type, Record)):
        return 'must be a float with bounds, as in Annotated[float, Feature("Its meaning", 0, 10)]'
    return ""
