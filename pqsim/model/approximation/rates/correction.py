"""What mean value analysis misses, learnt from the mixes that were probed: Gaussian process regression.

A residual is the logarithm of a member's measured time over its predicted time. Residuals are taken to be alike in
mixes that load the devices alike, and the more so for the same load. The regression also says how unsure it still is,
which chooses the next mix to probe and sets the interval.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pqsim.model.approximation.constants import PRIOR_ERROR
from pqsim.model.workload.times import Column

Matrix = NDArray[np.float64]


class Points(NamedTuple):
    """Members of mixes."""

    features: Matrix  # on scales where 1 is a different situation
    exposure: Column  # from 0, if nothing could disturb it, to 1
    family: NDArray[np.int64]  # the same for loads of the same name
    member: NDArray[np.int64]  # the same only for one load in one mix

    def rows(self, numbers: Sequence[int]) -> "Points":
        return Points(*(column[list(numbers)] for column in self))  # type: ignore[arg-type]


def joined(parts: Sequence[Points]) -> Points:
    return Points(*map(np.concatenate, zip(*parts, strict=True)))


def distances(a: Points, b: Points) -> Matrix:
    """Squared."""
    return np.asarray(
        np.maximum(
            0, (a.features**2).sum(axis=1)[:, None] + (b.features**2).sum(axis=1) - 2 * a.features @ b.features.T
        )
    )


def _correlation(a: Points, b: Points) -> Matrix:
    """Most of a residual is its load's, some is common to all, and a little is peculiar to the one mix."""
    near = np.exp(-distances(a, b) / 2) * (0.3 + 0.6 * (a.family[:, None] == b.family))
    return np.asarray(a.exposure[:, None] * b.exposure * (near + 0.1 * (a.member[:, None] == b.member)))


class Correction:
    def __init__(self, points: Points, residuals: Column, errors: Column) -> None:
        self._points = points
        correlation = _correlation(points, points)
        noise = np.diag(errors**2 + 1e-6)
        # The most likely scale, by fixed-point iteration, with the prior counted as one observation.
        self._variance = PRIOR_ERROR**2
        for _ in range(4):
            self._inverse = np.linalg.inv(self._variance * correlation + noise)
            self._weights = self._inverse @ residuals
            explained = self._variance**2 * self._weights @ correlation @ self._weights
            freedom = self._variance * np.sum(self._inverse * correlation)
            last_variance = self._variance
            self._variance = (explained + PRIOR_ERROR**2) / (freedom + 1)
        self._variance = last_variance

    def residuals(self, points: Points) -> Column:
        return self._variance * _correlation(points, self._points) @ self._weights

    def covariance(self, points: Points) -> Matrix:
        """Of the errors that are left."""
        known = self._variance * _correlation(points, self._points)
        return self._variance * _correlation(points, points) - known @ self._inverse @ known.T
