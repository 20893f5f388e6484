"""Resampling the test groups."""

import numpy as np

REPLICATES = 400


def _strata(folds: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, list[np.ndarray]]:
    """Number each row's group from zero, and list the groups that are resampled together."""
    names, fold_of_row = np.unique(folds, return_inverse=True)
    members, group_of_row = np.unique(groups, return_inverse=True)
    # A group tested in several folds is one draw, with the same weight in all of them.
    stratum = np.full(len(members), len(names))
    np.minimum.at(stratum, group_of_row, fold_of_row)
    # A group alone in its fold would always draw itself.
    stratum[np.bincount(stratum)[stratum] == 1] = -1
    return group_of_row, [np.flatnonzero(stratum == each) for each in sorted(set(stratum))]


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
