"""Naming the file and line of a mistake in a game's rules. Compiled code cannot, so they are run again uncompiled."""

import dis
import re
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import wraps
from pathlib import Path
from types import CodeType
from typing import Any

import numba
import numpy as np
from numba.extending import is_jitted

from ..errors import MistakeError, is_ours, place_in, summary
from .decorators import RULES
from .fingerprint import reached_from
from .internals import FAILURES

_MOST_LINES = 300_000
_CAUSES = {
    r"Untyped global name '(\w+)'.*function": "{} is called by a rule, so it needs @rule too",
    r"NRT required|Only accept returning of array": "a rule cannot make an array or a string; use the state's arrays",
    r"NameError: (name '\w+' is not defined)": "{}",
}
_UNCOMPILED_CAUSES = {
    "divide by zero": "division by zero",
    "read-only": "a rule cannot change the tables, which all games share; keep that in the state",
}


class _TooLongError(Exception):
    pass


@contextmanager
def compiling(kernel: Callable[..., Any]) -> Iterator[None]:
    """Of numba's hundreds of lines, it keeps the innermost cause in an author's rule."""
    for helper in filter(is_jitted, reached_from(kernel)):
        helper.targetoptions.setdefault("error_model", "python")  # Or it would take ours, and keep that everywhere.
    FAILURES.clear()
    try:
        yield
    except numba.NumbaError:
        for function, error in FAILURES:
            if not is_ours(path := function.__code__.co_filename):
                text = re.sub(r"\x1b\[[\d;]*m", "", str(error))
                found = re.search(rf'{re.escape(Path(path).name)}", line (\d+)', text)
                line = int(found[1]) if found else function.__code__.co_firstlineno
                raise MistakeError(f"{place_in(path, line)}: {_cause_in(text)}") from None
        raise


def _cause_in(message: str) -> str:
    for pattern, cause in _CAUSES.items():
        if found := re.search(pattern, message):
            return cause.format(*found.groups())
    lines = [line.strip() for line in message.splitlines() if line.strip() and not line.startswith("Failed in")]
    call = next((line for line in lines if line.startswith(">>>")), "")
    return re.sub(r"Record\(.*\)", "a record", f"numba cannot compile this: {lines[0]} {call}")[:300].strip()


def run_uncompiled(function: Callable[..., Any], *arguments: Any, met: object = None, limited: bool = True) -> bool:
    """Raises any mistake. Returns whether it finished, since a `limited` run gives up after a moment.

    If compiled code `met` an error here, giving up is taken for that error: an endless loop.
    """
    lines, before = 0, sys.gettrace()

    def count(frame: Any, event: str, argument: Any) -> Any:
        nonlocal lines
        if (lines := lines + 1) > _MOST_LINES:
            raise _TooLongError
        return count

    try:
        with ExitStack() as stack, np.errstate(divide="raise", invalid="raise", over="ignore"):
            stack.callback(sys.settrace, before)
            sys.settrace(before or (count if limited else None))  # A debugger keeps its own.
            function(*arguments)
    except _TooLongError as error:
        frames = _frames_of_rules(error)
        looping = [each for each in frames if any("BACKWARD" in it.opname for it in dis.get_instructions(each[0]))]
        for code, line in (looping or frames)[-1:] if met else ():
            raise MistakeError(f"{place_in(code.co_filename, line)}: {met}") from None
        return False
    except Exception as error:
        known = (cause for words, cause in _UNCOMPILED_CAUSES.items() if words in str(error))
        cause = next(known, summary(error).removeprefix("ValueError: "))
        for code, line in _frames_of_rules(error)[-1:]:
            raise MistakeError(f"{place_in(code.co_filename, line)}: {cause}") from None
        raise
    return True


def _frames_of_rules(error: Exception) -> list[tuple[CodeType, int]]:
    """The author's, outermost first."""
    rules = {each.__code__ for each in RULES}
    frames = ((frame.f_code, line) for frame, line in traceback.walk_tb(error.__traceback__))
    return [(code, line) for code, line in frames if code in rules and not is_ours(code.co_filename)]


def explained(kernel: Callable[..., Any], function: Callable[..., Any]) -> Any:
    """On an error it runs again from where it stopped, which finds the mistakes of a kernel that works on copies."""

    @wraps(kernel, updated=())
    def call(*arguments: Any) -> Any:
        try:
            return kernel(*arguments)
        except Exception as error:
            run_uncompiled(function, *arguments, met=error)
            raise MistakeError(f"a rule raised {summary(error)}; NUMBA_DISABLE_JIT=1 shows where") from None

    return call
