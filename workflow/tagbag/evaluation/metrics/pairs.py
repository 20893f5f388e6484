"""Scores over all the (clip, tag) pairs whose label is known."""

import numpy as np

from tagbag.evaluation.metrics.sample import Sample, ratio

CALIBRATION_BINS = 10


def pooled_auc(sample: Sample) -> np.ndarray:
    """One AUC over all pairs.

    Exact for equal weights. Other rows get the first-order (Hajek) expansion, which reweights the
    positives and the negatives one at a time; its error falls as one over the number of clips.
    """
    affinity, weights = sample.affinity, sample.weights
    yes, no = sample.truth, sample.known & ~sample.truth
    if not (yes.any() and no.any()):
        return np.full(len(weights), np.nan)

    def share_below(others: np.ndarray, scores: np.ndarray) -> np.ndarray:
        others = np.sort(others)
        below = others.searchsorted(scores, "left") + others.searchsorted(scores, "right")
        return below / (2 * len(others))

    won = np.zeros(yes.shape)
    won[yes] = share_below(affinity[no], affinity[yes])
    won[no] = 1 - share_below(affinity[yes], affinity[no])
    by_positives, by_negatives = (
        ratio(weights @ (won * side).sum(axis=1), weights @ side.sum(axis=1)) for side in (yes, no)
    )
    return by_positives + by_negatives - won[yes].mean()


def calibration_error(sample: Sample) -> np.ndarray:
    """The gap between probability and frequency in ten equal bins, weighted by their pairs."""
    clips = len(sample.truth)
    bins = np.clip((sample.affinity * CALIBRATION_BINS).astype(int), 0, CALIBRATION_BINS - 1)
    bins += CALIBRATION_BINS * np.arange(clips)[:, None]
    errors = (sample.truth - sample.affinity) * sample.known
    gaps = np.bincount(bins.ravel(), errors.ravel(), CALIBRATION_BINS * clips)
    by_bin = sample.weights @ gaps.reshape(clips, CALIBRATION_BINS)
    return ratio(np.abs(by_bin).sum(axis=1), sample.labelled.sum(axis=1))
