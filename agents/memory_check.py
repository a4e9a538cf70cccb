"""What a user's function can read and change. Random generators and libraries' objects do not count."""

import gc
from collections.abc import Iterator
from functools import cache
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from .loading.own_folder import is_a_library

_MOST = 1000
"""Objects to visit, and entries or numbers to read in any one."""
_PLAIN = int | float | str | bytes | np.generic
_CONTAINERS = ("builtins", "collections", "functools", "types")


def state_of(function: Any) -> list[Any]:
    """Compare two. An iterator hides its place, so with one they always differ."""
    queue, seen, state = [function], {id(function)}, list[Any]()
    for thing in queue:
        if isinstance(thing, np.ndarray):
            state.append(thing.flat[:_MOST].tobytes())
        elif isinstance(thing, _PLAIN | Iterator):
            state.append(object() if isinstance(thing, Iterator) else repr(thing))
        elif isinstance(thing, list | dict | set | tuple) and len(thing) > _MOST:
            state.append(len(thing))
        else:
            parts = _parts_of(thing)
            state.append((id(thing), *map(id, parts[:_MOST])))
            for part in parts:
                if id(part) not in seen and len(queue) < _MOST:
                    seen.add(id(part))
                    queue.append(part)
    return state


def _parts_of(thing: Any) -> list[Any]:
    if isinstance(thing, FunctionType | ModuleType | type):
        if not _is_the_users(thing.__name__ if isinstance(thing, ModuleType) else thing.__module__):
            return [thing.__wrapped__] if isinstance(thing, FunctionType) and hasattr(thing, "__wrapped__") else []
        own = [value for name, value in vars(thing).items() if not name.startswith("__")]
        if not isinstance(thing, FunctionType):
            return own
        read = (thing.__globals__.get(name) for name in _names_in(thing.__code__))
        return [*own, *read, thing.__closure__, thing.__defaults__, thing.__kwdefaults__]
    module = type(thing).__module__
    if module in _CONTAINERS or _is_the_users(module):
        return gc.get_referents(thing)
    return [vars(thing)["__wrapped__"]] if module.startswith("questgym.") and "__wrapped__" in dir(thing) else []


@cache
def _names_in(code: CodeType) -> tuple[str, ...]:
    return (
        *code.co_names,
        *(name for each in code.co_consts if isinstance(each, CodeType) for name in _names_in(each)),
    )


def _is_the_users(module: str | None) -> bool:
    return not is_a_library(module or "")
