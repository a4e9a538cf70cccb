"""95% confidence intervals. The tests check the coverage of each by simulation, on few episodes too."""

import math
from statistics import NormalDist
from typing import Any

import numpy as np

from ..network import FloatArray

Interval = tuple[float, float]

Z = NormalDist().inv_cdf(0.975)
_T_FOR_FEW = (12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365)


def rate_interval(rate: float, count: float) -> Interval:
    """Agresti and Coull's, which adds about two wins and two losses."""
    centre = (rate * count + Z**2 / 2) / (count + Z**2)
    reach = Z * math.sqrt(centre * (1 - centre) / (count + Z**2))
    return max(centre - reach, 0.0), min(centre + reach, 1.0)


def mean_interval(values: FloatArray, count: float, span: float = 1.0, added: float = 2.0) -> Interval:
    """Student's, for values that are worth `count` independent ones. One value bounds nothing.

    A few episodes often miss a rare, large loss. So, as for a rate, some are `added` at each end of what is possible,
    which is taken to be from `-span` to `span`, or as far as any value lies.
    """
    if count < 2:
        return -math.inf, math.inf
    ends, mean = np.array([min(values.min(), -span), max(values.max(), span)]), float(values.mean())
    total = count + 2 * added
    centre = (count * mean + added * ends.sum()) / total
    squares = count * np.mean((values - centre) ** 2) + added * np.sum((ends - centre) ** 2)
    reach = student(total - 1) * math.sqrt(squares / total**2)
    return float(min(centre - reach, mean)), float(max(centre + reach, mean))


def reach_over_runs(means: FloatArray, trimmed: bool) -> float:
    """How far the mean of a few runs may lie from that of all, by Student; or the interquartile mean, by Yuen."""
    cut, ordered = len(means) // 4 if trimmed else 0, np.sort(means)
    if (kept := len(means) - 2 * cut) < 2:
        return 0.0
    squares = len(means) * np.clip(ordered, ordered[cut], ordered[-1 - cut]).var()
    return student(kept - 1) * math.sqrt(squares / (kept * (kept - 1)))


def widened(interval: Interval, mean: float, centre: float, *reaches: float) -> Interval:
    """An interval round `mean`, moved to `centre`, with further independent errors."""
    return centre - math.hypot(mean - interval[0], *reaches), centre + math.hypot(interval[1] - mean, *reaches)


def student(freedom: float) -> float:
    """The 97.5th percentile of Student's t, by Fisher's series once that is good to three figures."""
    if freedom <= len(_T_FOR_FEW):
        return float(np.interp(-1 / freedom, -1 / np.arange(1, len(_T_FOR_FEW) + 1), _T_FOR_FEW))
    z = Z
    terms = ((z**3 + z) / 4, (5 * z**5 + 16 * z**3 + 3 * z) / 96, (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384)
    return z + math.fsum(term / freedom ** (i + 1) for i, term in enumerate(terms))


def interquartile_mean(values: FloatArray) -> Any:
    """Along the last axis, with a quarter (rounded down) cut from each end, as in SciPy's `trim_mean` and rliable."""
    cut = values.shape[-1] // 4
    return np.sort(values)[..., cut : values.shape[-1] - cut].mean(axis=-1)
