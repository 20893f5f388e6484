"""The amplitude envelope of a gammatone filter bank, from which onsets and tempo are read."""

from functools import cache

import numpy as np

from tagbag.audio.recording import Recording
from tagbag.compiled import kernel
from tagbag.features.mirex.frames import RATE

DECIMATION = 16
ENVELOPE_RATE = RATE / DECIMATION
BANDS = 40
LANES = 48  # the bands, and idle ones up to a whole number of vector registers
BLOCK = 1 << 18  # samples
MARGIN = 1 << 13  # samples; the filters forget their start to within 1e-8


def envelope(recording: Recording) -> np.ndarray:
    """Return the summed, rectified bands, smoothed over 20 ms, at ENVELOPE_RATE."""
    curve = np.empty(-(-recording.length // DECIMATION), np.float32)
    decay = np.exp(-1 / (0.02 * RATE))
    for start in range(0, recording.length, BLOCK):
        first, last = max(start - MARGIN, 0), min(start + BLOCK + MARGIN, recording.length)
        level = _rectified_sum(recording.read(first, last), _gammatones())
        _smooth(level, decay)
        kept = level[start - first :][:BLOCK:DECIMATION]
        curve[start // DECIMATION :][: len(kept)] = kept
    return curve


@cache
def _gammatones() -> np.ndarray:
    """Return Slaney's (1993) fourth-order gammatones, evenly spaced in ERB from 50 Hz.

    A band is four sections g (1 + b z^-1) / (1 + a1 z^-1 + a2 z^-2) that differ only in b, with
    unit gain at its centre. The rows are g, a1, a2 and the four b, and the columns are LANES.
    """
    corner = 9.26449 * 24.7  # Hz; the equivalent rectangular bandwidth is 24.7 (1 + f / corner)
    centres = np.geomspace(RATE / 2 + corner, 50 + corner, BANDS + 1)[1:] - corner
    angle = 2 * np.pi * centres / RATE
    radius = np.exp(-2 * np.pi * 1.019 * 24.7 * (1 + centres / corner) / RATE)
    a1, a2 = -2 * radius * np.cos(angle), radius**2
    slopes = np.array([1 + 2**0.5, -1 - 2**0.5, 2**0.5 - 1, 1 - 2**0.5])[:, None]
    b = -radius * (np.cos(angle) + slopes * np.sin(angle))
    delay = np.exp(-1j * angle)
    response = np.abs((1 + b * delay) / (1 + a1 * delay + a2 * delay**2)).prod(axis=0)
    bank = np.vstack([1 / response, a1, a2, b])
    return np.pad(bank, ((0, 0), (0, LANES - BANDS))).astype(np.float32)


@kernel
def _section(x: float, work: np.ndarray, section: int, band: int) -> float:
    """Pass one sample through a section, in direct form II."""
    a1, a2, b = work[LANES + band], work[2 * LANES + band], work[(3 + section) * LANES + band]
    state = (7 + 2 * section) * LANES + band
    w1, w2 = work[state], work[state + LANES]
    w = x - a2 * w2 - a1 * w1
    work[state], work[state + LANES] = w, w1
    return w + b * w1


@kernel
def _rectified_sum(signal: np.ndarray, bank: np.ndarray) -> np.ndarray:
    """Return the sum over bands of |output|, filtering backwards in time.

    The bands then ring before an attack and not after it. Coefficients and states share one
    array at fixed offsets, so that the compiler sees no overlap and vectorises across bands.
    """
    work = np.zeros(15 * LANES, np.float32)
    for row in range(7):
        for band in range(LANES):
            work[row * LANES + band] = bank[row, band]
    level = np.empty(len(signal), np.float32)
    for n in range(len(signal) - 1, -1, -1):
        # The offset keeps silence from decaying to subnormal numbers, which are slow.
        x, total = signal[n] + np.float32(1e-15), np.float32(0)
        for band in range(LANES):
            y = _section(x * work[band], work, 0, band)
            y = _section(y, work, 1, band)
            y = _section(y, work, 2, band)
            total += abs(_section(y, work, 3, band))
        level[n] = total
    return level


@kernel
def _smooth(level: np.ndarray, decay: float) -> None:
    """Apply y[n] = (1 - decay) x[n] + decay y[n - 1] in place, backwards and then forwards."""
    y = 0.0
    for n in range(len(level) - 1, -1, -1):
        y = (1 - decay) * level[n] + decay * y
        level[n] = y
    y = 0.0
    for n in range(len(level)):
        y = (1 - decay) * level[n] + decay * y
        level[n] = y
