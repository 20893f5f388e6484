"""Segment boundaries from Foote's (2000) novelty curve."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tagbag.features.mirex.frames import RATE, Track
from tagbag.features.mirex.peaks import contrasting_peaks

KERNEL = 128  # frames, or 6.4 s
CONTRAST = 0.1  # of the curve's range
LEAST_CONTRAST = 0.02  # or a clip that never changes would be cut at random
MOST_CONTRAST = 0.04  # or one pause would hide every lesser change in a long song
SHORTEST = RATE // 2  # samples
STEPS_PER_BLOCK = 128


def boundaries(cepstra: Track) -> list[float]:
    """Return the samples at which new segments start, given half-overlapping frames' MFCCs."""
    positions = cepstra.positions[::2]
    curve = novelty(cepstra.values[::2])
    contrast = min(max(CONTRAST * float(np.ptp(curve)), LEAST_CONTRAST), MOST_CONTRAST)
    peaks = contrasting_peaks(curve[None], contrast, np.inf)[0]
    cuts = [0.0]
    for frame in np.flatnonzero(peaks):
        cut = (positions[frame - 1] + positions[frame]) / 2
        if cuts[-1] + SHORTEST <= cut <= positions[-1] - SHORTEST:
            cuts.append(cut)
    return cuts[1:]


def novelty(vectors: np.ndarray) -> np.ndarray:
    """Return the novelty just before each of (frames, dims) vectors; NaN rows stand for silence.

    With S[i, j] = exp(-cosine distance), the novelty is g'Sg, where g is a Gaussian around the
    step, negative before it and positive after, each half summing to one in size; gg' is the
    checkerboard. Only blocks along the diagonal of S are computed. The clip is mirrored at its
    ends, so that starting and stopping are not novel.
    """
    silent = np.isnan(vectors).any(axis=1, keepdims=True)
    # Silence gets an axis of its own: like itself, and unlike any sound.
    units = np.hstack([np.where(silent, 0, vectors), silent]).astype(np.float32)
    units /= np.maximum(np.linalg.norm(units, axis=1, keepdims=True), 1e-12)
    units = np.pad(units, ((KERNEL // 2, KERNEL // 2), (0, 0)), mode="symmetric")
    offsets = (np.arange(KERNEL) - (KERNEL - 1) / 2) / (KERNEL / 2)
    taper = np.exp(-4 * offsets**2)
    g = np.pad(np.sign(offsets) * taper * 2 / taper.sum(), STEPS_PER_BLOCK - 1)
    shifted = sliding_window_view(g, KERNEL + STEPS_PER_BLOCK - 1)[::-1].astype(np.float32)
    curve = np.empty(len(vectors), np.float32)
    for first in range(0, len(curve), STEPS_PER_BLOCK):
        steps = min(STEPS_PER_BLOCK, len(curve) - first)
        near = units[first : first + steps + KERNEL - 1]
        G = shifted[:steps, : len(near)]
        curve[first : first + steps] = np.einsum("ij,ij->i", G @ np.exp(near @ near.T - 1), G)
    return curve
