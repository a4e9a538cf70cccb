"""A hash of all that goes into a kernel, wherever it was written.

numba compiles bytecode, and freezes each global and closure variable that it reads. So the hash is of just those,
followed from the kernel through every rule that it calls.
"""

import dis
import hashlib
import inspect
import sys
from collections.abc import Callable
from enum import Enum, EnumType
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numba.extending import is_jitted

from .decorators import RULES
from .internals import foreign_overloads

_LIBRARIES = {"numba", "numpy", __package__, *sys.stdlib_module_names}
_LITERALS = (type(None), type(...), bool, int, float, complex, str, bytes, range, slice)
_READS = ("LOAD_GLOBAL", "LOAD_DEREF")
_first_seen: dict[Callable[..., Any], str] = {}


class UnhashableError(Exception):
    """There is no telling what the compiled code holds."""


def fingerprint(kernel: Callable[..., Any]) -> str:
    reached, digest = [kernel], hashlib.sha256()
    for function in reached:
        callees: list[Callable[..., Any]] = []
        text = _describe((_inputs_of(function), RULES.get(function)), callees)
        if _first_seen.setdefault(function, text) != text:
            raise UnhashableError  # A global has changed, and numba may have compiled the function before or after.
        reached += [callee for callee in dict.fromkeys(callees) if callee not in reached]
        digest.update(f"{text} {[reached.index(callee) for callee in callees]}".encode())
    for overload in foreign_overloads():
        digest.update(_source_of(overload))
    return digest.hexdigest()


def reached_from(kernel: Callable[..., Any]) -> list[Any]:
    """Every rule and `@njit` function that it may call."""
    reached = [kernel]
    for function in reached:
        values = _values_read(getattr(function, "py_func", function))
        callees = (each for each in values if is_jitted(each) or (isinstance(each, FunctionType) and each in RULES))
        reached += [each for each in dict.fromkeys(callees) if each not in reached]
    return reached


def _inputs_of(function: Any) -> tuple[Any, ...]:
    if is_jitted(function):  # Its file stands for the signatures and options in its decorator.
        return _inputs_of(function.py_func), _source_of(function.py_func)
    return function.__code__, tuple(_values_read(function)), function.__defaults__, function.__kwdefaults__


def _values_read(function: Any) -> list[Any]:
    code, values = function.__code__, []
    cells = zip(code.co_freevars, function.__closure__ or (), strict=True)
    scopes = {"LOAD_GLOBAL": function.__globals__, "LOAD_DEREF": {name: cell.cell_contents for name, cell in cells}}
    for scope, name, *attributes in _names_read(code):
        value = scopes[scope].get(name)  # Or else it is a built-in, or a local.
        for attribute in attributes:
            value = getattr(value, attribute, None) if isinstance(value, ModuleType) else value
        values.append(value)
    return values


def _source_of(function: Callable[..., Any]) -> bytes:
    try:
        return Path(inspect.getfile(function)).read_bytes()
    except OSError as error:
        raise UnhashableError from error


@cache
def _names_read(code: CodeType) -> list[list[str]]:
    """Each as its instruction, its name, and the attributes that are then taken from it."""
    chains: list[list[str]] = []
    for instruction in dis.get_instructions(code):
        if instruction.opname in ("LOAD_ATTR", "LOAD_METHOD"):
            chains[-1].append(instruction.argval)
        elif instruction.opname != "EXTENDED_ARG":
            chains.append([instruction.opname, instruction.argval])
    inner = (chain for each in code.co_consts if isinstance(each, CodeType) for chain in _names_read(each))
    return [*(chain for chain in chains if chain[0] in _READS), *inner]


def _describe(value: Any, callees: list[Callable[..., Any]]) -> str:
    """As text that is the same in every process. A rule is only named, and added to `callees`."""
    if type(value) in _LITERALS:
        return repr(value)
    if (isinstance(value, FunctionType) and value in RULES) or is_jitted(value):
        callees.append(value)
        return f"rule {value.__qualname__}"
    match value:
        case CodeType():
            shape = value.co_argcount, value.co_kwonlyargcount, value.co_flags, value.co_exceptiontable
            parts: Any = value.co_code, value.co_consts, value.co_names, value.co_varnames, shape
        case Enum():
            parts = type(value).__name__, value.name, value.value
        case EnumType():
            parts = dict[str, Any](value.__members__)
        case tuple():
            return f"{getattr(value, '_fields', '')}({', '.join(_describe(item, callees) for item in value)})"
        case frozenset():
            parts = tuple(sorted(value, key=repr))
        case dict():
            parts = tuple(value.items())
        case np.ndarray() | np.generic():
            parts = value.dtype, value.shape, hashlib.sha256(value.tobytes()).digest()
        case np.dtype() | np.ufunc():
            parts = repr(value)
        case type() if issubclass(value, tuple | BaseException):
            parts = value.__qualname__, getattr(value, "_fields", None), getattr(value, "_field_defaults", None)
        case _ if not isinstance(value, ModuleType) and _is_library(getattr(value, "__module__", None) or ""):
            parts = value.__module__, getattr(value, "__qualname__", None) or str(value)
        case _:
            raise UnhashableError
    return f"{type(value).__name__} {_describe(parts, callees)}"


def _is_library(module: str) -> bool:
    """One whose version is in the cache's key."""
    return module.partition(".")[0] in _LIBRARIES or module.rpartition(".")[0] in _LIBRARIES
