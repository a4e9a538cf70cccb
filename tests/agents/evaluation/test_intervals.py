"""Each 95% interval holds the truth nineteen times in twenty: on ten episodes, on ties, and on three runs."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from helpers import CHAMPION, CLASSIC, DEADLY
from questgym.agents import compare, evaluate
from questgym.agents.evaluation.intervals import interquartile_mean, rate_interval, student
from questgym.agents.evaluation.results import Difference, over_runs

ALL, TRIALS, ENOUGH = 10_000, 600, 0.93
"""`ENOUGH` is 95% less two standard errors of so many trials."""


@cache
def population(agent, env_id):
    return evaluate(agent, env_id, ALL)


def sample(result, rows):
    arrays = ("seeds", "returns", "lengths", "outcomes", "fingerprints")
    return replace(result, **{name: getattr(result, name)[rows] for name in arrays})


def coverage(samples, truth, figure):
    return np.mean(
        [low <= getattr(truth, figure) <= high for low, high in (getattr(it, f"{figure}_ci") for it in samples)]
    )


def draws(episodes):
    return np.random.default_rng(0).integers(ALL, size=(TRIALS, episodes))


@pytest.mark.parametrize("episodes", [10, 40, 1000])
@pytest.mark.parametrize(
    ("agent", "env_id"), [("random", CHAMPION), ("pretrained", CHAMPION), ("random", CLASSIC), ("scripted", DEADLY)]
)
def test_of_one_agent(agent, env_id, episodes):
    whole = population(agent, env_id)
    samples = [sample(whole, rows) for rows in draws(episodes)]
    assert min(coverage(samples, whole, figure) for figure in ("win_rate", "mean_return")) >= ENOUGH


@pytest.mark.parametrize("episodes", [10, 40, 1000])
@pytest.mark.parametrize(("first", "env_id"), [("scripted", CHAMPION), ("random", CHAMPION), ("scripted", DEADLY)])
def test_of_a_difference(first, env_id, episodes):
    pair = population(first, env_id), population("pretrained", env_id)
    samples = [Difference.between(*(sample(each, rows) for each in pair)) for rows in draws(episodes)]
    assert min(coverage(samples, Difference.between(*pair), figure) for figure in ("win_rate", "mean_return")) >= ENOUGH
    assert all(each.win_rate_ci[0] < each.win_rate < each.win_rate_ci[1] for each in samples)


@pytest.mark.parametrize("runs", [3, 5, 10])
def test_of_runs_that_vary(runs):
    whole, rng = population("scripted", CHAMPION), np.random.default_rng(0)

    def folder(rows):
        one = sample(whole, rows)
        return over_runs("runs", [replace(one, returns=one.returns + rng.normal(0, 0.2)) for _ in range(runs)])

    samples = [folder(rows) for rows in draws(100)]
    differences = [Difference.between(each.runs[0], each) for each in samples]
    assert coverage(samples, whole, "mean_return") >= ENOUGH
    assert np.mean([low <= whole.mean_return <= high for low, high in (it.iqm_return_ci for it in samples)]) >= ENOUGH
    assert all(np.ptp(each.mean_return_ci) > 0.05 for each in differences)


def test_on_many_episodes_they_are_no_wider_than_the_textbooks():
    whole = population("scripted", CHAMPION)
    assert np.ptp(whole.mean_return_ci) == pytest.approx(2 * 1.96 * whole.returns.std() / ALL**0.5, rel=0.01)
    assert rate_interval(81 / 263, 263) == pytest.approx((0.2552, 0.3663), abs=1e-4)


def test_students_percentile_is_that_of_the_tables():
    assert [student(n) for n in (2, 8, 10, 30, 120)] == pytest.approx([4.303, 2.306, 2.228, 2.042, 1.980], abs=1e-3)


def test_the_interquartile_mean_cuts_a_quarter_from_each_end():
    assert interquartile_mean(np.array([100.0, 1, 2, 6, -50])) == 3
    assert interquartile_mean(np.array([[1.0, 2, 6], [0, 0, 3]])).tolist() == [3, 1]
    assert interquartile_mean(np.arange(8.0) ** 2) == (4 + 9 + 16 + 25) / 4


def test_one_match_that_is_played_again_and_again_counts_once():
    def waits(obs, mask):
        return 0

    table = compare([waits, "random"], "arena", 20, opponent="idle", max_episode_steps=30)
    repeated, varied = table.results.values()
    assert (repeated.independent_episodes, varied.independent_episodes) == (1, 20)
    assert (repeated.win_rate_ci, repeated.mean_return_ci) == (pytest.approx(rate_interval(0, 1)), (-np.inf, np.inf))
    assert "the 20 episodes of waits repeat, and count as 1" in str(table)
