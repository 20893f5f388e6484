"""A sparse code's entry in four bytes: its weight's leading 18 bits, then its atom's number."""

from typing import Any, NamedTuple

import numpy as np

ATOM_BITS = 14
_ATOM = np.uint32(2**ATOM_BITS - 1)


class Codes(NamedTuple):
    """The parts of a CSR matrix. Pooling needs no more, and SciPy's is slow to make and import."""

    data: np.ndarray
    indices: np.ndarray
    indptr: np.ndarray
    shape: tuple[int, int]

    def tocsr(self) -> Any:
        from scipy.sparse import csr_matrix

        return csr_matrix(self[:3], shape=self.shape)


def rounded(weights: np.ndarray) -> np.ndarray:
    """Round float32 weights to what an entry holds, which is within 0.1%."""
    return ((weights.view(np.uint32) + (_ATOM + 1) // 2) & ~_ATOM).view(np.float32)


def pack(codes: Any) -> tuple[np.ndarray, np.ndarray]:
    """Return the entries of CSR codes with `rounded` weights, and where each instance's begin."""
    return codes.data.view(np.uint32) | codes.indices.astype(np.uint32), codes.indptr


def unpack(entries: np.ndarray, starts: np.ndarray, atoms: int) -> Codes:
    parts = (entries & ~_ATOM).view(np.float32), (entries & _ATOM).view(np.int32), starts
    return Codes(*parts, (len(starts) - 1, atoms))
