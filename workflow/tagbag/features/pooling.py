"""From a clip's instances to the rows that a classifier sees.

``counts`` is (bags, instances): how many times each instance is in each bag. Every method returns
a (rows, dims) array per bag. Missing values are NaN, and stay so if a bag has no other.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

Instances = Any  # (instances, dims): an array, or codes as a sparse matrix or as `packing.Codes`
ROWS_PER_BLOCK = 4096


def sum_sqrt(instances: Instances, counts: np.ndarray) -> np.ndarray:
    """The square root of each dimension's share of the summed magnitudes."""
    if isinstance(instances, np.ndarray):
        sums = counts @ np.abs(np.nan_to_num(instances), dtype=float)
    else:
        from tagbag.features.sparse_sums import summed_magnitudes  # only codes need Numba

        codes = instances if isinstance(instances, tuple) else instances.tocsr()
        sums = summed_magnitudes(codes, counts)
    sums *= 1 / np.maximum(sums.sum(axis=1, keepdims=True), 1e-30)
    return np.sqrt(sums, out=sums)[:, None]


def _moments(instances: Instances, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    instances = instances if isinstance(instances, np.ndarray) else instances.tocsr()
    sums = np.zeros((3, len(counts), instances.shape[1]))
    for at in range(0, instances.shape[0], ROWS_PER_BLOCK):
        block = instances[at : at + ROWS_PER_BLOCK].astype(float)
        block = block if isinstance(block, np.ndarray) else block.toarray()
        weights, missing = counts[:, at : at + ROWS_PER_BLOCK].astype(float), np.isnan(block)
        block[missing] = 0
        sums[0] += weights @ ~missing if missing.any() else weights.sum(axis=1, keepdims=True)
        sums[1] += weights @ block
        sums[2] += weights @ np.square(block, out=block)
    mean, square = sums[1:] / np.where(sums[0] > 0, sums[0], np.nan)
    variance = square - mean**2
    # What is left of equal values is rounding error, which z-scores would blow up.
    return mean, np.sqrt(np.where(variance < 1e-13 * square, 0, variance))


def mean(instances: Instances, counts: np.ndarray) -> np.ndarray:
    return _moments(instances, counts)[0][:, None]


def mean_std(instances: Instances, counts: np.ndarray) -> np.ndarray:
    return np.hstack(_moments(instances, counts))[:, None]


def segments(instances: Instances, counts: np.ndarray) -> list[np.ndarray]:
    """No pooling: each instance is a row with its clip's tags."""
    return [np.repeat(instances, bag, axis=0) for bag in counts]


POOLINGS: dict[str, Callable[[Instances, np.ndarray], Sequence[np.ndarray] | np.ndarray]] = {
    "sum-sqrt": sum_sqrt,
    "mean": mean,
    "mean-std": mean_std,
    "segments": segments,
}
