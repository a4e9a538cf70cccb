"""The only source of chance: the sfc32 generator, in integers, so that a seed gives the same game on every machine.

Dice can also follow a script, so that running the same rules again and again lists everything that they can lead to.
"""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from .compile.decorators import large_rule, rule
from .compile.intrinsics import rarely, require
from .records import Record

_WORD = 0xFFFFFFFF
_WARM_UP = 15
_CERTAIN = 1 << 62
_NO_SIDES = "a roll needs from 1 to 2**31 - 1 outcomes"


class Dice(Record):
    """Four 32-bit words, kept in 64-bit fields so that no sum overflows. A negative counter marks a script."""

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
    LEVEL = 1 << 16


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
def swap_dice(first: Dice, second: Dice) -> None:
    """Lend a game's dice to one that is embedded in it, and take them back. A seed then decides both."""
    first.a, second.a = second.a, first.a
    first.b, second.b = second.b, first.b
    first.c, second.c = second.c, first.c
    first.counter, second.counter = second.counter, first.counter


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
    return _scripted_roll(dice, n, n) if is_scripted(dice) else _random_roll(dice, n)


@rule
def _random_roll(dice: Dice, n: int) -> int:
    require(0 < n < 1 << 31, _NO_SIDES)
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
def chance(dice: Dice, ways: int, n: int) -> bool:
    """`roll(dice, n) < ways`. To the solver that is two outcomes, and not `n`."""
    return _scripted_chance(dice, ways, n) if is_scripted(dice) else _random_roll(dice, n) < ways


@rule
def draw_seed(dice: Dice) -> int:
    return (next_word(dice) >> 1) << 32 | next_word(dice)


@rule
def roll_weighted(dice: Dice, weights: Sequence[int] | NDArray[np.integer]) -> int:
    """An index, with a chance in proportion to its weight. Some weight is above 0."""
    total = 0
    for weight in weights:
        total += int(weight)
    if is_scripted(dice):
        return _scripted_index(dice, weights, total)
    left, index = _random_roll(dice, total) + 1, 0
    for weight in weights:
        left -= int(weight)
        index += 1 if left > 0 else 0
    return index


# A script is one number whose digits are the rolls, first roll lowest, each in the base of its own die. As the rules
# run, `a` holds the digits that are left, `b` the place of the next digit, `c` what to add to the script to get the
# next one, and `counter` the odds of the rolls so far, below zero.


@rule
def follow_script(dice: Dice, script: int) -> None:
    """The first script is 0."""
    dice.a, dice.b, dice.c, dice.counter = script, 1, 0, -_CERTAIN


@rule
def is_scripted(dice: Dice) -> bool:
    """Whether the solver is listing outcomes. Dice that have rolled more than a script can hold turn random."""
    return rarely(dice.counter < 0)


@rule
def to_next_script(dice: Dice) -> int:
    """What to add to the script that was followed; 0 after the last."""
    return dice.c


@rule
def odds_of_script(dice: Dice) -> float:
    return dice.counter / -_CERTAIN


@large_rule
def _scripted_roll(dice: Dice, sides: int, parts: int) -> int:
    """The script's next digit, which is one in so many `parts` likely."""
    require(sides > 0, _NO_SIDES)
    if dice.b * float(sides) > _CERTAIN:
        seed_dice(dice, 0, Stream.GAME.value)
        return 0
    dice.a, digit = divmod(dice.a, sides)
    if digit + 1 < sides:  # As on an odometer: this digit goes up, and the later ones go back to 0.
        dice.c = dice.b - dice.a * dice.b * sides
    dice.b *= sides
    _weigh(dice, 1, parts)
    return digit


@rule
def _weigh(dice: Dice, ways: int, n: int) -> None:
    if is_scripted(dice):
        dice.counter = min(int(dice.counter * (ways / n)), -1)


@large_rule
def _scripted_chance(dice: Dice, ways: int, n: int) -> bool:
    if not 0 < ways < n:
        return ways > 0
    succeeds = _scripted_roll(dice, 2, 1) == 0
    _weigh(dice, ways if succeeds else n - ways, n)
    return succeeds


@rule
def _scripted_index(dice: Dice, weights: Sequence[int] | NDArray[np.integer], total: int) -> int:
    possible = 0
    for weight in weights:
        possible += 1 if weight > 0 else 0
    left, index = _scripted_roll(dice, possible, 1) + 1, 0
    for weight in weights:
        left -= 1 if weight > 0 else 0
        index += 1 if left > 0 else 0
    _weigh(dice, int(weights[index]), total)
    return index
