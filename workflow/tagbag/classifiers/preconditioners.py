"""Multiplying by the inverse of ``I + 2C X'X``."""

from collections.abc import Callable

import numpy as np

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
