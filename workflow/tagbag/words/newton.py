"""Newton's method on the lasso's working set, for where coordinate descent crawls."""

import numpy as np

from tagbag.compiled import inner
from tagbag.lanes import WIDTH, keeping, load, signed, store, unsigned
from tagbag.words.working_set import WorkingSet


@inner
def _factorise(work: WorkingSet, count: int, first: int, ridge: float) -> bool:
    """Extend U, where ``U'U`` is the listed slots' Gram matrix, from row ``first`` on.

    The diagonal is kept apart, as reciprocals. A ridge on it covers atoms that depend on earlier
    ones. Return whether the ridge outweighed the rounding errors.
    """
    factor, stride, support = work.factor, work.factor.shape[1], work.listed
    for i in range(first, count):
        here, slot, start = unsigned(i), support[i], i - i % WIDTH
        for j in range(here, unsigned(count)):
            factor[here, j] = work.gram[slot, support[j]]
        floor = np.float32(ridge) * factor[here, here]
        for at in range(start, count, WIDTH):
            values = load(factor, i * stride + at)
            for k in range(i):
                scale = factor[unsigned(k), here]
                values = values - scale * load(factor, k * stride + at)
            store(factor, i * stride + at, values)
        if not factor[here, here] + floor > floor / 4:
            return False
        reciprocal = np.float32(1) / np.sqrt(factor[here, here] + floor)
        work.reciprocals[i] = reciprocal
        for at in range(start, count, WIDTH):
            values = load(factor, i * stride + at) * reciprocal
            store(factor, i * stride + at, keeping(values, i + 1 - at, count - at))
    return True


@inner
def _substitute(work: WorkingSet, count: int) -> None:
    """Overwrite ``moves`` with the solution of ``U'Ux = moves``."""
    factor, reciprocals, moves = work.factor, work.reciprocals, work.moves
    stride = factor.shape[1]
    for i in range(count):
        moves[i] *= reciprocals[i]
        value = moves[i]
        for at in range(i - i % WIDTH, count, WIDTH):
            store(moves, at, load(moves, at) - value * load(factor, i * stride + at))
    for i in range(count - 1, -1, -1):
        value = moves[i]
        for k in range(unsigned(i + 1), unsigned(count)):
            value -= factor[unsigned(i), k] * moves[k]
        moves[i] = value * reciprocals[i]


@inner
def _list_by_weight(work: WorkingSet, size: int) -> int:
    """List the slots with a non-zero weight, the largest first, and return their number."""
    weights, count = work.weights, 0
    for slot in range(size):
        if weights[slot] != 0:
            weight, rank = abs(weights[slot]), np.int32(0)
            for other in range(slot):
                rank += np.int32(abs(weights[other]) >= weight)
            for later in range(unsigned(slot + 1), unsigned(size)):
                rank += np.int32(abs(weights[later]) > weight)
            work.listed[rank] = slot
            count += 1
    return count


@inner
def newton(work: WorkingSet, size: int, penalty: float) -> None:
    """Solve exactly for the non-zero weights, dropping each that would change sign on the way.

    The smallest weights are the likeliest to go, and come last so that little is factorised again.
    """
    weights, correlations, support, moves = work.weights, work.correlations, work.listed, work.moves
    count, dropped, ridge = _list_by_weight(work, size), signed(0), 5e-7
    while count and dropped >= 0:
        while not _factorise(work, count, dropped, ridge):
            dropped, ridge = signed(0), 8 * ridge
            if ridge > 1:
                return
        for i in range(count):
            moves[i] = correlations[support[i]] - np.copysign(penalty, weights[support[i]])
        _substitute(work, count)
        length, dropped = 1.0, signed(-1)
        for i in range(count):
            weight = weights[support[i]]
            if weight * (weight + length * moves[i]) < 0:
                length, dropped = -weight / moves[i], i
        for i in range(count):
            moves[i] = -weights[support[i]] if i == dropped else length * moves[i]
            weights[support[i]] += moves[i]
        for at in range(0, size, WIDTH):
            values = load(correlations, at)
            for i in range(count):
                row = load(work.gram, support[i] * work.gram.shape[1] + at)
                values = values - moves[i] * row
            store(correlations, at, values)
        if dropped >= 0:
            count -= 1
            for j in range(dropped, count):
                support[j] = support[j + 1]
                for i in range(dropped):
                    work.factor[i, j] = work.factor[i, j + 1]
