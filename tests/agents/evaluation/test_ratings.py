import math

import numpy as np
import pytest

from questgym.agents.evaluation.ratings import MEAN_RATING, rate


def test_three_wins_in_four_is_191_points():
    (first, _), (second, _) = rate(np.array([[0, 7500.0], [2500, 0]]))
    assert (first - second, first + second) == pytest.approx((400 * math.log10(3), 2 * MEAN_RATING), abs=0.1)


def test_clean_sweeps_have_finite_ratings_in_the_right_order():
    rated = rate(1000 * np.triu(np.ones((12, 12)), 1))
    assert np.all(np.diff([rating for rating, _ in rated]) < 0)
    assert all(math.isfinite(low) and low < rating < high for rating, (low, high) in rated)


@pytest.mark.parametrize("matches", [10, 100])
def test_the_intervals_of_ratings_hold_the_truth_nineteen_times_in_twenty(matches):
    rng, truth = np.random.default_rng(0), MEAN_RATING + np.array([-150, -20, 50, 120])
    chances, held = 1 / (1 + 10 ** ((truth[None] - truth[:, None]) / 400)), []
    for _ in range(300):
        wins = np.triu(rng.binomial(matches, chances), 1)
        rated = rate(wins + np.tril(float(matches) - wins.T, -1))
        held += [low < true < high for (_, (low, high)), true in zip(rated, truth, strict=True)]
    assert 0.935 < np.mean(held) < 0.98
