"""95% confidence intervals."""

import math
from collections.abc import Callable
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import NDArray

Interval = tuple[float, float]

Z = NormalDist().inv_cdf(0.975)
_DRAWS = range(2000)
_T_FOR_FEW = (12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365)


def rate_interval(successes: int, trials: int) -> Interval:
    """Wilson's interval, which stays honest at rates near 0 and 1."""
    centre = (successes + Z**2 / 2) / (trials + Z**2)
    reach = Z * math.sqrt(successes * (trials - successes) / trials + Z**2 / 4) / (trials + Z**2)
    return centre - reach if successes else 0.0, centre + reach if successes < trials else 1.0


def mean_interval(values: NDArray[np.floating]) -> Interval:
    """Student's interval. One value bounds nothing."""
    if len(values) < 2:
        return -math.inf, math.inf
    mean, reach = float(values.mean()), _t(len(values) - 1) * float(values.std(ddof=1)) / math.sqrt(len(values))
    return mean - reach, mean + reach


def _t(freedom: int) -> float:
    """The 97.5th percentile of Student's t, by Fisher's series once that is good to three figures."""
    if freedom <= len(_T_FOR_FEW):
        return _T_FOR_FEW[freedom - 1]
    z = Z
    terms = ((z**3 + z) / 4, (5 * z**5 + 16 * z**3 + 3 * z) / 96, (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384)
    return z + math.fsum(term / freedom ** (i + 1) for i, term in enumerate(terms))


def interquartile_mean(values: NDArray[np.floating]) -> Any:
    """Along the last axis, with a quarter (rounded down) cut from each end, as in SciPy's `trim_mean` and rliable."""
    cut = values.shape[-1] // 4
    return np.sort(values)[..., cut : values.shape[-1] - cut].mean(axis=-1)


def bootstrap_interval(
    scores: NDArray[np.floating], statistic: Callable[[Any], Any], less: NDArray[np.floating] | None = None
) -> Interval:
    """For a statistic of the runs' means, given a row of scores for each run and a column for each episode.

    Both are resampled, since both vary. All runs played the same episodes, so they share each draw of those.
    With `less`, it is for the difference from the same statistic of those scores.
    """
    rng, sides = np.random.default_rng(0), [scores] if less is None else [scores, less]
    together, episodes = np.concatenate(sides), scores.shape[1]
    counts = (np.bincount(rng.integers(episodes, size=episodes), minlength=episodes) for _ in _DRAWS)
    means = np.split(np.array([together @ each for each in counts]) / episodes, [len(scores)], axis=1)[: len(sides)]
    ours, *theirs = (
        statistic(np.take_along_axis(each, rng.integers(each.shape[1], size=each.shape), axis=1)) for each in means
    )
    low, high = np.quantile(ours - sum(theirs), [0.025, 0.975])
    return float(low), float(high)
