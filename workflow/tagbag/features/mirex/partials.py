"""Features of the peaks of the short-frame spectrum: roughness and irregularity."""

from functools import cache

import numpy as np

from tagbag.compiled import kernel
from tagbag.features.mirex.frames import SHORT, SILENT
from tagbag.features.mirex.peaks import contrasting_peaks

NAMES = ("roughness", "irregularity")
CONTRAST = 0.01
SEMITONE = 2 ** (1 / 12)


def roughness_and_irregularity(spectra: np.ndarray, loudest: float) -> np.ndarray:
    """Return (frames, 2) values from the peaks that stand out by 1% of ``loudest``."""
    peaks = contrasting_peaks(spectra, max(CONTRAST * loudest, SILENT), 0.0)
    return _measure(spectra, peaks, _dissonance())


@cache
def _dissonance() -> np.ndarray:
    """Return Sethares's curve by (lower bin, distance in bins), up to 2,750 Hz apart.

    d = exp(-3.5 s df) - exp(-5.75 s df), where s = 0.24 / (0.021 f + 19).
    """
    hertz = SHORT.hertz
    distance = 0.24 / (0.021 * hertz[:, None] + 19) * hertz[:256]
    return (np.exp(-3.5 * distance) - np.exp(-5.75 * distance)).astype(np.float32)


@kernel
def _roughness(bins: np.ndarray, heights: np.ndarray, dissonance: np.ndarray) -> float:
    """Return the sum over pairs of peaks of both heights times their dissonance."""
    total = 0.0
    for low in range(len(bins)):
        curve, against = dissonance[bins[low]], 0.0
        for high in range(low + 1, len(bins)):
            distance = bins[high] - bins[low]
            if distance >= len(curve):
                break
            against += heights[high] * curve[distance]
        total += heights[low] * against
    return total


@kernel
def _irregularity(bins: np.ndarray, heights: np.ndarray) -> float:
    """Return Jensen's sum((a[k] - a[k + 1])^2) / sum(a[k]^2), or 0 without peaks.

    Going upwards, the weaker of two peaks less than a semitone apart is dropped first.
    """
    kept = np.empty(len(bins))
    count, last = 0, 0
    for peak in range(len(bins)):
        if count == 0 or bins[peak] >= last * SEMITONE:
            count += 1
        elif heights[peak] <= kept[count - 1]:
            continue
        kept[count - 1], last = heights[peak], bins[peak]
    steps = energy = 0.0
    for k in range(count):
        energy += kept[k] ** 2
        if k > 0:
            steps += (kept[k] - kept[k - 1]) ** 2
    return steps / energy if count else 0.0


@kernel
def _measure(spectra: np.ndarray, peaks: np.ndarray, dissonance: np.ndarray) -> np.ndarray:
    values = np.empty((len(spectra), 2), np.float32)
    bins, heights = np.empty(spectra.shape[1], np.int64), np.empty(spectra.shape[1])
    for frame in range(len(spectra)):
        count = 0
        for k in range(spectra.shape[1]):
            bins[count], heights[count] = k, spectra[frame, k]
            count += peaks[frame, k]
        values[frame, 0] = _roughness(bins[:count], heights[:count], dissonance)
        values[frame, 1] = _irregularity(bins[:count], heights[:count])
    return values
