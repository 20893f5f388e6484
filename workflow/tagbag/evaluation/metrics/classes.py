"""Scores of data with one tag a clip. Each clip gets its best tag; one with no tag is left out."""

import numpy as np

from tagbag.evaluation.decisions import top_tags
from tagbag.evaluation.metrics.sample import Sample, ratio


def confusion(truth: np.ndarray, affinity: np.ndarray) -> np.ndarray:
    """Count the clips by (true tag, best tag). Tags tied for the best share the clip."""
    return truth.T @ top_tags(affinity, 1)


def accuracy(sample: Sample) -> np.ndarray:
    right = (top_tags(sample.affinity, 1) * sample.truth).sum(axis=1)
    return sample.mean_over_clips(ratio(right, sample.truth.sum(axis=1)))


def f1(sample: Sample) -> np.ndarray:
    """Per tag, the harmonic mean of precision and recall."""
    chosen = top_tags(sample.affinity, 1) * sample.truth.any(axis=1, keepdims=True)
    hits = sample.weights @ (chosen * sample.truth)
    return 2 * hits / (sample.weights @ chosen + sample.positives)
