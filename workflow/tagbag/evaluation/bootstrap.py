"""Resampling test groups, and turning a score's replicates into an interval."""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

REPLICATES = 400
LEVEL = 0.95


class Interval(NamedTuple):
    estimate: float
    low: float
    high: float


def _strata(folds: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, list[np.ndarray]]:
    """Number each row's group from zero, and list the groups that are resampled together."""
    names, fold_of_row = np.unique(folds, return_inverse=True)
    members, group_of_row = np.unique(groups, return_inverse=True)
    # A group tested in several folds is one draw, with the same weight in all of them.
    stratum = np.full(len(members), len(names))
    np.minimum.at(stratum, group_of_row, fold_of_row)
    # A group alone in its fold would always draw itself.
    stratum[np.bincount(stratum)[stratum] == 1] = -1
    return group_of_row, [np.flatnonzero(stratum == each) for each in np.unique(stratum)]


def resample(folds: np.ndarray, groups: np.ndarray, replicates: int = REPLICATES) -> np.ndarray:
    """Return (1 + replicates, rows) counts: a row of ones, then half-samples of each fold's groups.

    They depend on nothing but the arguments, so all systems on one data set get the same ones.
    A random half counts twice and the rest not at all. For a mean that has the right variance, as
    drawing with replacement has, but it does not understate that of a tag with few positives.
    """
    group_of_row, strata = _strata(folds, groups)
    # NumPy promises that this generator's stream never changes, so old and new cells stay paired.
    random = np.random.RandomState(0)
    counts = np.ones((1 + replicates, group_of_row.max() + 1))
    for members in strata:
        if len(members) > 1:
            shuffled = random.random_sample((replicates, len(members))).argsort(axis=1)
            counts[1:, members] = 2 * (shuffled < len(members) // 2)
    return counts[:, group_of_row]


def degrees_of_freedom(folds: np.ndarray, groups: np.ndarray) -> int:
    """The number of groups, less one for each set that is resampled together."""
    return sum(len(members) - 1 for members in _strata(folds, groups)[1])


def student_quantile(probability: float, degrees: int) -> float:
    """Student's t quantile: exact to two degrees of freedom, then by Cornish and Fisher."""
    if degrees == 1:
        return math.tan(math.pi * (probability - 0.5))
    if degrees == 2:
        return (2 * probability - 1) / math.sqrt(2 * probability * (1 - probability))
    z = NormalDist().inv_cdf(probability)
    terms = (
        z,
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    )
    return sum(term / degrees**power for power, term in enumerate(terms))


def interval(replicates: np.ndarray, degrees: int, level: float = LEVEL) -> Interval:
    """The estimate, ``replicates[0]``, plus and minus t deviations of the other replicates.

    For a paired interval, pass the difference of two cells' replicates.
    """
    estimate, others = float(replicates[0]), replicates[1:]
    others = others[~np.isnan(others)]
    if degrees < 1 or len(others) < 2:
        return Interval(estimate, math.nan, math.nan)
    margin = student_quantile((1 + level) / 2, degrees) * float(others.std(ddof=1))
    return Interval(estimate, estimate - margin, estimate + margin)
