"""The one exception for a user's mistake, the one warning, and wording that their messages share."""

import inspect
import math
import os
import re
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from difflib import get_close_matches
from numbers import Integral
from pathlib import Path
from typing import Any

# Control characters, which a terminal obeys, and those that end a line or turn its direction, and bytes of a
# file's name that are not UTF-8.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_LONGEST_SUMMARY = 300
_ENVS = Path(__file__).resolve().parents[1]
_OUR_FOLDERS = (f"{_ENVS}{os.sep}", *(f"{_ENVS.parent / name}{os.sep}" for name in ("agents", "train", "scripts")))


class QuestGymError(ValueError):
    """Bad input: a wrong name, file, parameter or action. The message is one line that names the cause."""

    def __str__(self) -> str:
        return printable(" ".join(super().__str__().splitlines()))


class ServerError(QuestGymError):
    """A model's server failed, which says nothing of how the model plays."""

    finished: tuple[Any, ...] = ()
    """The results of the episodes that had ended by then."""


class MistakeError(QuestGymError):
    """In the rules of a game of one's own. The message begins with the author's file and line."""

    def __init__(self, cause: str, seed: Any = None) -> None:
        super().__init__(cause if seed is None else f"{cause} (seed {seed})")
        self.cause, self.seed = cause, None if seed is None else int(seed)


def is_ours(path: str) -> bool:
    """Whether that file of code is QuestGym's."""
    return os.path.realpath(path).startswith(_OUR_FOLDERS)


def place_in(path: str, line: int) -> str:
    return f"{os.path.relpath(path) if path.startswith(str(Path.cwd())) else path}, line {line}"


def place_of(function: Any) -> str:
    """Or of a class."""
    if isinstance(function, type):
        with suppress(OSError, TypeError):  # It was typed at a prompt.
            return place_in(inspect.getfile(function), inspect.getsourcelines(function)[1])
    code = getattr(getattr(function, "py_func", function), "__code__", None)
    return place_in(code.co_filename, code.co_firstlineno) if code else brief(function)


def finished_by(error: BaseException) -> tuple[Any, ...]:
    """Any error that ends an evaluation, Ctrl-C included, carries its `finished` results."""
    return tuple(getattr(error, "finished", ()))


def note_finished(error: BaseException, results: Iterable[Any]) -> None:
    vars(error)["finished"] = tuple(results)


class QuestGymWarning(UserWarning):
    """Something was ignored, or a result may be wrong."""


def warn(message: str) -> None:
    warnings.warn(printable(message), QuestGymWarning, stacklevel=3)


def printable(text: str) -> str:
    """One line that a terminal shows as it is."""
    return _UNPRINTABLE.sub(lambda found: repr(found[0])[1:-1], text)


def say(text: object = "", end: str = "\n", file: Any = None) -> None:
    """`print`, for lines that may hold users' text. If the reader has gone, as `head` does, the work goes on."""
    try:
        print("\n".join(map(printable, str(text).split("\n"))), end=end, file=file, flush=True)
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), (file or sys.stdout).fileno())  # Or Python fails again on exit.
        if file is None and not isinstance(error, BrokenPipeError):
            raise QuestGymError(f"cannot write the output: {error.strerror}") from error


def unknown(what: str, name: str, valid: Iterable[str]) -> str:
    """Say that `name` is no known `what`, and offer the nearest valid name or, failing that, all of them."""
    names = list(valid)
    nearest = get_close_matches(name[:100], names, n=1)
    advice = f"did you mean {nearest[0]!r}?" if nearest else f"choose from {', '.join(names) or '(none)'}"
    return f"unknown {what} {brief(name)}; {advice}"


@contextmanager
def needing(extra: str, user: object) -> Iterator[None]:
    """For the imports of what only an extra installs."""
    try:
        yield
    except ImportError as error:
        raise QuestGymError(f'{user} needs the {extra} extra; in the clone, run: pip install ".[{extra}]"') from error


def brief(value: object) -> str:
    """A value's repr, cut to fit in a one-line message."""
    if isinstance(value, int) and abs(value) >= 10**80:  # Python refuses to write out a very long one.
        return "a number of over 80 digits"
    text = " ".join(repr(value).split("\n"))
    return text if len(text) <= 80 else text[:77] + "..."


def summary(error: BaseException) -> str:
    line = " ".join(f"{type(error).__name__}: {error}".split()).removesuffix(":")
    return line if len(line) <= _LONGEST_SUMMARY else f"{line[:_LONGEST_SUMMARY]}..."


def whole_number(name: str, value: object, least: int, most: float) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not least <= int(value) <= most:
        raise QuestGymError(f"{name} must be a whole number, {span(least, most)}, not {brief(value)}")
    return int(value)


def span(least: int, most: float) -> str:
    return f"{least} or more" if most == math.inf else f"{least} to {most:,}"
