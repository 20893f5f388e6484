"""Folds that keep groups whole and spread each tag evenly."""

from collections.abc import Sequence

import numpy as np

from tagbag.draws import choose

INNER_FOLDS = 3


def merge_groups(groups: Sequence[str], contents: Sequence[str]) -> np.ndarray:
    """Number the groups. Clips are one group if they share a non-empty group or their content."""
    parent = list(range(len(groups)))

    def root(clip: int) -> int:
        while parent[clip] != clip:
            parent[clip] = parent[parent[clip]]
            clip = parent[clip]
        return clip

    for labels in (groups, contents):
        first: dict[str, int] = {}
        for clip, label in enumerate(labels):
            if label:
                parent[root(clip)] = root(first.setdefault(label, clip))
    return _by_appearance(np.array([root(clip) for clip in range(len(groups))]))


def _by_appearance(groups: np.ndarray) -> np.ndarray:
    _, first, inverse = np.unique(groups, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[inverse]


def assign_folds(Y: np.ndarray, groups: np.ndarray, count: int, seed: int) -> np.ndarray:
    """Return each clip's fold.

    Groups go, heaviest first, to the fold that so far has the least of their tags, each tag counted
    as a share of its positives. The result depends on the rows' order, not on the groups' numbers.
    """
    groups = _by_appearance(groups)
    shares = np.zeros((groups.max() + 1, Y.shape[1] + 1))
    np.add.at(shares, groups, np.column_stack([Y, np.ones(len(Y))]))
    shares /= np.maximum(shares.sum(axis=0), 1)
    shares[:, -1] *= np.sqrt(shares.shape[1])  # even sizes count as much as all tags together
    order = choose((seed, "folds"), [0], len(shares), len(shares))[0]
    # Sorting by whole octaves of weight leaves the seed room to change the order.
    order = order[np.argsort(-np.floor(np.log2(shares[order].max(axis=1))), kind="stable")]
    loads, folds = np.zeros((count, shares.shape[1])), np.empty(len(shares), int)
    for group in order:
        folds[group] = np.argmin(loads @ shares[group])
        loads[folds[group]] += shares[group]
    return folds[groups]
