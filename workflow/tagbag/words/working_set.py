"""The few atoms that the lasso's descent works on."""

from typing import NamedTuple

import numpy as np

from tagbag.compiled import inner
from tagbag.lanes import (
    LINE,
    WIDTH,
    dot,
    gather,
    lane,
    load,
    load_four,
    prefetch,
    scaled_where,
    signed,
    store,
    unsigned,
)

FULL_SCALE = 30_000  # leaves room for rounding errors below 2^15
LONG_ROW = 2000  # atoms; past this, screening would wait for its rows to come from main memory


class Problem(NamedTuple):
    gram: np.ndarray
    rough_gram: np.ndarray  # int16, with reach^2 at FULL_SCALE
    reach: float  # the largest norm of an atom
    spread: bool  # whether the atoms are so distinct that the descent can use those 16 bits
    dims: int
    penalty: float
    tolerance: float  # relative to the objective


class WorkingSet(NamedTuple):
    """Slots for atoms. One is idle, and may go to another atom, while its best weight is zero.

    Past the slots in use, the weights and the inverse norms are zero.
    """

    atoms: np.ndarray
    weights: np.ndarray
    correlations: np.ndarray
    inverse_norms: np.ndarray  # 1 / G_jj
    gram: np.ndarray  # between slots
    factor: np.ndarray  # scratch: a Cholesky factor, without its diagonal
    reciprocals: np.ndarray  # scratch: of that diagonal
    moves: np.ndarray  # scratch: Newton's step, or a row of the Gram matrix
    listed: np.ndarray  # scratch: a list of atoms or slots
    sizes: np.ndarray  # int16: |c| of every atom, or -1 for one in a slot
    rough_weights: np.ndarray  # int16 scratch


@inner
def _gather_row(
    problem: Problem, exact: bool, work: WorkingSet, size: int, atom: int, following: int
) -> float:
    """Leave in ``moves`` an atom's products with the slots' atoms; return their weighted sum."""
    stride, unit = problem.gram.shape[1], problem.reach**2 / FULL_SCALE
    row, ahead, total = atom * stride, following * stride, np.float32(0)
    if stride > LONG_ROW:
        for at in range(0, stride, LINE // 2):
            prefetch(problem.rough_gram, ahead + at)
    for at in range(0, size, WIDTH):
        if exact:
            values = gather(problem.gram, row, work.atoms, at, ahead)
        else:
            values = gather(problem.rough_gram, row, work.atoms, at, ahead) * unit
        store(work.moves, at, values)
        total += dot(values, load(work.weights, at))
    return float(total)


@inner
def admit(
    problem: Problem, exact: bool, work: WorkingSet, size: int, listed: int, start: np.ndarray
) -> tuple[int, int, float]:
    """Give each listed atom with ``|c| > penalty`` an idle slot, or else a fresh one.

    Return the number of slots, the number of atoms admitted, and their summed squared excess.
    Unless ``exact``, the products come from the 16-bit rows, which screening will read anyway.
    """
    weights, small, penalty = work.weights, work.gram, np.float32(problem.penalty)
    slot, new, violation = signed(0), 0, 0.0
    for i in range(listed):
        while slot < size and (weights[slot] != 0 or abs(work.correlations[slot]) > penalty):
            slot += 1
        if slot == len(weights) - 4:  # a sweep looks this far ahead
            break
        atom, following = signed(work.listed[i]), signed(work.listed[i + 1])
        correlation = start[atom] - _gather_row(problem, exact, work, size, atom, following)
        if abs(correlation) > penalty:
            for at in range(0, size, WIDTH):
                store(small, slot * small.shape[1] + at, load(work.moves, at))
            for other in range(unsigned(size)):
                small[other, unsigned(slot)] = work.moves[other]
            small[slot, slot] = problem.gram[atom, atom]
            work.atoms[slot], work.correlations[slot] = atom, correlation
            work.inverse_norms[slot] = 1 / small[slot, slot]
            violation += (abs(correlation) - penalty) ** 2 * work.inverse_norms[slot]
            slot, new = slot + 1, new + 1
            size = max(size, slot)
    return size, new, violation


@inner
def recompute(work: WorkingSet, size: int, start: np.ndarray) -> None:
    """Rid the correlations of the rounding errors that their updates have added up."""
    for slot in range(size):
        correlation, row = start[work.atoms[slot]], slot * work.gram.shape[1]
        for at in range(0, size, WIDTH):
            correlation -= dot(load(work.gram, row + at), load(work.weights, at))
        work.correlations[slot] = correlation


@inner
def sweep(work: WorkingSet, size: int, penalty: float, relaxation: float) -> float:
    """Move each weight in turn to its own optimum, and return about twice the objective's fall.

    The step is ``(c - penalty) / G_jj`` for a weight that ends above zero, ``(c + penalty) / G_jj``
    for one that ends below, and else what takes it to zero. One that keeps its sign overshoots by
    ``relaxation``, which speeds up the slow modes. Four steps share a pass over the correlations.
    The next four correlations are updated on their own, so that they need not wait for that pass.
    """
    weights, correlations, small = work.weights, work.correlations, work.gram
    stride, fall, following = small.shape[1], np.float32(0), load_four(correlations, 0)
    p = q = r = s = np.float32(0)
    for slot in range(0, size, 4):
        to_zero = 0 - load_four(weights, slot)
        rates = scaled_where(load_four(work.inverse_norms, slot), relaxation, to_zero)
        low, high = rates * following - rates * penalty, rates * following + rates * penalty
        following = load_four(correlations, slot + 4)
        for i in range(4):
            step, here = lane(min(max(to_zero, low), high), i), unsigned(slot + i)
            pull = rates * load_four(small, (slot + i) * stride + slot)
            low, high = low - step * pull, high - step * pull
            following = following - step * load_four(small, (slot + i) * stride + slot + 4)
            weights[here] += step
            fall += step * step * small[here, here]
            p, q, r, s = q, r, s, step
        for at in range(0, size, WIDTH):
            row = slot * stride + at
            values = load(correlations, at) - p * load(small, row) - q * load(small, row + stride)
            values = values - r * load(small, row + 2 * stride) - s * load(small, row + 3 * stride)
            store(correlations, at, values)
    return float(fall)
