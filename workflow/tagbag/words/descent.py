"""The lasso kernel: coordinate descent on a small working set of atoms.

For one frame x, minimise ``0.5 |x - aD|^2 + penalty |a|_1``. With the Gram matrix ``G = DD'``,
the correlations of the residual with the atoms are ``c = xD' - aG``, and a is optimal when
``|c_j| <= penalty`` for all j, with equality where ``a_j != 0``. Each round screens all atoms,
brings those that violate this most into the working set, and descends on that set alone.
Descent crawls where the atoms in use are nearly dependent, and Newton's method then finishes.
"""

import numpy as np

from tagbag.compiled import inner, kernel
from tagbag.lanes import signed, unsigned
from tagbag.words.newton import newton
from tagbag.words.screening import level_for, refresh, take_above
from tagbag.words.working_set import Problem, WorkingSet, admit, recompute, sweep

NEW_PER_ROUND = 16
MAX_ROUNDS = 300
MAX_SWEEPS = 40
MARK = 2**15 - 1


@inner
def _descend(
    work: WorkingSet, size: int, penalty: float, target: float, relaxation: float, most: int
) -> float:
    """Sweep until the fall still to come, taken as a geometric series, is below ``target``.

    Return that estimate, which is above the target if the sweeps ran out.
    """
    remaining = previous = np.inf
    for done in range(most + 1):
        fall = sweep(work, size, penalty, relaxation if done else 1.0)
        remaining = fall * min(max(fall / max(previous - fall, 1e-30), 0.5), 100.0)
        if done and remaining <= target:
            break
        previous = fall
    return remaining


@inner
def _review(
    work: WorkingSet, size: int, start: np.ndarray, penalty: float
) -> tuple[int, float, float]:
    """Return the slots that are not idle, the squared excess of those at zero, and P(a) - P(0)."""
    busy, shrink, zero = 0, np.float32(penalty), np.float32(0)
    violation = change = zero
    for slot in range(unsigned(size)):
        weight, correlation = work.weights[slot], work.correlations[slot]
        both = start[unsigned(work.atoms[slot])] + correlation
        change += shrink * abs(weight) - np.float32(0.5) * weight * both
        excess = max(abs(correlation) - shrink, zero) * np.float32(weight == 0)
        violation += excess * excess * work.inverse_norms[slot]
        busy += (weight != 0) | (excess > 0)
    return busy, float(violation), float(change)


@inner
def _solve(problem: Problem, work: WorkingSet, start: np.ndarray, energy: float) -> int:
    """Leave one frame's code in the working set, and return the number of slots."""
    dims, penalty, tolerance = problem.dims, problem.penalty, problem.tolerance
    size, remaining, norm = signed(0), 0.0, np.sqrt(energy)
    if problem.reach * norm <= penalty:
        return size
    # The 16-bit Gram matrix moves the objective by about 1e-8 |x|^2, too much for a tiny one.
    # Where it will not do, the descent also stalls unnoticed, so Newton's method always finishes.
    exact = hard = not problem.spread or penalty < 0.02 * problem.reach * norm
    # An atom near the span of the others gains in proportion to its excess, not its square.
    rounding = max(2 * tolerance * penalty / problem.reach, 3e-7 * norm) ** 2
    for _ in range(MAX_ROUNDS):
        if hard:
            recompute(work, size, start)
        busy, violation, change = _review(work, size, start, penalty)
        objective = max(0.5 * energy + change, 1e-6 * energy)
        goal = tolerance * objective
        units = refresh(problem, work, size, start, norm)
        room, new = max(NEW_PER_ROUND, min(busy, dims - busy) // 2), 0
        ceiling = problem.reach * np.sqrt(2 * objective)
        level = level_for(work.sizes, penalty * units, ceiling * units, room)
        for _ in range(2):
            listed = take_above(work.sizes, level, room, work.listed)
            size, admitted, excess = admit(problem, exact, work, size, listed, start)
            new, violation = new + admitted, violation + excess
            if remaining > goal or violation > (rounding if hard else goal / (1 + 0.05 * busy)):
                break
            # Before finishing, try every atom that the screen's error could have hidden.
            level, room = max(penalty * units - busy - 3, -1.0), len(work.sizes)
        else:
            break
        # While many atoms are missing, a precise answer for this set would be wasted.
        target = goal if new < 6 else max(goal, 0.2 * violation)
        # The fuller the set, the slower its slowest modes, and the more it pays to overshoot.
        relaxation = 1.05 + 0.65 * min(busy / dims, 1)
        remaining = _descend(work, size, penalty, target, relaxation, 16 if hard else MAX_SWEEPS)
        hard = hard or (new < 6 and (remaining > target or busy + new > 0.9 * dims))
        if hard:
            remaining = np.inf
        if hard and new < 2:
            newton(work, size, penalty)
            remaining = 0.0
    return size


@inner
def _move_out(
    work: WorkingSet, size: int, dense: np.ndarray, atoms: np.ndarray, weights: np.ndarray, at: int
) -> int:
    """Empty the working set into a CSR row that starts ``at``, and return its end.

    Marking the atoms with a size that no correlation has, and listing those, puts them in order.
    """
    for slot in range(unsigned(size)):
        atom = unsigned(work.atoms[slot])
        dense[atom], work.sizes[atom] = work.weights[slot], MARK * (work.weights[slot] != 0)
        work.weights[slot] = work.correlations[slot] = work.inverse_norms[slot] = 0
    count = take_above(work.sizes, MARK - 1.0, size, work.listed)
    for i in range(count):
        atom = work.listed[unsigned(i)]
        atoms[unsigned(at + i)], weights[unsigned(at + i)] = atom, dense[atom]
    return at + count


@kernel
def encode_block(
    problem: Problem,
    work: WorkingSet,
    starts: np.ndarray,
    energies: np.ndarray,
    atoms: np.ndarray,
    weights: np.ndarray,
    ends: np.ndarray,
) -> None:
    """Write the codes of frames with ``starts = XD'`` and ``energies = |x|^2`` in CSR form.

    ``starts`` is overwritten.
    """
    end = 0
    for frame in range(len(starts)):
        size = _solve(problem, work, starts[frame], float(energies[frame]))
        end = ends[frame] = _move_out(work, size, starts[frame], atoms, weights, signed(end))
