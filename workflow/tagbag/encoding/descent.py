"""The lasso kernel: coordinate descent on a small working set of atoms.

For one frame x, minimise ``0.5 |x - aD|^2 + penalty |a|_1``. With the Gram matrix ``G = DD'``,
the correlations of the residual with the atoms are ``c = xD' - aG``, and a is optimal when
``|c_j| <= penalty`` for all j, with equality where ``a_j != 0``. Each round brings the atoms that
violate this most into the working set, descends on that set alone, and refreshes c.
Descent crawls where the atoms in use are nearly dependent, and Newton's method then finishes.
"""

from typing import NamedTuple

import numpy as np

from tagbag.compiled import kernel
from tagbag.encoding.lanes import WIDTH, count_bits, exceeding, load, minus_scaled, store

NEW_PER_ROUND = 16
MAX_ROUNDS = 300
MAX_SWEEPS = 16
RELAXATION = 1.3


class WorkingSet(NamedTuple):
    """Slots for atoms. One is idle, and may go to another atom, while its best weight is zero."""

    atoms: np.ndarray
    weights: np.ndarray
    correlations: np.ndarray
    inverse_norms: np.ndarray  # 1 / G_jj
    gram: np.ndarray  # between slots
    factor: np.ndarray  # scratch: a Cholesky factor
    listed: np.ndarray  # scratch: a list of atoms or slots


@kernel
def _count_above(correlations: np.ndarray, level: float) -> int:
    count = 0
    for at in range(0, len(correlations), WIDTH):
        count += count_bits(exceeding(load(correlations, at), level))
    return count


@kernel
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


@kernel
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


@kernel
def _sweep(work: WorkingSet, size: int, penalty: float, relaxation: float) -> float:
    """Move each weight towards its own optimum, and return about twice the objective's fall.

    A weight that keeps its sign overshoots by ``relaxation``, which speeds up the slow modes.
    """
    weights, correlations, small = work.weights, work.correlations, work.gram
    stride = small.shape[1]
    fall, following = np.float32(0), correlations[0]
    for slot in range(size):
        here, after = np.uint64(slot), np.uint64(slot + 1)  # unsigned: no test for wrap-around
        weight, inverse = weights[here], work.inverse_norms[here]
        rate = inverse * np.float32(relaxation if weight != 0 else 1)
        moved, shrink = rate * following, rate * np.float32(penalty)
        step = min(max(-weight, moved - shrink), moved + shrink)
        # Updated on its own, the next correlation need not wait for the stores below.
        following = correlations[after] - step * small[here, after]
        if step != 0:
            weights[here] = weight + step
            fall += step * step / inverse
            for at in range(0, size, WIDTH):
                row = load(small, slot * stride + at)
                store(correlations, at, minus_scaled(load(correlations, at), step, row))
    return float(fall)


@kernel
def _factorise(work: WorkingSet, support: np.ndarray, first: int) -> None:
    """Extend U, where ``U'U`` is the support's Gram matrix, from row ``first`` on.

    The diagonal holds reciprocals. Its floor covers atoms that depend on earlier ones.
    """
    factor, stride, size = work.factor, work.factor.shape[1], len(support)
    for i in range(first, size):
        row, products = factor[i], work.gram[support[i]]
        for j in range(i, size):
            row[np.uint64(j)] = products[np.uint64(support[np.uint64(j)])]
        floor = 2e-6 * row[i]
        for at in range(i - i % WIDTH, size, WIDTH):
            values = load(row, at)
            for k in range(i):
                scale = factor[np.uint64(k), np.uint64(i)]
                values = minus_scaled(values, scale, load(factor, k * stride + at))
            store(row, at, values)
        reciprocal = np.float32(1 / np.sqrt(max(row[i] + floor, floor)))
        row[i - i % WIDTH : i] = 0
        for j in range(i, size):
            row[np.uint64(j)] *= reciprocal
        row[size : size + -size % WIDTH] = 0
        row[i] = reciprocal


@kernel
def _substitute(factor: np.ndarray, values: np.ndarray) -> None:
    """Overwrite ``values`` with the solution of ``U'Ux = values``."""
    for i in range(len(values)):
        row, later = factor[i, i + 1 :], values[i + 1 :]
        value = values[i] = values[i] * factor[i, i]
        for k in range(len(later)):
            later[k] -= row[k] * value
    for i in range(len(values) - 1, -1, -1):
        value, row, later = values[i], factor[i, i + 1 :], values[i + 1 :]
        for k in range(len(later)):
            value -= row[k] * later[k]
        values[i] = value * factor[i, i]


@kernel
def _newton(work: WorkingSet, size: int, penalty: float) -> None:
    """Solve exactly for the non-zero weights, dropping each that would change sign on the way.

    The smallest weights are the likeliest to go, and come last so that little is factorised again.
    """
    weights, correlations = work.weights, work.correlations
    support = np.argsort(-np.abs(weights[:size]))[: np.count_nonzero(weights[:size])]
    moves, dropped = np.empty(len(support), np.float32), 0
    while len(support) and dropped >= 0:
        _factorise(work, support, dropped)
        for i, slot in enumerate(support):
            moves[i] = correlations[slot] - np.sign(weights[slot]) * penalty
        _substitute(work.factor, moves[: len(support)])
        length, dropped = 1.0, -1
        for i, slot in enumerate(support):
            if weights[slot] * (weights[slot] + length * moves[i]) < 0:
                length, dropped = -weights[slot] / moves[i], i
        for i, slot in enumerate(support):
            step = -weights[slot] if i == dropped else np.float32(length * moves[i])
            weights[slot] += step
            for at in range(0, size, WIDTH):
                row = load(work.gram, slot * work.gram.shape[1] + at)
                store(correlations, at, minus_scaled(load(correlations, at), step, row))
        if dropped >= 0:
            for j in range(dropped, len(support) - 1):
                support[j] = support[j + 1]
                for i in range(dropped):
                    work.factor[i, j] = work.factor[i, j + 1]
            support = support[:-1]


@kernel
def _descend(work: WorkingSet, size: int, penalty: float, target: float) -> float:
    """Sweep until the fall still to come, taken as a geometric series, is below ``target``.

    Return that estimate, which is above the target if the sweeps ran out.
    """
    previous = _sweep(work, size, penalty, 1.0)
    remaining = np.inf
    for _ in range(MAX_SWEEPS):
        fall = _sweep(work, size, penalty, RELAXATION)
        remaining = fall * min(max(fall / max(previous - fall, 1e-30), 0.5), 100.0)
        if remaining <= target:
            break
        previous = fall
    return remaining


@kernel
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
    listed[active : active + 4] = size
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


@kernel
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
    size, busy, violation, remaining, objective = 0, 0, 0.0, 0.0, 0.5 * energy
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
        remaining = _descend(work, size, penalty, target)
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
