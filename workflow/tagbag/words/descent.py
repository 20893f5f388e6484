"""The lasso kernel: coordinate descent on a small working set of atoms.

For one frame x, minimise ``0.5 |x - aD|^2 + penalty |a|_1``. With the Gram matrix ``G = DD'``,
the correlations of the residual with the atoms are ``c = xD' - aG``, and a is optimal when
``|c_j| <= penalty`` for all j, with equality where ``a_j != 0``. Each round brings the atoms that
violate this most into the working set, descends on that set alone, and refreshes c.
Descent crawls where the atoms in use are nearly dependent, and Newton's method then finishes.
"""

from typing import Any, NamedTuple

import numpy as np

from tagbag.compiled import inner, kernel
from tagbag.words.lanes import (
    WIDTH,
    count_bits,
    exceeding,
    keeping,
    load,
    minus_scaled,
    scaled,
    store,
)

NEW_PER_ROUND = 16
MAX_ROUNDS = 300
MAX_SWEEPS = 16

_unsigned: Any = np.uint64  # as an index, it needs no test for wrap-around
_signed: Any = np.intp  # given a literal number, Numba would compile a function once more


class WorkingSet(NamedTuple):
    """Slots for atoms. One is idle, and may go to another atom, while its best weight is zero."""

    atoms: np.ndarray
    weights: np.ndarray
    correlations: np.ndarray
    inverse_norms: np.ndarray  # 1 / G_jj
    gram: np.ndarray  # between slots
    factor: np.ndarray  # scratch: a Cholesky factor, without its diagonal
    reciprocals: np.ndarray  # scratch: of that diagonal
    moves: np.ndarray  # scratch: Newton's step
    listed: np.ndarray  # scratch: a list of atoms or slots


@inner
def _count_above(correlations: np.ndarray, level: float) -> int:
    count = 0
    for at in range(0, len(correlations), WIDTH):
        count += count_bits(exceeding(load(correlations, at), level))
    return count


@inner
def _worst_violators(
    correlations: np.ndarray, penalty: float, ceiling: float, most: int, found: np.ndarray
) -> int:
    """List up to ``most`` atoms with the largest ``|c| > penalty``; bisection finds the cut."""
    low, high, level = penalty, ceiling, penalty
    for step in range(24):
        count = _count_above(correlations, level)
        if count > most:
            low = level
        elif step == 0 or 4 * count >= 3 * most:
            break
        else:
            high = level
        level = low if step == 23 else low + 0.3 * (high - low)
    count = 0
    for at in range(0, len(correlations), WIDTH):
        bits = exceeding(load(correlations, at), level)
        while bits and count < most:
            found[count] = at + count_bits(~bits & (bits - 1))
            count += 1
            bits &= bits - 1
    return count


@inner
def _admit(
    work: WorkingSet,
    size: int,
    new: int,
    correlations: np.ndarray,
    gram: np.ndarray,
    penalty: float,
) -> int:
    """Give the listed atoms the idle slots, then fresh ones. Return the number of slots."""
    atoms, listed, small = work.atoms, work.listed, work.gram
    slot = 0
    for i in range(new):
        while slot < size and (work.weights[slot] != 0 or abs(work.correlations[slot]) > penalty):
            slot += 1
        atom = listed[i]
        atoms[slot] = atom
        work.weights[slot] = 0
        work.correlations[slot] = correlations[atom]
        work.inverse_norms[slot] = 1 / gram[atom, atom]
        listed[i] = slot
        slot += 1
    size = max(size, slot)
    for other in range(size):
        row = atoms[other]
        for i in range(new):
            value = gram[row, atoms[listed[i]]]
            small[other, listed[i]] = value
            small[listed[i], other] = value
    return size


@inner
def _sweep(work: WorkingSet, size: int, penalty: float, relaxation: float) -> float:
    """Move each weight towards its own optimum, and return about twice the objective's fall.

    A weight that keeps its sign overshoots by ``relaxation``, which speeds up the slow modes.
    """
    weights, correlations, small = work.weights, work.correlations, work.gram
    stride = small.shape[1]
    fall, following = np.float32(0), correlations[0]
    for slot in range(size):
        here, after = _unsigned(slot), _unsigned(slot + 1)
        weight, inverse = weights[here], work.inverse_norms[here]
        rate = inverse * np.float32(relaxation if weight != 0 else 1)
        moved, shrink = rate * following, rate * np.float32(penalty)
        step = min(max(-weight, moved - shrink), moved + shrink)
        # Updated on its own, the next correlation need not wait for the stores below.
        following = correlations[after] - step * small[here, after]
        # A step of zero is taken too: that costs less than a branch that is hard to predict.
        weights[here] = weight + step
        fall += step * step / inverse
        for at in range(0, size, WIDTH):
            row = load(small, slot * stride + at)
            store(correlations, at, minus_scaled(load(correlations, at), step, row))
    return float(fall)


@inner
def _factorise(work: WorkingSet, count: int, first: int) -> None:
    """Extend U, where ``U'U`` is the listed slots' Gram matrix, from row ``first`` on.

    The diagonal is kept apart, as reciprocals. Its floor covers atoms that depend on earlier ones.
    """
    factor, stride, support = work.factor, work.factor.shape[1], work.listed
    for i in range(first, count):
        here, slot, start = _unsigned(i), support[i], i - i % WIDTH
        for j in range(here, _unsigned(count)):
            factor[here, j] = work.gram[slot, support[j]]
        floor = np.float32(2e-6) * factor[here, here]
        for at in range(start, count, WIDTH):
            values = load(factor, i * stride + at)
            for k in range(i):
                scale = factor[_unsigned(k), here]
                values = minus_scaled(values, scale, load(factor, k * stride + at))
            store(factor, i * stride + at, values)
        reciprocal = np.float32(1) / np.sqrt(max(factor[here, here] + floor, floor))
        work.reciprocals[i] = reciprocal
        for at in range(start, count, WIDTH):
            values = scaled(load(factor, i * stride + at), reciprocal)
            store(factor, i * stride + at, keeping(values, i + 1 - at, count - at))


@inner
def _substitute(work: WorkingSet, count: int) -> None:
    """Overwrite ``moves`` with the solution of ``U'Ux = moves``."""
    factor, reciprocals, moves = work.factor, work.reciprocals, work.moves
    stride = factor.shape[1]
    for i in range(count):
        moves[i] *= reciprocals[i]
        value = moves[i]
        for at in range(i - i % WIDTH, count, WIDTH):
            store(moves, at, minus_scaled(load(moves, at), value, load(factor, i * stride + at)))
    for i in range(count - 1, -1, -1):
        value = moves[i]
        for k in range(_unsigned(i + 1), _unsigned(count)):
            value -= factor[_unsigned(i), k] * moves[k]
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
            for later in range(_unsigned(slot + 1), _unsigned(size)):
                rank += np.int32(abs(weights[later]) > weight)
            work.listed[rank] = slot
            count += 1
    return count


@inner
def _newton(work: WorkingSet, size: int, penalty: float) -> None:
    """Solve exactly for the non-zero weights, dropping each that would change sign on the way.

    The smallest weights are the likeliest to go, and come last so that little is factorised again.
    """
    weights, correlations, support, moves = work.weights, work.correlations, work.listed, work.moves
    count, dropped = _list_by_weight(work, size), _signed(0)
    while count and dropped >= 0:
        _factorise(work, count, dropped)
        for i in range(count):
            moves[i] = correlations[support[i]] - np.copysign(penalty, weights[support[i]])
        _substitute(work, count)
        length, dropped = 1.0, _signed(-1)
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
                values = minus_scaled(values, moves[i], row)
            store(correlations, at, values)
        if dropped >= 0:
            count -= 1
            for j in range(dropped, count):
                support[j] = support[j + 1]
                for i in range(dropped):
                    work.factor[i, j] = work.factor[i, j + 1]


@inner
def _descend(
    work: WorkingSet, size: int, penalty: float, target: float, relaxation: float
) -> float:
    """Sweep until the fall still to come, taken as a geometric series, is below ``target``.

    Return that estimate, which is above the target if the sweeps ran out.
    """
    previous = _sweep(work, size, penalty, 1.0)
    remaining = np.inf
    for _ in range(MAX_SWEEPS):
        fall = _sweep(work, size, penalty, relaxation)
        remaining = fall * min(max(fall / max(previous - fall, 1e-30), 0.5), 100.0)
        if remaining <= target:
            break
        previous = fall
    return remaining


@inner
def _refresh(
    work: WorkingSet, size: int, start: np.ndarray, gram: np.ndarray, correlations: np.ndarray
) -> None:
    """Set ``c = xD' - aG``, four rows of G a pass."""
    listed, atoms, weights = work.listed, work.atoms, work.weights
    active = 0
    for slot in range(size):
        listed[active] = slot
        active += weights[slot] != 0
    weights[size] = 0
    atoms[size] = atoms[0]
    for spare in range(4):
        listed[active + spare] = size
    stride = gram.shape[1]
    for at in range(0, len(start), WIDTH):
        store(correlations, at, load(start, at))
    for i in range(0, active, 4):
        p, q, r, s = listed[i], listed[i + 1], listed[i + 2], listed[i + 3]
        wp, wq, wr, ws = weights[p], weights[q], weights[r], weights[s]
        p, q, r, s = atoms[p] * stride, atoms[q] * stride, atoms[r] * stride, atoms[s] * stride
        for at in range(0, len(start), WIDTH):
            values = minus_scaled(load(correlations, at), wp, load(gram, p + at))
            values = minus_scaled(values, wq, load(gram, q + at))
            values = minus_scaled(values, wr, load(gram, r + at))
            store(correlations, at, minus_scaled(values, ws, load(gram, s + at)))


@inner
def _solve(
    work: WorkingSet,
    start: np.ndarray,
    energy: float,
    gram: np.ndarray,
    reach: float,
    dims: int,
    penalty: float,
    tolerance: float,
    correlations: np.ndarray,
) -> int:
    """Leave one frame's code in the working set, and return the number of slots."""
    for at in range(0, len(start), WIDTH):
        store(correlations, at, load(start, at))
    size = busy = _signed(0)
    violation, remaining, objective = 0.0, 0.0, 0.5 * energy
    hard = False
    for _ in range(MAX_ROUNDS):
        room = max(NEW_PER_ROUND, min(busy, dims - busy) // 2)
        room = min(room, len(work.atoms) - 1 - busy)
        ceiling = reach * np.sqrt(2 * objective)
        new = _worst_violators(correlations, penalty, ceiling, room, work.listed)
        for i in range(new):
            atom = work.listed[i]
            violation += (abs(correlations[atom]) - penalty) ** 2 / gram[atom, atom]
        goal = tolerance * objective
        # An atom near the span of the others gains in proportion to its excess, not its square.
        rounding = max(5 * tolerance * penalty / reach, 3e-7 * np.sqrt(energy)) ** 2
        if remaining <= goal and violation <= (rounding if hard else goal / (1 + 0.05 * busy)):
            break
        size = _admit(work, size, new, correlations, gram, penalty)
        # While many atoms are missing, a precise answer for this set would be wasted.
        target = goal if new < 6 else max(goal, 0.1 * violation)
        # The fuller the set, the slower its slowest modes, and the more it pays to overshoot.
        remaining = _descend(work, size, penalty, target, 1.1 + 0.55 * min(busy / dims, 1))
        hard = hard or (new < 6 and (remaining > target or busy + new > 0.7 * dims))
        if hard:
            remaining = np.inf
        if hard and new < 2:
            _newton(work, size, penalty)
            remaining = 0.0
        _refresh(work, size, start, gram, correlations)
        busy, violation, objective = 0, 0.0, 0.5 * energy
        for slot in range(size):
            atom, weight = work.atoms[slot], work.weights[slot]
            correlation = correlations[atom]
            work.correlations[slot] = correlation
            correlations[atom] = 0  # so that only atoms outside the set are found as violators
            objective += penalty * abs(weight) - 0.5 * weight * (start[atom] + correlation)
            excess = max(abs(correlation) - penalty, 0) if weight == 0 else 0
            violation += excess * excess * work.inverse_norms[slot]
            busy += (weight != 0) | (excess > 0)
        objective = max(objective, 1e-6 * energy)
    return size


@kernel
def encode_block(
    work: WorkingSet,
    starts: np.ndarray,
    energies: np.ndarray,
    gram: np.ndarray,
    reach: float,
    dims: int,
    penalty: float,
    tolerance: float,
    correlations: np.ndarray,
    atoms: np.ndarray,
    weights: np.ndarray,
    ends: np.ndarray,
) -> None:
    """Write the codes of frames with ``starts = XD'`` and ``energies = |x|^2`` in CSR form.

    ``reach`` is the largest norm of an atom; ``tolerance`` is relative to the objective.
    """
    end = 0
    for frame in range(len(starts)):
        size = _solve(
            work,
            starts[frame],
            energies[frame],
            gram,
            reach,
            dims,
            penalty,
            tolerance,
            correlations,
        )
        for slot in range(size):
            atoms[end], weights[end] = work.atoms[slot], work.weights[slot]
            end += work.weights[slot] != 0
        ends[frame] = end
