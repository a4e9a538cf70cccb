"""A step's results as the fresh columns that a vector environment returns."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .game import Game, Mask
from .jit import compile_kernel
from .layout import REPORT, slot_dtype
from .records import Records

Flags = NDArray[np.bool_]
Numbers = NDArray[np.int64]


class Columns:
    """Empty until `fill` has run over every row, which each thread does for the games that it has just stepped."""

    def __init__(self, game: Game, slots: Records, masks: Mask, reports: Records) -> None:
        size, self._names = len(slots), game.info_fields
        self.rewards = np.empty(size)
        flags, self._numbers = np.empty((4, size), bool), np.empty((len(self._names), size), np.int64)
        self.terminated, self.truncated, self._illegal, self._success = flags
        self._masks = np.empty_like(masks)
        words = slots.view(np.int64).reshape(size, -1)
        self._arrays = reports, masks.reshape(-1), words, _places(game), self.rewards, flags, self._masks.reshape(-1)

    def fill(self, rows: slice) -> None:
        _kernel()(rows.start, rows.stop, *self._arrays, self._numbers)

    def info(self) -> dict[str, Any]:
        numbers = dict(zip(self._names, self._numbers, strict=True))
        return {"action_mask": self._masks, "illegal_action": self._illegal, "is_success": self._success, **numbers}


@cache
def _places(game: Game) -> Numbers:
    """Of the info fields, among a slot's 64-bit words."""
    slot: Any = slot_dtype(game)
    return (
        np.array([slot.fields["state"][1] + slot["state"].fields[name][1] for name in game.info_fields], np.int64) // 8
    )


def _fill(
    low: int,
    high: int,
    reports: Records,
    masks: Mask,
    words: Numbers,
    places: Numbers,
    rewards: NDArray[np.float64],
    flags: Flags,
    new_masks: Mask,
    numbers: Numbers,
) -> None:
    for i in range(low, high):
        report = reports[i]
        rewards[i] = report.reward
        flags[0, i], flags[1, i] = report.terminated, report.truncated
        flags[2, i], flags[3, i] = report.illegal, report.success
    for j in range(len(places)):
        for i in range(low, high):
            numbers[j, i] = words[i, places[j]]
    width = len(masks) // len(reports)
    source, target = masks[low * width : high * width], new_masks[low * width : high * width]
    for i in range(len(source)):
        target[i] = source[i]


@cache
def _kernel() -> Callable[..., None]:
    mask, table = np.zeros(1, np.int8), np.zeros((1, 1), np.int64)
    example = (0, 0, np.zeros(1, REPORT), mask, table, table[0], np.zeros(1), np.zeros((4, 1), bool), mask, table)
    return compile_kernel(_fill, example, [], "the vector environment")
