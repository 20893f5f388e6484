"""Scores of each clip's ranking of the tags."""

import numpy as np

from tagbag.evaluation.decisions import top_tags
from tagbag.evaluation.metrics.sample import Sample, ratio
from tagbag.ranks import tie_bounds


def clip_auc(sample: Sample) -> np.ndarray:
    """The mean, over clips, of the AUC of the clip's ranking of its known tags."""
    higher, at_least = tie_bounds(np.where(sample.known, sample.affinity, -np.inf))
    positives = sample.truth.sum(axis=1)
    wrong_pairs = ((higher + at_least) * sample.truth).sum(axis=1) / 2 - positives**2 / 2
    pairs = positives * (sample.known.sum(axis=1) - positives)
    return sample.mean_over_clips(1 - ratio(wrong_pairs, pairs))


def clip_precision(count: int, sample: Sample) -> np.ndarray:
    """The mean, over clips that have a tag, of the precision of the clip's best ``count`` tags."""
    chosen = top_tags(sample.affinity, count)
    judged = (chosen * sample.known).sum(axis=1) * sample.truth.any(axis=1)
    return sample.mean_over_clips(ratio((chosen * sample.truth).sum(axis=1), judged))
