"""The one exception for a user's mistake, and wording that its messages share."""

import math
from collections.abc import Iterable
from difflib import get_close_matches
from numbers import Integral


class QuestGymError(ValueError):
    """Bad input: a wrong name, file, parameter or action. The message is one line that names the cause."""


def unknown(what: str, name: str, valid: Iterable[str]) -> str:
    """Say that `name` is no known `what`, and offer the nearest valid name or, failing that, all of them."""
    names = list(valid)
    nearest = get_close_matches(name[:100], names, n=1)
    advice = f"did you mean {nearest[0]!r}?" if nearest else f"choose from {', '.join(names) or '(none)'}"
    return f"unknown {what} {brief(name)}; {advice}"


def brief(value: object) -> str:
    """A value's repr, cut to fit in a one-line message."""
    text = " ".join(repr(value).split("\n"))
    return text if len(text) <= 80 else text[:77] + "..."


def whole_number(name: str, value: object, least: int, most: float = math.inf) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not least <= int(value) <= most:
        span = f"{least} or more" if most == math.inf else f"{least} to {most}"
        raise QuestGymError(f"{name} must be a whole number, {span}, not {brief(value)}")
    return int(value)
