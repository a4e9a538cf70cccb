"""What a kernel that is `checked` adds to each rule that it reaches, besides numba's checks of indices and divisors."""

import dis
import random
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types
from numba.extending import register_jitable

from ..errors import MistakeError, place_in

_MOST_LAPS = 10_000_000
_ENDLESS = f"a loop here has gone round {_MOST_LAPS:,} times, and may be endless"
_GENERATORS = (random.Random, np.random.RandomState)


@register_jitable
def count_lap(laps: int) -> int:
    """Of all the loops in one call of a rule."""
    if laps == _MOST_LAPS:
        raise ValueError(_ENDLESS)
    return laps + 1


def no_such_field(rule: Callable[..., Any], name: str) -> MistakeError | None:
    """If that rule names it."""
    lines = (each.positions.lineno for each in dis.get_instructions(rule) if each.positions and each.argval == name)
    if line := next(lines, None):
        return MistakeError(f"{place_in(rule.__code__.co_filename, line)}: that record has no field {name}")
    return None


def fault_of_store(target: Any, value: Any) -> str:
    """Given their numba types."""
    is_cut = isinstance(target, types.Integer) and isinstance(value, types.Float)
    return "a float is stored in an integer, which would drop its fraction; use // or int()" if is_cut else ""


def fault_of_value(kind: Any) -> str:
    if isinstance(kind, types.List | types.Set | types.DictType):
        return "a rule cannot make a list, set or dict; use a tuple, or an array in the state"
    if isinstance(getattr(getattr(kind, "typing_key", None), "__self__", None), _GENERATORS):
        return "this chance is not the game's, so a seed would not repeat it; use roll(state.dice, n)"
    return ""
