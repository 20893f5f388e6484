"""Scores of each tag's ranking of the clips."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from tagbag.evaluation.metrics.sample import Sample
from tagbag.ranks import tie_bounds

DEPTH = 10
_BLOCK_TAGS = 64


class Ranking(NamedTuple):
    """Sums of weights, (positives, replicates), for each tag's positives in turn, best first."""

    own: np.ndarray
    above: np.ndarray  # of the clips with a higher affinity
    at_least: np.ndarray  # of the clips with this affinity or a higher one
    found: np.ndarray  # of the positives among those


def _sums_of_best(
    order: np.ndarray, weights: np.ndarray, tags: np.ndarray, depths: np.ndarray
) -> np.ndarray:
    """For each i, sum the weights of the best ``depths[i]`` clips of tag ``tags[i]``.

    ``order`` is (clips, tags) and ``weights`` (clips, replicates). One pass down the rankings
    serves all tags and replicates, and only the sums that were asked for are kept.
    """
    by_depth = np.argsort(depths)
    stops = np.bincount(depths).cumsum().tolist()
    asked = tags[by_depth]
    sums = np.zeros((len(tags), weights.shape[1]), weights.dtype)
    running = np.zeros((order.shape[1], weights.shape[1]), weights.dtype)
    for clips, start, stop in zip(order, stops, stops[1:], strict=False):
        running += weights.take(clips, axis=0)
        if start < stop:
            running.take(asked[start:stop], axis=0, out=sums[start:stop], mode="clip")
    return sums[np.argsort(by_depth)]


def _ranking(truth: np.ndarray, affinity: np.ndarray, weights: np.ndarray) -> Ranking:
    higher, at_least = tie_bounds(affinity.T)
    order = np.argsort(higher, axis=1)
    tags, places = np.nonzero(np.take_along_axis(truth.T, order, axis=1))
    clips = order[tags, places]
    starts, ends = higher[tags, clips], at_least[tags, clips]
    sums = _sums_of_best(order.T.copy(), weights, np.tile(tags, 2), np.concatenate([starts, ends]))
    own = weights[clips]
    # A running sum over all tags' positives may wrap around, but its differences are exact.
    running = np.zeros((len(own) + 1, own.shape[1]), own.dtype)
    for before, row, after in zip(running, own, running[1:], strict=False):
        np.add(before, row, out=after)  # three times as fast as `cumsum` down the columns
    keys = tags * (len(truth) + 1) + ends
    found = running[keys.searchsorted(keys, "right")] - running[tags.searchsorted(tags)]
    return Ranking(own, sums[: len(own)], sums[len(own) :], found)


def _blocks(positives: np.ndarray, clips: int) -> Iterator[np.ndarray]:
    """Yield the tags in blocks small enough for the cache, yet worth a pass down the clips."""
    tags, most = np.flatnonzero(positives), min(max(2 * clips, 300), 8192)
    while len(tags):
        fitting = positives[tags[:_BLOCK_TAGS]].cumsum().searchsorted(most)
        block, tags = np.split(tags, [max(int(fitting), 1)])
        yield block


def _sum_over_positives(sample: Sample, *terms: Callable[[Ranking], np.ndarray]) -> np.ndarray:
    """Return the (terms, replicates, tags) weighted sums of each term over a tag's positives."""
    narrow = 2 * sample.weights.sum(axis=1).max() <= np.iinfo(np.int16).max
    weights = sample.weights.T.astype(np.int16 if narrow else np.int32, order="C")
    # Ranked last, a clip whose tag is unknown is above no positive.
    affinity = np.where(sample.known, sample.affinity, -np.inf)
    counts = sample.truth.sum(axis=0)
    sums = np.zeros((len(terms), len(counts), len(sample.weights)))
    for tags in _blocks(counts, len(weights)):
        ranking = _ranking(sample.truth[:, tags], affinity[:, tags], weights)
        membership = np.repeat(np.eye(len(tags), dtype=np.float32), counts[tags], axis=1)
        plain = Ranking(*(field[:, 0].astype(float) for field in ranking))
        for total, term in zip(sums, terms, strict=True):
            values = term(ranking)
            total[tags] = membership @ np.multiply(values, ranking.own, out=values)
            # Single precision will do for the replicates, but not for the score itself.
            total[tags, 0] = np.bincount(membership.argmax(axis=0), plain.own * term(plain))
    return sums.transpose(0, 2, 1)


def _mean_rank(ranking: Ranking) -> np.ndarray:
    return (ranking.above + ranking.at_least) * np.float32(0.5)


def _precision(ranking: Ranking) -> np.ndarray:
    return ranking.found / np.maximum(ranking.at_least, np.float32(1))


def _share_in_top(ranking: Ranking) -> np.ndarray:
    inside = np.minimum(ranking.at_least, DEPTH) - np.minimum(ranking.above, DEPTH)
    return inside / np.maximum(ranking.at_least - ranking.above, np.float32(1))


def _fold_sums(sample: Sample) -> np.ndarray:
    return _sum_over_positives(sample, _mean_rank, _precision, _share_in_top)


def roc_auc(sample: Sample) -> np.ndarray:
    """The share of (positive, negative) pairs in the right order, by Mann and Whitney's U."""
    positives = sample.positives
    wrong_pairs = sample.once(_fold_sums)[0] - positives**2 / 2
    return 1 - wrong_pairs / (positives * (sample.labelled - positives))


def average_precision(sample: Sample) -> np.ndarray:
    """The mean, over positives, of the precision among the clips ranked at least as high."""
    return sample.once(_fold_sums)[1] / sample.positives


def pr_auc(sample: Sample) -> np.ndarray:
    """`average_precision` alone, for a sample on which the others are not wanted."""
    return _sum_over_positives(sample, _precision)[0] / sample.positives


def precision_at_10(sample: Sample) -> np.ndarray:
    """The share of positives among the ten best clips, or among all if there are fewer."""
    places = np.where(np.isnan(sample.positives), np.nan, np.minimum(DEPTH, sample.labelled))
    return sample.once(_fold_sums)[2] / places
