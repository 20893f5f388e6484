"""Lasso codes of many frames under one dictionary."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_matrix

from tagbag.errors import TagbagError
from tagbag.words.descent import WorkingSet, encode_block
from tagbag.words.lanes import WIDTH

FRAMES_PER_BLOCK = 128


def _aligned(*shape: int) -> np.ndarray:
    """Return float32 zeros that start on a cache line."""
    size = int(np.prod(shape))
    spare = np.zeros(size + WIDTH, np.float32)
    skip = -spare.ctypes.data % 64 // 4
    return spare[skip : skip + size].reshape(shape)


def _padded(count: int) -> int:
    """Round up to an odd number of cache lines, so that a matrix's rows use all of the cache."""
    return (-(-count // WIDTH) | 1) * WIDTH


def encoder(
    dictionary: np.ndarray, penalty: float, *, tolerance: float = 1e-6
) -> Callable[[np.ndarray], csr_matrix]:
    """Return a function from float32 (frames, dims) to codes, whose rows are not sorted."""
    count, dims = dictionary.shape
    width = _padded(count)
    padded = np.zeros((width, dims), np.float32)
    padded[:count] = dictionary
    gram = np.matmul(padded, padded.T, out=_aligned(width, width))
    reach = float(np.sqrt(gram.diagonal().max()))
    columns = np.ascontiguousarray(padded.T)
    slots = _padded(min(count, 3 * dims + 64) + 1)
    work = WorkingSet(
        atoms=np.zeros(slots, np.uint32),
        weights=_aligned(slots),
        correlations=_aligned(slots),
        inverse_norms=_aligned(slots),
        gram=_aligned(slots, slots),
        factor=_aligned(slots, slots),
        reciprocals=_aligned(slots),
        moves=_aligned(slots),
        listed=np.zeros(slots + 4, np.uint32),
    )
    starts, correlations = _aligned(FRAMES_PER_BLOCK, width), _aligned(width)
    block_atoms = np.empty(FRAMES_PER_BLOCK * slots, np.int32)
    block_weights = np.empty(FRAMES_PER_BLOCK * slots, np.float32)

    def encode(frames: np.ndarray) -> csr_matrix:
        atoms, weights = [block_atoms[:0]], [block_weights[:0]]
        ends = np.zeros(len(frames) + 1, np.int64)
        for first in range(0, len(frames), FRAMES_PER_BLOCK):
            block = frames[first : first + FRAMES_PER_BLOCK]
            block_ends = ends[first + 1 : first + 1 + len(block)]
            encode_block(
                work,
                np.matmul(block, columns, out=starts[: len(block)]),
                np.einsum("ij,ij->i", block, block),
                gram,
                reach,
                dims,
                float(penalty),
                tolerance,
                correlations,
                block_atoms,
                block_weights,
                block_ends,
            )
            atoms.append(block_atoms[: block_ends[-1]].copy())
            weights.append(block_weights[: block_ends[-1]].copy())
            block_ends += ends[first]
        parts = np.concatenate(weights), np.concatenate(atoms), ends
        return csr_matrix(parts, shape=(len(frames), count))

    return encode


def sparse_encode(X: ArrayLike, dictionary: ArrayLike, penalty: float) -> csr_matrix:
    """Return the codes ``a`` that minimise ``0.5 * |x - aD|^2 + penalty * |a|_1``.

    Parameters
    ----------
    X : (frames, dims)
    dictionary : (atoms, dims)
        The atoms need not have unit norm, and may repeat.
    penalty : float, above zero

    Returns
    -------
    (frames, atoms) float32 CSR matrix
    """
    frames, atoms = np.asarray(X, np.float32), np.asarray(dictionary, np.float32)
    if frames.ndim != 2 or atoms.ndim != 2 or frames.shape[1] != atoms.shape[1] or not atoms.size:
        raise TagbagError(
            f"X must be frames x dims and the dictionary atoms x dims, not {frames.shape} and "
            f"{atoms.shape}."
        )
    if not (np.isfinite(frames).all() and np.isfinite(atoms).all()):
        raise TagbagError("X and the dictionary must not hold NaN or infinity.")
    if not 0 < penalty < np.inf:
        raise TagbagError(f"The penalty must be above zero, not {penalty}.")
    codes = encoder(atoms, penalty)(frames)
    codes.sort_indices()
    return codes
