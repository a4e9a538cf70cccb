"""The only source of chance: the sfc32 generator, in integers, so that a seed gives the same game on every machine."""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from .compile.decorators import rule
from .records import Record

_WORD = 0xFFFFFFFF
_WARM_UP = 15


class Dice(Record):
    """Four 32-bit words, kept in 64-bit fields so that no sum overflows."""

    a: int
    b: int
    c: int
    counter: int


class Stream(IntEnum):
    """One seed gives each of these its own, unrelated dice."""

    GAME = 0
    NEXT_EPISODE = 1
    AGENT = 2
    SEAT = 3  # And upwards: one for each seat's built-in opponent.


@rule
def seed_dice(dice: Dice, seed: int, stream: int) -> None:
    """`seed` is below 2**63."""
    dice.a = stream
    dice.b = seed & _WORD
    dice.c = seed >> 32
    dice.counter = 1
    for _ in range(_WARM_UP):
        next_word(dice)


@rule
def are_sound(dice: Dice) -> bool:
    return (dice.a | dice.b | dice.c | dice.counter) >> 32 == 0


@rule
def next_word(dice: Dice) -> int:
    a, b, c = dice.a, dice.b, dice.c
    word = (a + b + dice.counter) & _WORD
    dice.counter = (dice.counter + 1) & _WORD
    dice.a = b ^ (b >> 9)
    dice.b = (c + (c << 3)) & _WORD
    dice.c = (((c << 21) | (c >> 11)) + word) & _WORD
    return word


@rule
def roll(dice: Dice, n: int) -> int:
    """One of 0 .. n - 1, each exactly as likely (Lemire's method). `n` is 1 .. 2**31 - 1."""
    while True:
        product = next_word(dice) * n
        low = product & _WORD
        if low >= n or low >= (_WORD + 1) % n:
            return product >> 32


@rule
def roll_between(dice: Dice, low: int, high: int) -> int:
    """One of low .. high, both included."""
    return low + roll(dice, high - low + 1)


@rule
def draw_seed(dice: Dice) -> int:
    return (next_word(dice) >> 1) << 32 | next_word(dice)


@rule
def roll_weighted(dice: Dice, weights: Sequence[int] | NDArray[np.integer]) -> int:
    """An index, with a chance in proportion to its weight. Some weight is above 0."""
    total = 0
    for weight in weights:
        total += int(weight)
    left, index = roll_between(dice, 1, total), 0
    for weight in weights:
        left -= int(weight)
        index += 1 if left > 0 else 0
    return index
