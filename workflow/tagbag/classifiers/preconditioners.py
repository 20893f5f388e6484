"""Multiplying by the inverse of ``I + 2C X'X``, exactly or nearly."""

from collections.abc import Callable

import numpy as np

SKETCH = 64  # leading directions that the approximate inverse treats exactly
MAX_TAIL = 60  # past this, the extra iterations cost more than the exact inverse does

Inverse = Callable[[np.ndarray], np.ndarray]  # acts on each row


def _invert_factor(matrix: np.ndarray) -> None:
    """Overwrite ``LL'`` with the inverse of L, by halves: matrix products outrun LAPACK here."""
    if len(matrix) <= 48:
        matrix[:] = np.linalg.inv(np.linalg.cholesky(matrix))
        return
    half = len(matrix) // 2
    first, second = matrix[:half, :half], matrix[half:, half:]
    _invert_factor(first)
    below = matrix[half:, :half] @ first.T
    second -= below @ below.T
    _invert_factor(second)
    np.matmul(second, -below @ first, out=matrix[half:, :half])
    matrix[:half, half:] = 0


def inverse_root(products: np.ndarray, ridge: float) -> np.ndarray:
    """Overwrite ``products`` with R such that ``R'R`` is the inverse of ``products + ridge I``."""
    np.einsum("ii->i", products)[:] += ridge
    _invert_factor(products)
    return products


def exact_inverse(products: np.ndarray, C: float) -> Inverse:
    """Invert ``I + 2C products``."""
    root = inverse_root(2 * C * products, 1)
    return lambda vectors: vectors @ root.T @ root


def sketched_inverse(rows: np.ndarray, C: float) -> Inverse | None:
    """Invert in the leading directions, and take the rest of the spectrum as flat, if that pays.

    The directions come from one power iteration on differences of rows.
    """
    if rows.shape[1] < 8 * SKETCH:
        return None
    spaced = rows[:: len(rows) // (SKETCH + 1)][: SKETCH + 1]
    probes = np.diff(spaced, axis=0)
    probes[0] = spaced.mean(axis=0)
    basis = np.linalg.qr((probes @ rows.T @ rows).T)[0]
    projected = rows @ basis
    values, vectors = np.linalg.eigh(projected.T @ projected)
    tail = 1 + 4 * C * max(float(values[0]), 0)
    if tail > MAX_TAIL:
        return None
    basis = basis @ vectors
    scales = 1 / (1 + 2 * C * np.maximum(values, 0)) - 1 / tail
    return lambda vectors: vectors / tail + (vectors @ basis * scales) @ basis.T
