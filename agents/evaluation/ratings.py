"""Ratings on Elo's scale, from the results of a round robin."""

import math

import numpy as np
from numpy.typing import NDArray

from .intervals import Interval, Z

MEAN_RATING = 1000
_POINTS_PER_LOGIT = 400 / math.log(10)


def rate(points: NDArray[np.float64]) -> list[tuple[float, Interval]]:
    """Each agent's rating with its 95% interval. `points[i, j]` is i's wins over j, with a half for each draw.

    This is the Bradley-Terry fit. Each pair is given one more draw, so that a clean sweep has a finite rating. The
    interval comes from the curvature of the likelihood, and is for the distance from the field's mean.
    """
    points = points + (1 - np.eye(len(points))) / 2
    games, strengths = points + points.T, np.zeros(len(points))
    for _ in range(200):  # Newton's method, in steps short enough never to overshoot.
        chances = 1 / (1 + np.exp(strengths[None, :] - strengths[:, None]))
        weights = games * chances * chances.T
        covariance = np.linalg.pinv(np.diag(weights.sum(axis=1)) - weights, rcond=1e-10, hermitian=True)
        step = covariance @ (points - games * chances).sum(axis=1)
        strengths += step / max(float(np.abs(step).max()), 1)
        if np.abs(step).max() < 1e-9:
            break
    ratings = MEAN_RATING + _POINTS_PER_LOGIT * (strengths - strengths.mean())
    reaches = Z * _POINTS_PER_LOGIT * np.sqrt(np.diag(covariance))
    return [
        (each, (each - reach, each + reach)) for each, reach in zip(ratings.tolist(), reaches.tolist(), strict=True)
    ]
