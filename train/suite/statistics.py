"""Statistics of scores by run and task, as in rliable (arXiv 2108.13264)."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ...agents.evaluation.intervals import Interval, Z, interquartile_mean, student
from ...agents.network import FloatArray

RESAMPLES = 2000


def iqm(scores: FloatArray) -> Any:
    return interquartile_mean(scores.ravel())


def mean_interval(ours: FloatArray, theirs: FloatArray | None = None) -> Interval:
    """Welch's, for the mean over tasks, or its lead over another's. Each task has its own spread."""
    cards = [ours] if theirs is None else [ours, -theirs]
    if min(map(len, cards)) < 2:
        return -math.inf, math.inf
    variances = np.concatenate([each.var(axis=0, ddof=1) / len(each) / each.shape[1] ** 2 for each in cards])
    freedoms = np.concatenate([np.full(each.shape[1], len(each) - 1) for each in cards])
    centre, total = float(sum(each.mean() for each in cards)), float(variances.sum())
    reach = student(total**2 / np.sum(variances**2 / freedoms)) * math.sqrt(total) if total > 1e-20 else 0.0
    return centre - reach, centre + reach


def profile(scores: FloatArray, thresholds: FloatArray) -> Any:
    """The share of all runs that score above each threshold."""
    return (scores.ravel() > thresholds[:, None]).mean(axis=1)


def probability_of_improvement(ours: FloatArray, theirs: FloatArray) -> Any:
    """That a run of ours beats one of theirs on a task drawn at random. A tie counts half."""
    return (1 + np.sign(ours[:, None] - theirs[None]).mean()) / 2


def percentiles(statistic: Callable[[FloatArray], Any], scores: FloatArray) -> Interval:
    """The middle 95% of the stratified bootstrap, which resamples each task's runs on their own."""
    runs = np.random.default_rng(0).integers(len(scores), size=(RESAMPLES, *scores.shape))
    low, high = np.percentile(list(map(statistic, np.take_along_axis(scores[None], runs, 1))), [2.5, 97.5])
    return float(low), float(high)


def interval(statistic: Callable[[FloatArray], Any], scores: FloatArray) -> Interval:
    """A few runs understate their own spread, so the `percentiles` are widened as Student's interval would be.

    Of the tasks, about half bear on an interquartile mean.
    """
    runs, tasks = scores.shape
    if runs < 2:
        return -math.inf, math.inf
    centre, (low, high) = float(statistic(scores)), percentiles(statistic, scores)
    factor = math.sqrt(runs / (runs - 1)) * student((runs - 1) * max(tasks // 2, 1)) / Z
    return centre - factor * max(centre - low, 0), centre + factor * max(high - centre, 0)
