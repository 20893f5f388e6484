"""Lasso codes of many frames under one dictionary."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_matrix

from tagbag.errors import TagbagError
from tagbag.lanes import LINE, SHORT_WIDTH, WIDTH, aligned
from tagbag.words.descent import encode_block
from tagbag.words.screening import round_to_shorts
from tagbag.words.working_set import FULL_SCALE, Problem, WorkingSet

FRAMES_PER_BLOCK = 256


def _working_set(slots: int, atoms: int) -> WorkingSet:
    # An odd number of cache lines a row, so that a column uses all of the cache.
    slots = (-(-slots // WIDTH) | 1) * WIDTH
    return WorkingSet(
        atoms=np.zeros(slots, np.int32),
        weights=aligned(slots),
        correlations=aligned(slots),
        inverse_norms=aligned(slots),
        gram=aligned(slots, slots),
        factor=aligned(slots, slots),
        reciprocals=aligned(slots),
        moves=aligned(slots),
        listed=np.zeros(max(slots, atoms) + 4, np.uint32),
        sizes=aligned(atoms, dtype=np.int16),
        rough_weights=np.zeros(slots, np.int16),
    )


def _problem(columns: np.ndarray, count: int, penalty: float, tolerance: float) -> Problem:
    """Prepare the Gram matrices of the ``count`` atoms in the first columns."""
    width, atoms = columns.shape[1] - LINE // 2, columns[:, :count]
    gram = np.matmul(columns.T[:width], columns, out=aligned(width, columns.shape[1]))
    rough = aligned(*gram.shape, dtype=np.int16)
    norms = gram.diagonal()[:count].astype(float)
    reach = max(math.sqrt(norms.max()), 1e-15)
    close = round_to_shorts(gram.ravel(), FULL_SCALE / reach**2, rough.ravel())
    # Errors of 1e-5 matter if an atom is short or has a near copy, or if all lie in a few dims.
    spread = norms.min() > 0.995 * norms.max() and close == count
    spread = spread and norms.sum() ** 2 > 24 * np.square(atoms @ atoms.T, dtype=float).sum()
    return Problem(gram, rough, reach, bool(spread), len(columns), float(penalty), tolerance)


def encoder(
    dictionary: np.ndarray, penalty: float, *, tolerance: float = 2e-6
) -> Callable[[np.ndarray], csr_matrix]:
    """Return a function from float32 (frames, dims) to codes, whose rows are in order of atom."""
    count, dims = dictionary.shape
    width = count + -count % (2 * SHORT_WIDTH)
    columns = np.zeros((dims, width + LINE // 2), np.float32)  # an odd number of lines of int16
    columns[:, :count] = dictionary.T
    problem = _problem(columns, count, penalty, tolerance)
    work = _working_set(min(count, 3 * dims + 64) + 5, width)
    starts = aligned(FRAMES_PER_BLOCK, width)
    block_atoms = np.empty(FRAMES_PER_BLOCK * len(work.atoms), np.int32)
    block_weights = np.empty(len(block_atoms), np.float32)

    def encode(frames: np.ndarray) -> csr_matrix:
        atoms, weights = [block_atoms[:0]], [block_weights[:0]]
        ends = np.zeros(len(frames) + 1, np.int64)
        for first in range(0, len(frames), FRAMES_PER_BLOCK):
            block = frames[first : first + FRAMES_PER_BLOCK]
            block_ends = ends[first + 1 : first + 1 + len(block)]
            products = np.matmul(block, columns[:, :width], out=starts[: len(block)])
            energies = np.einsum("ij,ij->i", block, block)
            encode_block(problem, work, products, energies, block_atoms, block_weights, block_ends)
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
    return encoder(atoms, penalty)(frames)
