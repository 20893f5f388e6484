"""Choosing the songs to label next: those that best stand for what the labelled ones do not."""

from collections.abc import Sequence

import numpy as np

SAMPLE = 3000  # songs of each kind that are compared, all with all


def choose(parts: Sequence[np.ndarray], labelled: np.ndarray, count: int) -> np.ndarray:
    """Return the rows of up to ``count`` unlabelled songs, the most useful first.

    Each is the one that most lowers the sum, over unlabelled songs, of the squared distance to the
    nearest song that is labelled or chosen. So a typical song of an unlabelled style comes before
    an oddity.

    Parameters
    ----------
    parts : sequence of (songs, dims) arrays
        Pooled features. The rows are in order of their hashes, so the first are a random sample.
    labelled : (songs,) bool
    """
    pool = np.flatnonzero(~labelled)[: max(SAMPLE, count)]
    if not len(pool):
        return pool
    rows = np.concatenate([pool, np.flatnonzero(labelled)[:SAMPLE]])
    points = np.hstack([_scaled(part[rows]) for part in parts])
    lengths = np.vecdot(points, points)
    squared = lengths[: len(pool), None] + lengths - 2 * points[: len(pool)] @ points.T
    among, to_labelled = np.hsplit(squared, [len(pool)])
    nearest = to_labelled.min(axis=1, initial=squared.max())

    def gains(songs: np.ndarray) -> np.ndarray:
        return np.maximum(nearest[songs, None] - among[songs], 0).sum(axis=0, dtype=float)

    chosen, gain = [], gains(np.arange(len(pool)))
    for _ in range(min(count, len(pool))):
        chosen.append(best := gain.argmax())
        nearer = np.flatnonzero(among[:, best] < nearest)
        gain -= gains(nearer)
        nearest[nearer] = among[nearer, best]
        gain += gains(nearer)
        gain[best] = -np.inf
    return pool[chosen]


def _scaled(X: np.ndarray) -> np.ndarray:
    """Return z-scores with their heavy tails drawn in, and a total variance of one."""
    X = np.ma.masked_invalid(X)
    scores = np.arcsinh(((X - X.mean(axis=0)) / X.std(axis=0)).filled(0), dtype=np.float32)
    return scores / np.float32(max(scores.var(axis=0).sum(), 1e-30) ** 0.5)
