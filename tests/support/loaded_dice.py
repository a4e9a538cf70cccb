"""Running rules uncompiled with rolls that a test dictates."""

from contextlib import ExitStack, contextmanager
from unittest import mock

import numpy as np


@contextmanager
def rolls(modules, *values):
    """Give `values` in turn to the rolls of a module or a list of them, and yield the list of what each roll asked for.

    Rolling more or less often than there are values fails, as does a value that the die could not show.
    """
    left, asked = list(values), []

    def roll(dice, low, high):
        asked.append((low, high))
        assert left, f"one roll too many, of {low}..{high}"
        assert low <= left[0] <= high, f"{left[0]} cannot come up on {low}..{high}"
        return left.pop(0)

    def chance(dice, ways, n):
        """Its die is numbered as the rules tell of it: a check's from 0, and any other from 1."""
        first = 0 if n == 101 else 1
        return roll(dice, first, first + n - 1) - first < ways

    def roll_weighted(dice, weights):
        return int(np.searchsorted(np.cumsum(weights), roll(dice, 1, int(sum(weights)))))

    with ExitStack() as stack:
        for module in modules if isinstance(modules, list) else [modules]:
            for name, loaded in {"roll_between": roll, "chance": chance, "roll_weighted": roll_weighted}.items():
                if hasattr(module, name):
                    stack.enter_context(mock.patch.object(module, name, loaded))
        yield asked
    assert not left, f"rolls left unused: {left}"
