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
    groups = -(-len(counts) // WIDTH)
    bags = np.zeros((groups, codes.shape[0], WIDTH), np.float32)
    sums, result = aligned(groups, codes.shape[1], WIDTH), np.empty((len(counts), codes.shape[1]))
    for group in range(groups):
        part = counts[group * WIDTH :][:WIDTH]
        bags[group, :, : len(part)] = part.T
        _add_codes(codes.indptr, codes.indices, codes.data, bags[group], sums[group])
        result[group * WIDTH :][:WIDTH] = sums[group, :, : len(part)].T
    return result
