"""Running rules uncompiled with rolls that a test dictates."""

from contextlib import ExitStack, contextmanager
from unittest import mock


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

    with ExitStack() as stack:
        for module in modules if isinstance(modules, list) else [modules]:
            stack.enter_context(mock.patch.object(module, "roll_between", roll))
        yield asked
    assert not left, f"rolls left unused: {left}"
