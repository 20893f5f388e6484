"""Lasso codes from SPAMS's LARS, as the paper computed them."""

from collections.abc import Callable

import numpy as np
import spams
from scipy.sparse import csr_matrix


def encoder(dictionary: np.ndarray, penalty: float) -> Callable[[np.ndarray], csr_matrix]:
    atoms = np.asfortranarray(dictionary.T)

    def encode(frames: np.ndarray) -> csr_matrix:
        signals = np.asfortranarray(frames.T, atoms.dtype)
        return spams.lasso(signals, D=atoms, lambda1=penalty, mode=2, numThreads=1).T

    return encode
