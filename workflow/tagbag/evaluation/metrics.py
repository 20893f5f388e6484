"""The scores of one test fold.

Conventions
-----------
- ``truth`` (bool) comes first and the estimate second; both are (clips, tags).
- ``weights`` is (replicates, clips): how many times each clip counts. A row of ones gives the plain
  score, and the other rows give its bootstrap replicates.
- A per-tag score is (replicates, tags); any other is (replicates,).
- An undefined score is NaN, and `defined_mean` leaves it out.
- Row and column order never break a tie. A tied pair counts half in an AUC, tied entries share the
  last places of a top k, and average precision takes a tie as one threshold, as scikit-learn does.
"""

from typing import NamedTuple

import numpy as np

from tagbag.evaluation.decisions import top_tags
from tagbag.ranks import tie_bounds

CALIBRATION_BINS = 10


def ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """Divide, with NaN where ``bottom`` is zero."""
    return top / np.where(bottom > 0, bottom, np.nan)


def defined_mean(scores: np.ndarray, axis: int = -1) -> np.ndarray:
    """Average the scores that are defined; NaN if none is."""
    defined = ~np.isnan(scores)
    return ratio(np.where(defined, scores, 0).sum(axis=axis), defined.sum(axis=axis))


class Ranking(NamedTuple):
    """One tag's clips, best first, reduced to the affinities at which a positive occurs.

    Each field but ``total`` is a (levels, replicates) sum of weights.
    """

    above: np.ndarray  # clips with a higher affinity
    tied: np.ndarray  # clips at this affinity
    hits: np.ndarray  # positives at this affinity
    found: np.ndarray  # positives at this affinity or higher
    total: np.ndarray  # all clips, (replicates,)


def ranking(truth: np.ndarray, affinity: np.ndarray, weights: np.ndarray) -> Ranking:
    """Rank the clips for one tag that has a positive. Here the first two arguments are (clips,)."""
    order = np.argsort(-affinity)
    keys, positive, ranked = -affinity[order], truth[order], weights.T[order]
    levels, firsts = np.unique(keys[positive], return_index=True)
    starts, ends = keys.searchsorted(levels, "left"), keys.searchsorted(levels, "right")
    # Only the sums between positives matter, which is far cheaper than a running sum over clips.
    cuts = np.unique(np.concatenate([[0, len(keys)], starts, ends]))
    before = np.zeros((len(cuts), len(weights)))
    for index in range(1, len(cuts)):
        np.add(before[index - 1], ranked[cuts[index - 1] : cuts[index]].sum(0), out=before[index])
    above = before[cuts.searchsorted(starts)]
    hits = ranked[positive].astype(float)
    if len(levels) < len(hits):
        hits = np.add.reduceat(hits, firsts)
    return Ranking(above, before[cuts.searchsorted(ends)] - above, hits, hits.cumsum(0), before[-1])


def auc(ranks: Ranking) -> np.ndarray:
    """The share of (positive, negative) pairs of clips in the right order."""
    positives = ranks.found[-1]
    outranking = ranks.above + ranks.tied / 2 - ranks.found + ranks.hits / 2
    return 1 - ratio((ranks.hits * outranking).sum(0), positives * (ranks.total - positives))


def average_precision(ranks: Ranking) -> np.ndarray:
    """The mean, over positives, of the precision among the clips ranked at least as high."""
    precision = ranks.found / np.maximum(ranks.above + ranks.tied, 1)
    return ratio((ranks.hits * precision).sum(0), ranks.found[-1])


def precision_at(ranks: Ranking, count: int) -> np.ndarray:
    """The share of positives among the best ``count`` clips, or among all if there are fewer."""
    inside = np.clip((count - ranks.above) / np.maximum(ranks.tied, 1), 0, 1)
    places = np.minimum(count, ranks.total) * (ranks.found[-1] > 0)
    return ratio((ranks.hits * inside).sum(0), places)


def retrieval(
    truth: np.ndarray, affinity: np.ndarray, weights: np.ndarray
) -> dict[str, np.ndarray]:
    """Per tag: ``rauc``, ``map`` and ``p_at_10``, from one ranking of the clips."""
    # Whole-number weights are exact in float32, and a clip's weights are gathered as one row.
    weights = np.asfortranarray(weights, dtype=np.float32)
    scores = np.full((3, len(weights), truth.shape[1]), np.nan)
    for tag in np.flatnonzero(truth.any(axis=0)):
        ranks = ranking(truth[:, tag], affinity[:, tag], weights)
        scores[:, :, tag] = auc(ranks), average_precision(ranks), precision_at(ranks, 10)
    return dict(zip(("rauc", "map", "p_at_10"), scores, strict=True))


def _over_clips(scores: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return ratio(weights @ np.nan_to_num(scores), weights @ ~np.isnan(scores))


def _rising_ranks(scores: np.ndarray) -> np.ndarray:
    """Ranks within each row, from 1 for the lowest; ties get their mean rank."""
    higher, at_least = tie_bounds(scores)
    return scores.shape[1] - (higher + at_least - 1) / 2


def clip_auc(truth: np.ndarray, affinity: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The mean, over clips, of the AUC of the clip's ranking of the tags."""
    positives = truth.sum(axis=1)
    pairs = (_rising_ranks(affinity) * truth).sum(axis=1) - positives * (positives + 1) / 2
    return _over_clips(ratio(pairs, positives * (truth.shape[1] - positives)), weights)


def clip_precision_at(
    truth: np.ndarray, affinity: np.ndarray, weights: np.ndarray, count: int
) -> np.ndarray:
    """The mean, over clips that have a tag, of the precision of the clip's best ``count`` tags."""
    hits, places = (top_tags(affinity, count) * truth).sum(axis=1), min(count, truth.shape[1])
    return _over_clips(ratio(hits, np.where(truth.any(axis=1), places, 0)), weights)


def pooled_auc(truth: np.ndarray, affinity: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """One AUC over all (clip, tag) pairs.

    Exact for equal weights. Other rows get the first-order (Hajek) expansion, which reweights the
    positives and the negatives one at a time; its error falls as one over the number of clips.
    """
    positives, negatives = np.sort(affinity[truth]), np.sort(affinity[~truth])
    if not (len(positives) and len(negatives)):
        return np.full(len(weights), np.nan)

    def share_below(others: np.ndarray, scores: np.ndarray) -> np.ndarray:
        below = others.searchsorted(scores, "left") + others.searchsorted(scores, "right")
        return below / (2 * len(others))

    won = np.empty(truth.shape)
    won[truth] = share_below(negatives, affinity[truth])
    won[~truth] = 1 - share_below(positives, affinity[~truth])
    by_positives, by_negatives = (
        ratio(weights @ (won * side).sum(axis=1), weights @ side.sum(axis=1))
        for side in (truth, ~truth)
    )
    return by_positives + by_negatives - won[truth].mean()


def calibration_error(truth: np.ndarray, affinity: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The gap between probability and frequency in ten equal bins, weighted by their pairs."""
    bins = np.clip((affinity * CALIBRATION_BINS).astype(int), 0, CALIBRATION_BINS - 1)
    bins += CALIBRATION_BINS * np.arange(len(truth))[:, None]
    gaps = np.bincount(bins.ravel(), (truth - affinity).ravel(), CALIBRATION_BINS * len(truth))
    by_bin = weights @ gaps.reshape(len(truth), CALIBRATION_BINS)
    return ratio(np.abs(by_bin).sum(axis=1), weights.sum(axis=1) * truth.shape[1])


def tag_accuracy(truth: np.ndarray, chosen: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Per tag, the share of clips decided rightly."""
    return ratio(weights @ (truth == chosen), weights.sum(axis=1, keepdims=True))


def tag_precision(
    truth: np.ndarray,
    chosen: np.ndarray,
    weights: np.ndarray,
    unpredicted: float | np.ndarray = np.nan,
) -> np.ndarray:
    """Per tag that has a positive, the share of its chosen clips that are positive.

    A tag that no clip gets scores ``unpredicted``, on which the published protocols differ.
    """
    predicted = weights @ chosen
    precision = np.where(predicted > 0, ratio(weights @ (truth * chosen), predicted), unpredicted)
    return np.where(weights @ truth > 0, precision, np.nan)


def tag_recall(truth: np.ndarray, chosen: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Per tag, the share of its positive clips that were chosen."""
    return ratio(weights @ (truth * chosen), weights @ truth)


def f_score(precision: np.ndarray, recall: np.ndarray) -> np.ndarray:
    """The harmonic mean; zero wherever recall is zero."""
    return np.where(recall == 0, 0, ratio(2 * precision * recall, precision + recall))
