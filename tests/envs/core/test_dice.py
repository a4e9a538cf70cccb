from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from questgym.envs.core.batch.seeds import expand_seed, scramble
from questgym.envs.core.dice import (
    Dice,
    chance,
    draw_seed,
    follow_script,
    next_word,
    odds_of_script,
    roll,
    roll_between,
    roll_weighted,
    seed_dice,
    to_next_script,
)
from questgym.envs.core.records import blank

keys = st.integers(0, 2**63 - 1)


def dice_from(seed, stream=0):
    dice = blank(Dice)
    seed_dice(dice, seed, stream)
    return dice


@given(keys, st.integers(0, 9))
def test_the_generator_is_sfc32(seed, stream):
    """Against the published algorithm, in wrapping 32-bit arithmetic."""
    a, b, c, counter = (np.array([word], np.uint32) for word in (stream, seed % 2**32, seed // 2**32, 1))
    words = []
    for _ in range(40):
        word = a + b + counter
        a, b, c, counter = b ^ (b >> 9), c * 9, ((c << 21) | (c >> 11)) + word, counter + 1
        words.append(int(word[0]))
    dice = dice_from(seed, stream)
    assert [next_word(dice) for _ in range(25)] == words[15:]


@given(keys, st.integers(1, 2**31 - 1))
def test_rolls_and_seeds_stay_in_range(seed, n):
    dice = dice_from(seed)
    assert 0 <= roll(dice, n) < n
    assert 0 <= draw_seed(dice) < 2**63


def test_every_face_comes_up_equally_often():
    dice = dice_from(1)
    counts = np.bincount([roll_between(dice, 1, 8) for _ in range(8000)], minlength=10)
    assert counts[0] == counts[9] == 0
    assert ((counts[1:9] - 1000) ** 2 / 1000).sum() < 24.3  # Chi-squared with 7 degrees of freedom, at 0.1%.


def test_a_huge_die_is_fair_too():
    """With 2**32 / n at 8 / 3, a roll without rejection would give a third of the faces a quarter of the rolls."""
    dice = dice_from(2)
    counts = np.bincount([roll(dice, 3 * 2**29) % 3 for _ in range(3000)])
    assert counts.min() > 900


def test_neighbouring_seeds_and_streams_start_unrelated():
    firsts = np.array([[roll(dice_from(seed, stream), 2) for stream in (0, 1)] for seed in range(500)])
    assert 0.42 < np.mean(firsts[1:, 0] == firsts[:-1, 0]) < 0.58
    assert 0.42 < np.mean(firsts[:, 0] == firsts[:, 1]) < 0.58


def test_a_longer_list_of_seeds_starts_with_the_shorter():
    assert expand_seed(5, 100)[:10] == expand_seed(5, 10)


def test_scramble_is_splitmix64():
    assert scramble(np.array([0, 0]), np.array([0, 1])).tolist() == [0xE220A8397B1DCDAF >> 1, 0x6E789E6AA1B965F4 >> 1]


@given(keys, st.integers(-5, 110))
def test_a_chance_is_the_roll_that_it_stands_for(seed, ways):
    one, other = dice_from(seed), dice_from(seed)
    assert (chance(one, ways, 101), next_word(one)) == (roll(other, 101) < ways, next_word(other))


def test_scripts_list_each_way_that_the_dice_can_fall_once_with_its_odds():
    dice, script, found = blank(Dice), 0, Counter()
    while not found or to_next_script(dice):
        script += to_next_script(dice)
        follow_script(dice, script)
        outcome = ("hit", roll(dice, 3)) if chance(dice, 3, 4) else ("miss", roll_weighted(dice, [1, 0, 4]))
        assert outcome not in found
        found[outcome] = odds_of_script(dice)
    assert found == pytest.approx({("hit", i): 0.25 for i in range(3)} | {("miss", 0): 0.05, ("miss", 2): 0.2})
