import numpy as np
import pytest

from questgym.agents.evaluation.plots import pooled
from questgym.agents.loading.runs import CurvePoint


def curve_of(updates):
    rng = np.random.default_rng(0)
    return [
        CurvePoint(100 * (i + 1), i, episodes, *(rng.random(3) if episodes else [None] * 3))
        for i, episodes in enumerate(rng.integers(3, size=updates))
    ]


def total(curve, field):
    return sum(point.episodes * getattr(point, field) for point in curve if point.episodes)


def test_a_short_curve_is_drawn_as_it_is():
    assert pooled(curve_of(100)) == curve_of(100)


@pytest.mark.parametrize("updates", [121, 1000, 3663])
def test_a_long_curve_is_pooled_with_each_episode_counted_once(updates):
    curve = curve_of(updates)
    points = pooled(curve)
    assert 50 < len(points) <= 120
    assert all(np.diff([point.steps for point in points]) > 0)
    assert sum(point.episodes for point in points) == sum(point.episodes for point in curve)
    for field in ("win_rate", "mean_return"):
        assert total(points, field) == pytest.approx(total(curve, field))
