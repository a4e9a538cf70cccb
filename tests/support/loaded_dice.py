"""Running rules uncompiled with rolls that a test dictates."""

from contextlib import contextmanager
from unittest import mock


@contextmanager
def rolls(module, *values, name="roll_between"):
    """Give `values` in turn to the module's rolls, and yield the list of what each roll asked for.

    Rolling more or less often than there are values fails, as does a value that the die could not show.
    """
    left, asked = list(values), []

    def roll(dice, *bounds):
        low, high = bounds if len(bounds) == 2 else (0, bounds[0] - 1)
        asked.append((low, high))
        assert left, f"one roll too many, of {low}..{high}"
        assert low <= left[0] <= high, f"{left[0]} cannot come up on {low}..{high}"
        return left.pop(0)

    with mock.patch.object(module, name, roll):
        yield asked
    assert not left, f"rolls left unused: {left}"
