"""The shape of the short-frame magnitude spectrum, and its change from frame to frame."""

import numpy as np

from tagbag.compiled import kernel
from tagbag.features.mirex.frames import SHORT, SILENT

NAMES = (
    *("centroid", "spread", "skewness", "kurtosis"),
    *("brightness", "rolloff85", "rolloff95", "entropy", "flatness"),
)
BRIGHT = 1500  # Hz
TINY = np.float32(1e-20)  # keeps logarithms finite


def spectral_shape(spectra: np.ndarray) -> np.ndarray:
    """Return (frames, len(NAMES)) values of (frames, bins) magnitudes; NaN for silent frames."""
    hertz = SHORT.hertz.astype(np.float32)
    total = spectra.sum(axis=1)
    total[spectra.max(axis=1) < SILENT] = np.nan
    mean = total / len(hertz)
    values = np.empty((len(spectra), len(NAMES)), np.float32)
    values[:, :4] = moments(spectra, hertz)
    values[:, 4] = spectra[:, np.searchsorted(hertz, BRIGHT) :].sum(axis=1) / total
    values[:, 5:7] = hertz[_rolloff_bins(spectra, total, np.array([0.85, 0.95]))]
    values[:, 7] = _entropy(np.maximum(spectra - mean[:, None], TINY))
    values[:, 8] = np.exp(np.log(spectra + TINY).mean(axis=1)) / mean
    values[np.isnan(total)] = np.nan
    return values


def flux(spectra: np.ndarray, previous: np.ndarray | None) -> np.ndarray:
    """Return each spectrum's Euclidean distance from the one before, if there is one."""
    first = np.nan if previous is None else np.linalg.norm(spectra[0] - previous)
    steps = np.diff(spectra, axis=0)
    return np.append(first, np.sqrt(np.einsum("ij,ij->i", steps, steps)))


def _entropy(weights: np.ndarray) -> np.ndarray:
    """Return -sum(p ln p) / ln(bins) with p = w / sum(w), a row at a time."""
    total = weights.sum(axis=1)
    nats = np.log(total) - np.einsum("ij,ij->i", weights, np.log(weights)) / total
    return nats / np.log(weights.shape[1])


@kernel
def moments(weights: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """Return (rows, 4): mean, deviation, skewness and kurtosis (3 if normal) of ``positions``."""
    values = np.full((len(weights), 4), np.nan, np.float32)
    for index in range(len(weights)):
        row = weights[index]
        total = first = second = third = fourth = 0.0
        for k in range(len(row)):
            total += row[k]
            first += row[k] * np.float64(positions[k])
        mean = first / total
        for k in range(len(row)):
            offset = positions[k] - mean
            term = row[k] * offset * offset
            second += term
            third += term * offset
            fourth += term * offset * offset
        variance = second / total
        values[index, 0], values[index, 1] = mean, np.sqrt(variance)
        if variance > 1e-12:
            values[index, 2] = third / total / variance**1.5
            values[index, 3] = fourth / total / variance**2
    return values


@kernel
def _rolloff_bins(spectra: np.ndarray, totals: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Return the first bins at which the cumulative magnitude reaches each of the rising shares."""
    bins = np.zeros((len(spectra), len(shares)), np.int64)
    for index in range(len(spectra)):
        row = spectra[index]
        k, cumulative = 0, np.float64(row[0])
        for column in range(len(shares)):
            target = shares[column] * totals[index]
            while cumulative < target and k < len(row) - 1:
                k += 1
                cumulative += row[k]
            bins[index, column] = k
    return bins
