"""Random draws that are a pure function of what they are drawn for.

Each number is a hash (SplitMix64) of a key and a counter. A draw therefore does not depend on which
other draws are made, in what order, or on NumPy's version.
"""

import hashlib
from collections.abc import Sequence

import numpy as np

_STEP = np.uint64(0x9E3779B97F4A7C15)


def uniforms(key: Sequence[object], bags: Sequence[int], count: int) -> np.ndarray:
    """Return (bags, count) integers that are uniform below 2^32."""
    digest = hashlib.sha256("|".join(map(str, key)).encode()).digest()
    # Products wrap round, so those of the bags and of the counter can be taken apart.
    firsts = (np.array(bags, np.uint64) << np.uint64(40)) * _STEP
    firsts += np.uint64(int.from_bytes(digest[:8]))
    state = firsts[:, None] + np.arange(count, dtype=np.uint64) * _STEP
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        state ^= state >> np.uint64(shift)
        state *= np.uint64(factor)
    state ^= state >> np.uint64(31)
    state >>= np.uint64(32)
    return state.view(np.int64)


def bag_size(fraction: float, count: int) -> int:
    """Return floor(q x count), at least one. In binary, 0.29 x 100 falls just short of 29."""
    return max(1, int(fraction * count + 1e-9))


def choose(key: Sequence[object], bags: Sequence[int], count: int, size: int) -> np.ndarray:
    """Return (bags, size) distinct positions below ``count``, in random order."""
    # With its position in its low bits, each number is distinct and any sort is stable.
    marked = uniforms(key, bags, count) << 31 | np.arange(count)
    return np.sort(marked, axis=1)[:, :size] & (1 << 31) - 1


def draw_counts(
    key: Sequence[object], bags: Sequence[int], count: int, fraction: float, *, replace: bool
) -> np.ndarray:
    """Return (bags, count): how many times each of ``count`` things is in each bag."""
    size, key = bag_size(fraction, count), (*key, float(fraction))
    drawn = uniforms(key, bags, size) * count >> 32 if replace else choose(key, bags, count, size)
    drawn = drawn + count * np.arange(len(bags))[:, None]
    return np.bincount(drawn.ravel(), minlength=len(bags) * count).reshape(len(bags), count)
