"""Ranks in which tied scores are treated alike."""

import numpy as np


def tie_bounds(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Count, for each entry, those in its row that are higher, and those at least as high."""
    order = np.argsort(-scores, axis=1)
    ranked = np.take_along_axis(scores, order, axis=1)
    width = scores.shape[1]
    first = np.ones(scores.shape, dtype=bool)
    first[:, 1:] = ranked[:, 1:] != ranked[:, :-1]
    last = np.roll(first, -1, axis=1)
    places = np.arange(width)
    starts = np.maximum.accumulate(np.where(first, places, 0), axis=1)
    ends = np.minimum.accumulate(np.where(last, places + 1, width)[:, ::-1], axis=1)[:, ::-1]
    higher, at_least = np.empty_like(order), np.empty_like(order)
    np.put_along_axis(higher, order, starts, axis=1)
    np.put_along_axis(at_least, order, ends, axis=1)
    return higher, at_least
