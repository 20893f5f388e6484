"""Peak picking by contrast, and the position of a peak between samples."""

import numpy as np

from tagbag.compiled import kernel


@kernel
def contrasting_peaks(curves: np.ndarray, contrast: float, before: float) -> np.ndarray:
    """Mark each row's maxima that the curve both rises to and falls from by over ``contrast``.

    ``before`` is the level ahead of the first sample; with infinity, that sample is never a peak.
    """
    peaks = np.zeros(curves.shape, np.bool_)
    for row in range(len(curves)):
        curve = curves[row]
        rising, top = False, 0
        extreme = before
        for at in range(len(curve)):
            value = curve[at]
            if not rising:
                if value < extreme:
                    extreme = value
                elif value - extreme > contrast:
                    rising, top, extreme = True, at, value
            elif value > extreme:
                top, extreme = at, value
            elif extreme - value > contrast:
                peaks[row, top] = True
                rising, extreme = False, value
    return peaks


def local_maxima(curves: np.ndarray) -> np.ndarray:
    """Mark the samples of each row that top both neighbours; the ends have only one."""
    inner = curves[:, 1:-1]
    maxima = np.zeros(curves.shape, bool)
    maxima[:, 1:-1] = (inner > curves[:, :-2]) & (inner >= curves[:, 2:])
    return maxima


def highest_peak(curves: np.ndarray, heights: np.ndarray) -> np.ndarray:
    """Return the position of each row's local maximum that is largest in ``heights``.

    A parabola through three samples of the curve refines it. NaN if no height there is positive.
    """
    candidates = np.where(local_maxima(curves), heights, 0)
    top = candidates.argmax(axis=1)
    rows = np.flatnonzero(candidates.max(axis=1) > 0)
    left, middle, right = (curves[rows, top[rows] + step].astype(float) for step in (-1, 0, 1))
    positions = np.full(len(curves), np.nan)
    positions[rows] = top[rows] + 0.5 * (left - right) / ((left - middle) + (right - middle))
    return positions
