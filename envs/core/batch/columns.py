"""How every game of a batch stands, as the fresh columns that a vector environment returns."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..compile.decorators import inlined_rule, named_for
from ..compile.intrinsics import copy_rows
from ..game import Game, Mask
from ..records import Records
from .dtypes import slot_dtype

Flags = NDArray[np.bool_]
Arrays = tuple[NDArray[np.float64], Flags, Mask, NDArray[np.int64]]


class Columns:
    """Empty until the game's kernel has filled its `arrays`. With a size of 0, it fills nothing."""

    def __init__(self, game: Game, size: int) -> None:
        self._names = game.info_fields
        self.rewards, flags = np.empty(size), np.empty((4, size), bool)
        self.terminated, self.truncated, self._illegal, self.success = flags
        self._masks = np.empty((size, len(game.action_names)), np.int8)
        self._numbers = np.empty((len(self._names), size), np.int64)
        self.arrays: Arrays = self.rewards, flags, self._masks, self._numbers

    def info(self) -> dict[str, Any]:
        numbers = dict(zip(self._names, self._numbers, strict=True))
        return {"action_mask": self._masks, "illegal_action": self._illegal, "is_success": self.success, **numbers}


def filler(game: Game, rows_each: int = 1) -> Callable[[Arrays, int, int, Records, Mask, Records], None]:
    """The rule that fills the rows from `low` to `high`, of which each game has so many."""
    slot: Any = slot_dtype(game)
    offsets = [slot.fields["state"][1] + slot["state"].fields[name][1] for name in game.info_fields]
    places, width = np.array(offsets, np.int64) // 8, slot.itemsize // 8  # In 64-bit words.

    @inlined_rule
    @named_for(game.name)
    def fill(arrays: Arrays, low: int, high: int, slots: Records, masks: Mask, reports: Records) -> None:
        rewards, flags, new_masks, numbers = arrays
        if len(rewards) == 0:
            return
        words = slots.view(np.int64)
        for i in range(max(low, 0), high):
            report = reports[i]
            rewards[i] = report.reward
            flags[0, i], flags[1, i] = report.terminated, report.truncated
            flags[2, i], flags[3, i] = report.illegal, report.success
            for j in range(len(places)):
                numbers[j, i] = words[i // rows_each * width + places[j]]
        copy_rows(new_masks, masks, low, high)

    return fill
