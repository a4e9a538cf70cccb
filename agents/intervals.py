"""95% confidence intervals."""

import math
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

Interval = tuple[float, float]

_Z = NormalDist().inv_cdf(0.975)
_T_FOR_FEW = (12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365)


def rate_interval(successes: int, trials: int) -> Interval:
    """Wilson's interval, which stays honest at rates near 0 and 1."""
    centre = (successes + _Z**2 / 2) / (trials + _Z**2)
    reach = _Z * math.sqrt(successes * (trials - successes) / trials + _Z**2 / 4) / (trials + _Z**2)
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
    z = _Z
    terms = ((z**3 + z) / 4, (5 * z**5 + 16 * z**3 + 3 * z) / 96, (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384)
    return z + math.fsum(term / freedom ** (i + 1) for i, term in enumerate(terms))
