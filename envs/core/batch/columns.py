"""How every game of a batch stands, as the fresh columns that a vector environment returns."""

from collections.abc import Callable
from copy import copy
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..compile.decorators import index, inlined_rule, named_for
from ..compile.intrinsics import copy_rows
from ..game import Game, Mask
from ..records import Records
from .dtypes import slot_dtype

Flags = NDArray[np.bool_]
Arrays = tuple[NDArray[np.float64], Flags, Mask, NDArray[np.int64]]


class Columns:
    """Empty until the game's kernel has filled its `arrays`. With a size of 0, it fills nothing."""

    def __init__(self, game: Game, size: int, with_levels: bool = False) -> None:
        self._names = (*game.info_fields, "level") if with_levels else game.info_fields
        masks, numbers = np.empty((size, len(game.action_names)), np.int8), np.empty((len(self._names), size), np.int64)
        self._name(np.empty(size), np.empty((5, size), bool), masks, numbers)

    def _name(self, *arrays: Any) -> None:
        self.arrays: Arrays = arrays
        self.rewards, flags, self.masks, self.numbers = arrays
        self.terminated, self.truncated, self._illegal, self.success, self.to_move = flags

    def map(self, change: Callable[[Any], Any]) -> "Columns":
        """With other arrays, which may be tensors."""
        other = copy(self)
        other._name(*map(change, self.arrays))
        return other

    def info(self) -> dict[str, Any]:
        numbers = dict(zip(self._names, self.numbers, strict=True))
        return {"action_mask": self.masks, "illegal_action": self._illegal, "is_success": self.success, **numbers}


def number_places(game: Game) -> NDArray[np.int64]:
    """Where in a slot each of the columns' numbers is, in 64-bit words."""
    slot: Any = slot_dtype(game)
    offsets = [slot.fields["state"][1] + slot["state"].fields[name][1] for name in game.info_fields]
    return np.array([offset // 8 for offset in (*offsets, slot.fields["level"][1])])


def filler(game: Game, width: int) -> Callable[[Arrays, int, int, Records, Mask, Records], None]:
    """The rule that fills the rows of the games from `low` to `high`, each of which has `width` of them."""
    places, length = number_places(game), slot_dtype(game).itemsize // 8

    @inlined_rule
    @named_for(f"{game.name} {width}")
    def fill(arrays: Arrays, low: int, high: int, slots: Records, masks: Mask, reports: Records) -> None:
        rewards, flags, new_masks, numbers = arrays
        if len(rewards) == 0:
            return
        words = slots.view(np.int64)
        for place in range(low * width, high * width):
            row = index(place)
            report = reports[row]
            rewards[row] = report.reward
            flags[0, row], flags[1, row] = report.terminated, report.truncated
            flags[2, row], flags[3, row], flags[4, row] = report.illegal, report.success, report.to_move
        for j in range(len(numbers)):
            for seat in range(width):
                for i in range(low, high):
                    numbers[j, index(i) * width + seat] = words[index(i) * length + index(places[j])]
        copy_rows(new_masks, masks, low * width, high * width)

    return fill
