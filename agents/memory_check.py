"""Whether a user's function answers from a memory. A log, a cache and a random generator are none."""

import gc
import random
import site
import sys
from collections.abc import Callable, Iterator
from functools import cache, partial
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from .loading.own_folder import AtHome

_MOST = 1000
"""Objects to visit, and entries or numbers to read in any one."""
_PLAIN = int | float | str | bytes | np.generic
_CONTAINERS = ("builtins", "collections", "functools", "types")
_INSTALLED = (*site.getsitepackages(), site.getusersitepackages())


class Reach:
    """What the function can read and change, outside libraries. An iterator hides its place, so it always differs."""

    def __init__(self, function: Any) -> None:
        queue, seen = [function], {id(function)}
        self.state, self._generators = list[Any](), list[Any]()
        for thing in queue:
            if isinstance(thing, random.Random | np.random.Generator | np.random.RandomState):
                self._generators.append(thing)
            elif isinstance(thing, np.ndarray):
                self.state.append(thing.flat[:_MOST].tobytes())
            elif isinstance(thing, _PLAIN | Iterator):
                self.state.append(object() if isinstance(thing, Iterator) else repr(thing))
            elif isinstance(thing, list | dict | set | tuple) and len(thing) > _MOST:
                self.state.append(len(thing))
            else:
                parts = _parts_of(thing)[:_MOST]
                tensor_writes = getattr(thing, "_version", 0) if type(thing).__module__ == "torch" else 0
                self.state.append((tensor_writes, *map(id, parts)))
                fresh = {id(part): part for part in parts if id(part) not in seen} if len(queue) < _MOST else {}
                seen |= fresh.keys()
                queue += fresh.values()

    def rewinder(self) -> Callable[[], object]:
        """A function that puts its generators, and the global ones, back as they are now."""
        steps: list[Callable[[], object]] = [partial(np.random.set_state, np.random.get_state())]
        for each in (random, *self._generators):
            if isinstance(each, np.random.Generator):
                steps.append(partial(setattr, each.bit_generator, "state", each.bit_generator.state))
            elif isinstance(each, np.random.RandomState):
                steps.append(partial(each.set_state, each.get_state()))
            elif not isinstance(each, random.SystemRandom):
                steps.append(partial(each.setstate, each.getstate()))
        if torch := sys.modules.get("torch"):
            steps.append(partial(torch.set_rng_state, torch.get_rng_state()))
        return lambda: [step() for step in steps]


def _parts_of(thing: Any) -> list[Any]:
    if isinstance(thing, AtHome):
        return [thing.__wrapped__, *thing.folder.modules.values()]
    if not isinstance(thing, FunctionType | ModuleType | type):
        module = type(thing).__module__
        return gc.get_referents(thing) if module in _CONTAINERS or not _is_a_librarys(module) else []
    if _is_a_librarys(thing.__name__ if isinstance(thing, ModuleType) else thing.__module__ or ""):
        return []
    own = [value for name, value in vars(thing).items() if not name.startswith("__")]
    if not isinstance(thing, FunctionType):
        return own
    read = (thing.__globals__.get(name, sys.modules.get(name)) for name in _names_in(thing.__code__))
    return [*own, *read, thing.__closure__, thing.__defaults__, thing.__kwdefaults__]


def _is_a_librarys(module: str) -> bool:
    """By where it was loaded from. Some libraries install a `tests` or a `utils`, and a user may have one too."""
    top, file = module.partition(".")[0], vars(sys.modules.get(module, sys)).get("__file__") or ""
    return top in sys.stdlib_module_names or top == "questgym" or file.startswith(_INSTALLED)


@cache
def _names_in(code: CodeType) -> tuple[str, ...]:
    return (
        *code.co_names,
        *(name for each in code.co_consts if isinstance(each, CodeType) for name in _names_in(each)),
    )
