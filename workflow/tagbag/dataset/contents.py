"""The identity of a precomputed clip."""

import hashlib

import numpy as np


def values_hash(values: np.ndarray) -> str:
    """Hash the values, since a clip may share its file with others."""
    return hashlib.sha256(np.ascontiguousarray(values, float).data).hexdigest()[:24]
