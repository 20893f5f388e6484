"""Discrete AdaBoost on decision stumps, for all tags at once.

Each round takes the split of least Gini impurity, as scikit-learn's ``AdaBoostClassifier`` does.
The features are sorted once. A round picks every tag's feature in one sweep over the sorted rows,
with the tags side by side in vector registers, and then places the threshold in double precision.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from tagbag.compiled import inner, kernel
from tagbag.lanes import WIDTH, aligned, load, magnitudes, unsigned, zeros

RUN = 32  # sorted rows whose splits are passed over together, if a bound allows


class Stumps(NamedTuple):
    """(tags, rounds) arrays. A stump adds ``above`` where x[feature] > threshold, else ``below``.

    Zeroing ``below`` and ``above`` from some round on cuts a tag's run short.
    """

    feature: np.ndarray
    threshold: np.ndarray
    below: np.ndarray
    above: np.ndarray


def boost(X: np.ndarray, Y: np.ndarray, rounds: int | np.ndarray, rate: float = 1.0) -> Stumps:
    """Fit stumps to finite (rows, dims) features and (rows, tags) labels.

    ``rounds`` is one number, or one for each tag.
    Each vote is scaled by ``rate``, scikit-learn's ``learning_rate``.
    A tag stops early, leaving zeros, once a stump is perfect or none is better than chance.
    """
    columns = np.ascontiguousarray(np.transpose(X), np.float64)
    signs = np.ascontiguousarray(np.where(np.transpose(Y), 1.0, -1.0))
    (dims, rows), tags = columns.shape, len(signs)
    if rows == 0 or dims == 0 or signs.shape != (tags, rows):
        raise ValueError(f"cannot boost features of {np.shape(X)} on labels of {np.shape(Y)}")
    order, splits = _sorted_rows(columns)
    shape, lengths = (tags, int(np.max(rounds))), np.broadcast_to(rounds, tags)
    stumps = Stumps(np.zeros(shape, np.int32), *np.zeros((3, *shape)))
    longest_first = np.argsort(-lengths, kind="stable")
    for first in range(0, tags, WIDTH):
        group = longest_first[first : first + WIDTH]
        data = columns, order, splits, signs[group], aligned(rows * WIDTH)
        _boost_group(*data, group, lengths[group], float(rate), *stumps)
    return stumps


def staged_scores(stumps: Stumps, X: np.ndarray, counts: Sequence[int] | np.ndarray) -> np.ndarray:
    """Return (len(counts), rows, tags) scores of the first ``counts[i]`` stumps of each tag.

    A score estimates half the log odds of the tag.
    """
    columns = np.ascontiguousarray(np.transpose(X), np.float64)
    stages = np.asarray(counts, np.int64)
    rounds = stumps.feature.shape[1]
    if ((stages < 0) | (stages > rounds)).any():
        raise ValueError(f"counts must lie between 0 and the {rounds} rounds that were run")
    if stumps.feature.max(initial=0) >= len(columns):
        raise ValueError(f"the stumps were fitted on more than {len(columns)} features")
    return np.ascontiguousarray(_accumulate(columns, stages, *stumps).transpose(0, 2, 1))


def _sorted_rows(columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each feature's rows in rising order, and whether each is below the next."""
    order = np.argsort(columns, axis=1).astype(np.uint32)
    splits = np.ascontiguousarray(np.diff(np.take_along_axis(columns, order, axis=1), axis=1) > 0)
    # The fast sort orders ties differently on different processors, and rounding would follow.
    _order_ties(order, splits)
    return order, splits


@kernel
def _order_ties(order: np.ndarray, splits: np.ndarray) -> None:
    """Put each run of equal values in the order of its row numbers."""
    dims, rows = order.shape
    run = np.empty(rows, np.int64)
    free = np.empty(rows, np.int64)
    for dim in range(dims):
        start = 0
        for rank in range(rows):
            if rank > 0 and splits[dim, rank - 1]:
                start = rank
            run[order[dim, rank]], free[rank] = start, rank
        for row in range(rows):
            order[dim, free[run[row]]] = row
            free[run[row]] += 1


@inner
def _spread(W: Any) -> Any:
    return magnitudes(W - W * W) + 1e-6


@inner
def _best_features(
    signed: np.ndarray, order: np.ndarray, splits: np.ndarray, chosen: np.ndarray
) -> None:
    """Find each lane's feature with the largest fall in Gini impurity.

    With weights w that sum to 1 and labels y = +-1, let W and S be the sums of w and of wy below a
    split, and T the sum of all wy. The fall is proportional to (S - TW)^2 / (W (1 - W)).
    ``signed`` holds wy, WIDTH values a row. Within a run of rows, S - TW is furthest from zero if
    one class comes first. Most runs could not beat the best split even so.
    """
    rows, T, best = order.shape[1], zeros(), zeros()
    for row in range(rows):
        T = T + load(signed, row * WIDTH)
    for dim in range(len(order)):
        ranked, distinct, before = order[dim], splits[dim], best
        W = S = zeros()
        for first in range(0, rows - 1, RUN):
            run = range(unsigned(first), unsigned(min(first + RUN, rows - 1)))
            mass = net = zeros()
            for rank in run:
                values = load(signed, ranked[rank] * WIDTH)
                mass, net = mass + magnitudes(values), net + values
            up = 0.5 * (mass + net) * (1 - T) + (S - T * W)
            down = 0.5 * (mass - net) * (1 + T) - (S - T * W)
            if max(up, down) * max(up, down) > best * min(_spread(W), _spread(W + mass)):
                mass = net = zeros()
                for rank in run:
                    values = load(signed, ranked[rank] * WIDTH)
                    mass, net = mass + magnitudes(values), net + values
                    if distinct[rank]:
                        excess = S + net - T * (W + mass)
                        best = max(excess * excess / _spread(W + mass), best)
            W, S = W + mass, S + net
        improved = best > before
        for lane in range(WIDTH):
            if dim == 0 or improved >> lane & 1:
                chosen[lane] = dim


@inner
def _best_split(
    values: np.ndarray, ranked: np.ndarray, weights: np.ndarray, signs: np.ndarray
) -> tuple[float, float, float]:
    """Return one feature's best threshold, and the sums of wy below and above it."""
    total = 0.0
    for row in range(len(values)):
        total += weights[row] * signs[row]
    W = S = 0.0
    best, threshold, below = -1.0, values[ranked[-1]], total
    for rank in range(len(values) - 1):
        row = ranked[rank]
        W += weights[row]
        S += weights[row] * signs[row]
        fall = (S - total * W) ** 2 / (abs(W * (1 - W)) + 1e-12)
        if fall > best:
            low, high = values[row], values[ranked[rank + 1]]
            if low < high:
                middle = low + (high - low) / 2
                threshold = middle if middle < high else low
                best, below = fall, S
    return threshold, below, total - below


@inner
def _reweight(
    weights: np.ndarray,
    signs: np.ndarray,
    values: np.ndarray,
    threshold: float,
    below: float,
    above: float,
    rate: float,
) -> float:
    """Raise the weights of the rows that a stump's +-1 votes get wrong; return its error.

    At a rate of one they end up with half of the weight.
    """
    error = correct = 0.0
    for row in range(len(weights)):
        wrong = (above if values[row] > threshold else below) != signs[row]
        error += weights[row] if wrong else 0.0
        correct += 0.0 if wrong else weights[row]
    if error > 0:
        odds = (correct / error) ** rate
        down = 1 / (correct + odds * error)
        up = odds * down
        for row in range(len(weights)):
            wrong = (above if values[row] > threshold else below) != signs[row]
            # The floor keeps single precision clear of subnormal numbers, which are slow.
            weights[row] = max(weights[row] * (up if wrong else down), 1e-16)
    return error


@kernel
def _boost_group(
    columns: np.ndarray,
    order: np.ndarray,
    splits: np.ndarray,
    signs: np.ndarray,
    signed: np.ndarray,
    places: np.ndarray,
    lengths: np.ndarray,
    rate: float,
    feature: np.ndarray,
    threshold: np.ndarray,
    below: np.ndarray,
    above: np.ndarray,
) -> None:
    """Fill in the stumps of the tags at ``places``, longest first, which are at most WIDTH.

    A stump of error e votes +-ln((1 - e) / e) / 2.
    """
    tags, rows = signs.shape
    weights = np.full((tags, rows), 1 / rows)
    running, chosen = np.ones(tags, np.bool_), np.zeros(WIDTH, np.int64)
    for step in range(lengths[0]):
        for row in range(rows):
            for tag in range(tags):
                signed[unsigned(row * WIDTH + tag)] = weights[tag, row] * signs[tag, row]
        _best_features(signed, order, splits, chosen)
        for tag in range(tags):
            if not running[tag]:
                continue
            dim = chosen[tag]
            cut, low, high = _best_split(columns[dim], order[dim], weights[tag], signs[tag])
            low = 1.0 if low > 0 else -1.0
            high = 1.0 if high > 0 else -1.0
            error = _reweight(weights[tag], signs[tag], columns[dim], cut, low, high, rate)
            running[tag] = 0 < error < 0.5 - 1e-12 and step + 1 < lengths[tag]
            if not running[tag]:
                for row in range(rows):
                    weights[tag, row] = 0  # so that its lane never asks for a closer look
            if error < 0.5 - 1e-12:
                # A perfect stump would vote infinitely: it gets the odds of Laplace's rule.
                vote = 0.5 * rate * np.log((1 - error) / error if error > 0 else rows + 1.0)
                at = places[tag], step
                feature[at], threshold[at] = dim, cut
                below[at], above[at] = vote * low, vote * high


@kernel
def _accumulate(
    columns: np.ndarray,
    counts: np.ndarray,
    feature: np.ndarray,
    threshold: np.ndarray,
    below: np.ndarray,
    above: np.ndarray,
) -> np.ndarray:
    """Return (counts, tags, rows) running sums of the stumps' votes."""
    tags, rows = len(feature), columns.shape[1]
    scores = np.zeros((len(counts), tags, rows))
    for tag in range(tags):
        running = np.zeros(rows)
        for step in range(counts.max() if len(counts) else 0):
            values, cut = columns[feature[tag, step]], threshold[tag, step]
            low, high = below[tag, step], above[tag, step]
            for row in range(rows):
                running[row] += high if values[row] > cut else low
            for stage in range(len(counts)):
                if counts[stage] == step + 1:
                    for row in range(rows):
                        scores[stage, tag, row] = running[row]
    return scores
