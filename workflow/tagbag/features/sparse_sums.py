"""Summing a clip's sparse codes in all of its bags at once."""

from typing import Any

import numpy as np

from tagbag.compiled import kernel
from tagbag.lanes import WIDTH, aligned, load, store, unsigned


@kernel
def _add_codes(
    starts: np.ndarray, atoms: np.ndarray, weights: np.ndarray, counts: np.ndarray, sums: np.ndarray
) -> None:
    for instance in range(len(counts)):
        bags = load(counts, instance * WIDTH)
        for entry in range(unsigned(starts[instance]), unsigned(starts[instance + 1])):
            at = atoms[entry] * WIDTH
            store(sums, at, load(sums, at) + abs(weights[entry]) * bags)


def summed_magnitudes(codes: Any, counts: np.ndarray) -> np.ndarray:
    """Return ``counts @ abs(codes)`` for (bags, instances) counts and codes in CSR form."""
    sums = np.empty((len(counts), codes.shape[1]), np.float32)
    for first in range(0, len(counts), WIDTH):
        part, bags = counts[first : first + WIDTH], np.zeros((codes.shape[0], WIDTH), np.float32)
        bags[:, : len(part)] = part.T
        by_atom = aligned(codes.shape[1], WIDTH)
        _add_codes(codes.indptr, codes.indices, codes.data, bags, by_atom)
        sums[first : first + WIDTH] = by_atom[:, : len(part)].T
    return sums
