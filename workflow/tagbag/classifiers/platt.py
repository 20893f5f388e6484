"""Platt's sigmoids, with the smoothed targets of Lin, Lin and Weng (2007), for all tags at once."""

import numpy as np

from tagbag.classifiers.rows import TrainingRows
from tagbag.compiled import kernel

# Per standard deviation of the scores. On a few positives the best slope can come out negative by
# chance, and would turn the tag's ranking upside down.
MIN_SLOPE = 0.02


@kernel
def _newton_terms(
    scores: np.ndarray, targets: np.ndarray, odds_against: np.ndarray, terms: np.ndarray
) -> None:
    """Per tag: the cross-entropy's gradient (slope, offset) and Hessian (three entries)."""
    for tag in range(len(scores)):
        by_slope = by_offset = slopes = mixed = offsets = 0.0
        for i in range(scores.shape[1]):
            score, probability = scores[tag, i], 1 / (1 + odds_against[tag, i])
            error, weight = probability - targets[tag, i], probability * (1 - probability)
            by_slope += error * score
            by_offset += error
            slopes += weight * score * score
            mixed += weight * score
            offsets += weight
        terms[0, tag], terms[1, tag] = by_slope, by_offset
        terms[2, tag], terms[3, tag], terms[4, tag] = slopes + 1e-6, mixed, offsets + 1e-6


def fit_sigmoids(scores: np.ndarray, Y: np.ndarray) -> np.ndarray:
    """Return (2, tags) slopes and offsets for (rows, tags) out-of-fold scores."""
    positives = Y.sum(axis=0)
    targets = np.where(Y, (positives + 1) / (positives + 2), 1 / (len(Y) - positives + 2))
    centre, spread = scores.mean(axis=0), scores.std(axis=0)
    spread = np.where(spread > 1e-9, spread, 1)
    standard = np.ascontiguousarray(((scores - centre) / spread).T, np.float32)
    targets = np.ascontiguousarray(targets.T, np.float32)
    prior = targets.mean(axis=1, dtype=float)
    slope, offset = np.full(len(prior), 0.5), np.log(prior / (1 - prior))
    terms = np.empty((5, len(prior)))
    for _ in range(60):
        odds = standard * -slope[:, None].astype(np.float32) - offset[:, None].astype(np.float32)
        _newton_terms(standard, targets, np.exp(np.minimum(odds, 60, out=odds), out=odds), terms)
        by_slope, by_offset, slopes, mixed, offsets = terms
        turn = (mixed * by_offset - offsets * by_slope) / (slopes * offsets - mixed**2)
        turn = np.maximum(turn, MIN_SLOPE - slope)
        shift = -(by_offset + mixed * turn) / offsets
        size = np.abs(turn) + np.abs(shift)
        # Far from the optimum a full Newton step can overshoot.
        damping = np.minimum(1, (1 + 0.5 * slope) / np.maximum(size, 1e-30))
        slope, offset = slope + damping * turn, offset + damping * shift
        if size.max() < 1e-2:
            break
    return np.array([slope / spread, offset - slope * centre / spread])


def calibrate(scores: np.ndarray, data: TrainingRows) -> np.ndarray:
    """Fit each tag's sigmoid on the rows where the tag is known."""
    sigmoids = np.zeros((2, scores.shape[1]))
    for rows, tags in data.families():
        sigmoids[:, tags] = fit_sigmoids(scores[rows][:, tags], data.Y[rows][:, tags])
    return sigmoids
