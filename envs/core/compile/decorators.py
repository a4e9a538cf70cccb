"""Marking plain functions as ones that compiled code may call."""

from collections.abc import Callable
from typing import Any, TypeVar

import numba
from numba.extending import is_jitted, register_jitable

from .internals import known_options, name_records_by_layout, pipeline_options

F = TypeVar("F", bound=Callable[..., Any])

UNCOMPILED: bool = numba.config.DISABLE_JIT
RULES: dict[Callable[..., Any], bool | None] = {}
"""Whether each is inlined. With `None`, it goes as its callers do."""
# Rules allocate nothing, so they need no reference counts.
KERNEL_OPTIONS = {
    "error_model": "numpy",
    "fastmath": False,
    **known_options(_nrt=False, no_cfunc_wrapper=True),
    **pipeline_options(RULES),
}
RULE_OPTIONS = {**KERNEL_OPTIONS, **known_options(no_cpython_wrapper=True)}

CHECKS = {"boundscheck": True, "error_model": "python"}
"""A kernel's options, which all the rules that it reaches then follow."""

name_records_by_layout()


def _register(function: F, inlined: bool | None) -> F:
    register_jitable(**RULE_OPTIONS)(function)
    RULES[function] = inlined
    return function


def is_rule(function: object) -> bool:
    return function in RULES or is_jitted(function)


def rule(function: F) -> F:
    """Mark a plain function as callable from compiled code. Called from Python, it stays a plain function."""
    return _register(function, inlined=None)


def large_rule(function: F) -> F:
    """A rule that stays a call even below an inlined one, because copies of it would be slow to compile."""
    return _register(function, inlined=False)


def inlined_rule(function: F) -> F:
    """A rule that is copied into its callers, along with every plain rule that it calls."""
    return _register(function, inlined=True)


@inlined_rule
def index(place: int) -> int:
    """Says that a place is not negative, which spares the compiled code Python's counting from the end."""
    return int(place) & 0xFFFFFFFF


def named_for(owner: str) -> Callable[[F], F]:
    """Give a closure a name of its own. numba's symbols and cache files go by name, and closures share one."""

    def rename(function: F) -> F:
        function.__qualname__ = f"{function.__name__}_{owner.encode().hex()}"
        return function

    return rename
