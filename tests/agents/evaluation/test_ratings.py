import math

import numpy as np
import pytest

from questgym.agents.evaluation.intervals import bootstrap_interval, interquartile_mean
from questgym.agents.evaluation.ratings import MEAN_RATING, rate


def test_three_wins_in_four_is_191_points():
    (first, _), (second, _) = rate(np.array([[0, 7500.0], [2500, 0]]))
    assert (first - second, first + second) == pytest.approx((400 * math.log10(3), 2 * MEAN_RATING), abs=0.1)


def test_clean_sweeps_have_finite_ratings_in_the_right_order():
    rated = rate(1000 * np.triu(np.ones((12, 12)), 1))
    assert np.all(np.diff([rating for rating, _ in rated]) < 0)
    assert all(math.isfinite(low) and low < rating < high for rating, (low, high) in rated)


def test_the_intervals_of_ratings_hold_the_truth_nineteen_times_in_twenty():
    rng, truth = np.random.default_rng(0), MEAN_RATING + np.array([-150, -20, 50, 120])
    chances, held = 1 / (1 + 10 ** ((truth[None] - truth[:, None]) / 400)), []
    for _ in range(300):
        wins = np.triu(rng.binomial(100, chances), 1)
        rated = rate(wins + np.tril(100.0 - wins.T, -1))
        held += [low < true < high for (_, (low, high)), true in zip(rated, truth, strict=True)]
    assert np.mean(held) == pytest.approx(0.95, abs=0.02)


def test_the_interquartile_mean_cuts_a_quarter_from_each_end():
    assert interquartile_mean(np.array([100.0, 1, 2, 6, -50])) == 3
    assert interquartile_mean(np.array([[1.0, 2, 6], [0, 0, 3]])).tolist() == [3, 1]
    assert interquartile_mean(np.arange(8.0) ** 2) == (4 + 9 + 16 + 25) / 4


def test_the_bootstrap_feels_both_the_runs_and_the_episodes():
    noise, levels = np.random.default_rng(0).normal(size=400), np.linspace(-1, 1, 5)[:, None]

    def width(scores):
        return np.ptp(bootstrap_interval(scores, interquartile_mean))

    assert width(np.tile(noise, (5, 1))) == pytest.approx(2 * 1.96 * noise.std() / 20, rel=0.1)
    assert 1 < width(np.tile(levels, 400)) <= 2
    assert width(np.ones((5, 400))) == 0
