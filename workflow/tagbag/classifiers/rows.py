"""What every classifier is given, and the cross-validation inside a training set."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from tagbag.ranks import tie_bounds

State = dict[str, Any]  # what a classifier learned: arrays, unless it is not `storable`


@dataclass(frozen=True)
class TrainingRows:
    """Finite features. A clip's copies and segments have its group and its inner fold."""

    X: np.ndarray  # (rows, dims) float32
    Y: np.ndarray  # (rows, tags) bool, and False where unknown
    known: np.ndarray  # (rows, tags) bool
    groups: np.ndarray  # (rows,)
    inner: np.ndarray  # (rows,)
    parts: np.ndarray  # (dims,) which part of the recipe each column comes from
    seed: int = 0
    solver: str = "fast"

    @cached_property
    def _families(self) -> list[list[int]]:
        by_pattern: dict[bytes, list[int]] = {}
        for tag, known in enumerate(self.known.T):
            by_pattern.setdefault(known.tobytes(), []).append(tag)
        return list(by_pattern.values())

    def families(self, among: np.ndarray | None = None) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield each set of tags that are known on the same rows, and so can be solved together.

        Each is a mask of those rows ``among`` the given ones, and the tags' positions.
        """
        for tags in self._families:
            rows = self.known[:, tags[0]] & (True if among is None else among)
            if rows.any():
                yield rows, np.array(tags)

    def inner_splits(self) -> Iterator[np.ndarray]:
        """Yield the mask of each inner fold's held-out rows, unless there is only one fold."""
        return (held for fold in np.unique(self.inner) if not (held := self.inner == fold).all())

    def inner_auc(self, scores: np.ndarray) -> np.ndarray:
        """Return each tag's AUC of out-of-fold scores, averaged over inner folds that define it."""
        total, defined = np.zeros((2, self.Y.shape[1]))
        for held in self.inner_splits():
            total += np.nan_to_num(auc := tag_auc(self.Y[held], scores[held], self.known[held]))
            defined += np.isfinite(auc)
        return np.where(defined > 0, total / np.maximum(defined, 1), np.nan)


def tag_auc(Y: np.ndarray, scores: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Return each tag's AUC on its known rows, by the rank sum; NaN without both classes."""
    higher, at_least = tie_bounds(np.ascontiguousarray(np.where(known, scores, -np.inf).T))
    positives = Y.sum(axis=0)
    outranked = ((higher + at_least) / 2 * Y.T).sum(axis=1) - positives**2 / 2
    pairs = positives * (known.sum(axis=0) - positives)
    return 1 - outranked / np.where(pairs > 0, pairs, np.nan)


def best(aucs: np.ndarray) -> np.ndarray:
    """Return the best candidate along the first axis, or the middle one where none is defined."""
    return np.where(np.isnan(aucs).all(axis=0), len(aucs) // 2, np.nan_to_num(aucs).argmax(axis=0))


def best_overall(aucs: np.ndarray) -> int:
    """Return the best of (candidates, tags) by the mean over the tags that have an AUC."""
    defined = np.isfinite(aucs[0])
    return int(aucs[:, defined].mean(axis=1).argmax()) if defined.any() else len(aucs) // 2


def sigmoid(scores: np.ndarray, sigmoids: np.ndarray) -> np.ndarray:
    """Apply (2, tags) slopes and offsets."""
    return 1 / (1 + np.exp(np.minimum(-(scores * sigmoids[0] + sigmoids[1]), 700)))
