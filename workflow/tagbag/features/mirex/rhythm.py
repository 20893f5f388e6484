"""Tempo and attacks, from the amplitude envelope."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from tagbag.compiled import kernel
from tagbag.features.mirex.envelope import DECIMATION, ENVELOPE_RATE
from tagbag.features.mirex.frames import SILENT, Track
from tagbag.features.mirex.peaks import contrasting_peaks, highest_peak
from tagbag.features.mirex.periodicity import enhanced

ATTACK_NAMES = ("attack_slope", "attack_time")
SIZE, HOP, POINTS = 4135, 414, 6400  # envelope samples: 3 s, 0.3 s, and room for the longest lag
SHORTEST, LONGEST = (int(60 / bpm * ENVELOPE_RATE) for bpm in (200, 40))
FRAMES_PER_BLOCK = 64
SIGMA = 20  # envelope samples
CONTRAST = 0.05


def tempo(envelope: np.ndarray) -> Track:
    """Return the tempo of each 3 s frame in BPM, or NaN. A shorter clip is one frame."""
    size = min(SIZE, len(envelope))
    if size < 2 * SHORTEST:
        return Track(("tempo",), np.zeros(0), np.zeros((0, 1), np.float32))
    frames = sliding_window_view(envelope, size)[::HOP]
    starts = range(0, len(frames), FRAMES_PER_BLOCK)
    periods = np.concatenate([_beat_period(frames[at : at + FRAMES_PER_BLOCK]) for at in starts])
    positions = (np.arange(len(frames)) * HOP + size / 2) * DECIMATION
    return Track(("tempo",), positions, (60 * ENVELOPE_RATE / periods[:, None]).astype(np.float32))


def attacks(envelope: np.ndarray) -> Track:
    """Return, at each onset, the slope (per second) and the duration of the rise to its peak."""
    gaussian = np.exp(-0.5 * (np.arange(-4 * SIGMA, 4 * SIGMA + 1) / SIGMA) ** 2)
    smooth = _convolve(np.pad(envelope, 4 * SIGMA), (gaussian / gaussian.sum()).astype(np.float32))
    contrast = max(CONTRAST * float(np.ptp(smooth)), SILENT)
    peaks = np.flatnonzero(contrasting_peaks(smooth[None], contrast, np.inf))
    starts = _rise_starts(smooth, peaks)
    seconds = (peaks - starts) / ENVELOPE_RATE
    values = np.column_stack([(smooth[peaks] - smooth[starts]) / seconds, seconds])
    return Track(ATTACK_NAMES, peaks * float(DECIMATION), values.astype(np.float32))


def _beat_period(frames: np.ndarray) -> np.ndarray:
    """Return the lag at which the envelope's derivative best repeats.

    Lags are weighted by the resonance curve of Toiviainen and Snyder (2003), which peaks at 0.5 s.
    """
    change = np.diff(frames, axis=1)
    change -= change.mean(axis=1, keepdims=True)
    correlation = fft.irfft(np.abs(fft.rfft(change, POINTS)) ** 2)
    correlation = correlation[:, : min(LONGEST + 2, frames.shape[1] // 2 + 2)].copy()
    correlation[correlation[:, 0] < SILENT**2] = 0
    seconds = np.maximum(np.arange(correlation.shape[1]), 1) / ENVELOPE_RATE
    resonance = np.maximum(1 - 0.25 * np.log2(seconds / 0.5) ** 2, 0)
    return highest_peak(correlation, enhanced(correlation, SHORTEST) * resonance)


@kernel
def _convolve(padded: np.ndarray, window: np.ndarray) -> np.ndarray:
    smooth = np.empty(len(padded) - len(window) + 1, np.float32)
    for n in range(len(smooth)):
        part, total = padded[n:], np.float32(0)
        for k in range(len(window)):
            total += part[k] * window[k]
        smooth[n] = total
    return smooth


@kernel
def _rise_starts(curve: np.ndarray, peaks: np.ndarray) -> np.ndarray:
    """Return where the curve leaves the minimum before each peak.

    The first thousandth of the rise does not count: after silence it is the smoothing's long tail.
    """
    starts = np.empty_like(peaks)
    for index, peak in enumerate(peaks):
        start = peak - 1
        while start > 0 and curve[start - 1] < curve[start]:
            start -= 1
        foot = curve[start] + 1e-3 * (curve[peak] - curve[start])
        while curve[start + 1] < foot:
            start += 1
        starts[index] = start
    return starts
