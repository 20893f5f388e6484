"""PCA whitening of stacked frames."""

import numpy as np
from scipy.linalg import eigh


def fit_whitening(stacks: np.ndarray, variance: float) -> tuple[np.ndarray, np.ndarray]:
    """Return the mean and the (dims, m) projection on the m components that hold ``variance``."""
    mean = stacks.mean(axis=0, dtype=np.float64).astype(np.float32)
    centred = stacks - mean
    values, vectors = eigh(centred.T @ centred / len(stacks), driver="evd", check_finite=False)
    values, vectors = values[::-1], vectors[:, ::-1]
    # Components below this are rounding error, which whitening would blow up.
    values = np.maximum(values[: max(1, np.sum(values > 1e-6 * values[0]))], 1e-12)
    kept = int(np.searchsorted(np.cumsum(values, dtype=float), variance * values.sum())) + 1
    kept = min(kept, len(values))
    return mean, np.ascontiguousarray(vectors[:, :kept] / np.sqrt(values[:kept]))


def whiten(stacks: np.ndarray, mean: np.ndarray, projection: np.ndarray) -> np.ndarray:
    """Project, then scale each row to unit norm, which makes a penalty of 1/sqrt(m) sparse."""
    white = stacks @ projection
    white -= mean @ projection
    white /= np.maximum(np.linalg.norm(white, axis=1, keepdims=True), 1e-3)
    return white
