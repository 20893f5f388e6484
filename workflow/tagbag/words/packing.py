"""A sparse code's entry in four bytes: its weight's leading 18 bits, then its atom's number."""

import numpy as np
from scipy.sparse import csr_matrix

ATOM_BITS = 14
_ATOM = np.uint32(2**ATOM_BITS - 1)


def rounded(weights: np.ndarray) -> np.ndarray:
    """Round float32 weights to what an entry holds, which is within 0.1%."""
    return ((weights.view(np.uint32) + (_ATOM + 1) // 2) & ~_ATOM).view(np.float32)


def pack(codes: csr_matrix) -> tuple[np.ndarray, np.ndarray]:
    """Return the entries of codes whose weights are `rounded`, and where each instance's begin."""
    return codes.data.view(np.uint32) | codes.indices.astype(np.uint32), codes.indptr


def unpack(entries: np.ndarray, starts: np.ndarray, atoms: int) -> csr_matrix:
    parts = (entries & ~_ATOM).view(np.float32), (entries & _ATOM).view(np.int32), starts
    return csr_matrix(parts, shape=(len(starts) - 1, atoms))
