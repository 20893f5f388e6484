"""PCA whitening of stacked frames."""

from contextlib import suppress
from functools import reduce
from operator import iadd

import numpy as np

BLOCK = 4000  # rows centred at once, in place of a second copy of them all
LEADING = 160  # components; of over ten times as many dims, Lanczos's method finds them sooner


def _components(covariance: np.ndarray, variance: float) -> tuple[np.ndarray, np.ndarray]:
    """Return eigenvalues in rising order and their vectors: all, or enough to hold ``variance``."""
    from scipy.linalg import eigh  # slow to import, and whitening alone does not need it
    from scipy.sparse.linalg import ArpackError, eigsh

    if len(covariance) > 10 * LEADING and variance < 0.95:
        start = np.random.default_rng(0).standard_normal(len(covariance), np.float32)
        with suppress(ArpackError):
            values, vectors = eigsh(covariance, LEADING, which="LA", v0=start, tol=1e-4, maxiter=10)
            if values.sum() > variance * covariance.trace():
                return values, vectors
    return eigh(covariance, driver="evd", check_finite=False)


def fit_whitening(stacks: np.ndarray, variance: float) -> tuple[np.ndarray, np.ndarray]:
    """Return the mean and the (dims, m) projection on the m components that hold ``variance``."""
    mean = stacks.mean(axis=0, dtype=np.float64).astype(np.float32)
    blocks = (stacks[at : at + BLOCK] - mean for at in range(0, len(stacks), BLOCK))
    covariance = reduce(iadd, (centred.T @ centred for centred in blocks)) / len(stacks)
    values, vectors = _components(covariance, variance)
    values, vectors = values[::-1], vectors[:, ::-1]
    # Components below this are rounding error, which whitening would blow up.
    noise = values <= 1e-6 * values[0]
    total = covariance.trace(dtype=float) - values[noise].sum(dtype=float)
    values = np.maximum(values[: max(1, np.sum(~noise))], 1e-12)
    kept = int(np.searchsorted(np.cumsum(values, dtype=float), variance * total)) + 1
    kept = min(kept, len(values))
    return mean, np.ascontiguousarray(vectors[:, :kept] / np.sqrt(values[:kept]))


def whiten(stacks: np.ndarray, mean: np.ndarray, projection: np.ndarray) -> np.ndarray:
    """Project, then scale each row to unit norm, which makes a penalty of 1/sqrt(m) sparse."""
    # Stacks are views that overlap. Cut at their hop, the parts can be multiplied without a copy.
    hop = stacks.strides[0] // stacks.itemsize if stacks.strides[1] == stacks.itemsize else 0
    hop = hop if hop > 0 else len(projection)
    white = stacks[:, :hop] @ projection[:hop]
    for at in range(hop, len(projection), hop):
        white += stacks[:, at : at + hop] @ projection[at : at + hop]
    white -= mean @ projection
    white /= np.maximum(np.linalg.norm(white, axis=1, keepdims=True), 1e-3)
    return white
