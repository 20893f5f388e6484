"""The lasso kernel: coordinate descent on a small working set of atoms.

For one frame x, minimise ``0.5 |x - aD|^2 + penalty |a|_1``. With the Gram matrix ``G = DD'``,
the correlations of the residual with the atoms are ``c = xD' - aG``, and a is optimal when
``|c_j| <= penalty`` for all j, with equality where ``a_j != 0``. Each round brings the atoms that
violate this most into the working set, descends on that set alone, and refreshes c.
"""

from typing import NamedTuple

import numpy as np

from tagbag.compiled import kernel
from tagbag.encoding.lanes import WIDTH, count_bits, exceeding, load, minus_scaled, store

NEW_PER_ROUND = 16
MAX_ROUNDS = 1000
MAX_SWEEPS = 2000


class WorkingSet(NamedTuple):
    """Slots for atoms. One is idle, and may go to another atom, while its best weight is zero."""

    atoms: np.ndarray
    weights: np.ndarray
    correlations: np.ndarray
    inverse_norms: np.ndarray  # 1 / G_jj
    gram: np.ndarray  # between slots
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
def _descend(work: WorkingSet, size: int, penalty: float, target: float) -> float:
    """Sweep until the fall still to come, taken as a geometric series, is below ``target``."""
    previous = _sweep(work, size, penalty, 1.0)
    remaining = np.inf
    for sweep in range(MAX_SWEEPS):
        fall = _sweep(work, size, penalty, 1.3 if sweep < 8 else 1.5)
        remaining = fall * min(fall / max(previous - fall, 1e-30), 100.0)
        remaining = max(remaining, 0.5 * fall)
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
    penalty: float,
    tolerance: float,
    correlations: np.ndarray,
) -> int:
    """Leave one frame's code in the working set, and return the number of slots."""
    for at in range(0, len(start), WIDTH):
        store(correlations, at, load(start, at))
    size, busy, violation, remaining, objective = 0, 0, 0.0, 0.0, 0.5 * energy
    for _ in range(MAX_ROUNDS):
        room = min(max(NEW_PER_ROUND, busy // 2), len(work.atoms) - 1 - busy)
        ceiling = reach * np.sqrt(2 * objective)
        new = _worst_violators(correlations, penalty, ceiling, room, work.listed)
        for i in range(new):
            atom = work.listed[i]
            violation += (abs(correlations[atom]) - penalty) ** 2 / gram[atom, atom]
        goal = tolerance * objective
        if remaining <= goal and violation * (1 + 0.05 * busy) <= goal:
            break
        size = _admit(work, size, new, correlations, gram, penalty)
        # While many atoms are missing, a precise answer for this set would be wasted.
        remaining = _descend(work, size, penalty, goal if new < 6 else max(goal, 0.1 * violation))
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
            work, starts[frame], energies[frame], gram, reach, penalty, tolerance, correlations
        )
        for slot in range(size):
            atoms[end], weights[end] = work.atoms[slot], work.weights[slot]
            end += work.weights[slot] != 0
        ends[frame] = end
