"""Slaney's mel bands, the cepstral coefficients on them, and their deltas."""

from functools import cache

import numpy as np

from tagbag.features.mirex.frames import SHORT, SILENT, Framing, Track

BANDS = 40
NAMES = tuple(f"mfcc{rank}" for rank in range(1, 14))


@cache
def mel_bands(framing: Framing) -> np.ndarray:
    """Return (bins, 40) triangles of unit area: 13 linear, then logarithmic up to 6,855 Hz.

    The bins above the last triangle are left off.
    """
    linear = 400 / 3 + 200 / 3 * np.arange(13)
    edges = np.append(linear, linear[-1] * 1.0711703 ** np.arange(1, BANDS - 10))
    low, centre, high = edges[:-2], edges[1:-1], edges[2:]
    hertz = framing.hertz[framing.hertz < edges[-1], None]
    triangles = np.minimum((hertz - low) / (centre - low), (high - hertz) / (high - centre))
    return (np.maximum(triangles, 0) * 2 / (high - low)).astype(np.float32)


@cache
def _cosines() -> np.ndarray:
    """Return the (bands, 13) orthonormal DCT-II without its constant term."""
    angles = np.outer(np.arange(BANDS) + 0.5, np.arange(1, len(NAMES) + 1)) * np.pi / BANDS
    return (np.cos(angles) * (2 / BANDS) ** 0.5).astype(np.float32)


def mfcc(spectra: np.ndarray) -> np.ndarray:
    """Return (frames, 13) coefficients of short-frame magnitudes; NaN for silent frames."""
    filters = mel_bands(SHORT)
    bands = spectra[:, : len(filters)] @ filters
    coefficients = np.log10(bands + np.float32(1e-16)) @ _cosines()
    coefficients[spectra.max(axis=1) < SILENT] = np.nan
    return coefficients


def delta(track: Track, prefix: str) -> Track:
    """Return the regression slope per frame over two frames each side, where there are two."""
    x = track.values
    count = max(len(x) - 4, 0)
    slope = (2 * (x[4:] - x[:count]) + x[3 : 3 + count] - x[1 : 1 + count]) / 10
    return Track(tuple(prefix + name for name in NAMES), track.positions[2 : 2 + count], slope)
