"""Finding the atoms that may belong in a code, from their correlations in 16-bit integers.

Most of the lasso's reading is of the Gram matrix's rows, for ``c = xD' - aG``. In 16 bits they are
half as long and are summed twice as fast. The error has a bound, so no atom need be missed.
"""

import numpy as np

from tagbag.compiled import inner, kernel
from tagbag.lanes import (
    SHORT_WIDTH,
    count_bits,
    load,
    load_as_shorts,
    magnitudes,
    minus_high_product,
    store,
    unsigned,
)
from tagbag.words.working_set import FULL_SCALE, Problem, WorkingSet


@kernel
def round_to_shorts(values: np.ndarray, scale: float, shorts: np.ndarray) -> int:
    """Fill ``shorts`` with the scaled values, and count the values near full scale."""
    count = 0
    for i in range(len(values)):
        shorts[i] = np.int32(np.rint(values[i] * np.float32(scale)))
        count += abs(shorts[i]) > 0.99 * FULL_SCALE
    return count


@inner
def refresh(problem: Problem, work: WorkingSet, size: int, start: np.ndarray, norm: float) -> float:
    """Set the sizes for a frame of length ``norm``, and return how many of their units make one.

    A size is off by at most two units, and one more for each non-zero weight. Sums may wrap round
    on the way, since no correlation is above ``reach * norm`` in the end.
    """
    gram, largest = problem.rough_gram, np.float32(0)
    for slot in range(unsigned(size)):
        largest = max(largest, abs(work.weights[slot]))
    stretch = problem.reach**2 * 2**16 / FULL_SCALE
    units = FULL_SCALE / max(problem.reach * norm, stretch * float(largest))
    rows, scale, count = work.listed, np.float32(stretch * units), 0
    for slot in range(unsigned(size)):
        rows[unsigned(count)] = work.atoms[slot]
        work.rough_weights[unsigned(count)] = np.rint(work.weights[slot] * scale)
        count += work.weights[slot] != 0
    for at in range(0, len(work.sizes), 2 * SHORT_WIDTH):
        # Each product is rounded down, by half a unit on average.
        low = load_as_shorts(start, at, units, -(count // 2))
        high = load_as_shorts(start, at + SHORT_WIDTH, units, -(count // 2))
        for i in range(unsigned(count)):
            row = rows[i] * gram.shape[1] + at
            low = minus_high_product(low, work.rough_weights[i], load(gram, row))
            high = minus_high_product(high, work.rough_weights[i], load(gram, row + SHORT_WIDTH))
        store(work.sizes, at, magnitudes(low))
        store(work.sizes, at + SHORT_WIDTH, magnitudes(high))
    for slot in range(unsigned(size)):
        work.sizes[unsigned(work.atoms[slot])] = -1
    return units


@inner
def level_for(sizes: np.ndarray, low: float, high: float, most: int) -> float:
    """Return by bisection a level that nearly ``most`` sizes are above, or ``low`` if fewer are."""
    level = low
    while high - low > 1:
        count = 0
        for at in range(0, len(sizes), SHORT_WIDTH):
            count += count_bits(load(sizes, at) > np.int16(level))
        if count > most:
            low = level
        elif level == low or 4 * count >= 3 * most:
            return level
        else:
            high = level
        level = low + 0.3 * (high - low)
    return low


@inner
def take_above(sizes: np.ndarray, level: float, most: int, found: np.ndarray) -> int:
    """List up to ``most`` atoms whose size is above ``level``, strike them off, and count them."""
    count = 0
    for at in range(0, len(sizes), SHORT_WIDTH):
        bits = load(sizes, at) > np.int16(level)
        stop = min(count + count_bits(bits), most)
        # Four at a time, found or not: a test for each would be hard to predict.
        while True:
            for i in range(4):
                found[unsigned(count + i)] = at + count_bits(~bits & (bits - 1))
                bits &= bits - 1
            count = min(count + 4, stop)
            if count == stop:
                break
    for i in range(count):
        sizes[found[unsigned(i)]] = -1
    return count
