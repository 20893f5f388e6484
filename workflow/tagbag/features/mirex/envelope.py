"""The amplitude envelope of a gammatone filter bank, from which onsets and tempo are read."""

from functools import cache

import numpy as np

from tagbag.audio.recording import Recording
from tagbag.compiled import kernel
from tagbag.features.mirex.frames import RATE
from tagbag.lanes import WIDTH, aligned, dot, load, magnitudes, store, zeros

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
        level = _rectified_sum(recording.read(first, last), _gammatones(), aligned(8, LANES))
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
    bank = aligned(7, LANES)
    bank[:, :BANDS] = np.vstack([1 / response, a1, a2, b])
    return bank


@kernel
def _rectified_sum(signal: np.ndarray, bank: np.ndarray, states: np.ndarray) -> np.ndarray:
    """Return the sum over bands of |output|, filtering backwards in time.

    The bands then ring before an attack and not after it. The sections are in direct form II, and
    take two samples at a time, which halves the traffic to their (8, LANES) ``states``.
    """
    level, ones = np.empty(len(signal), np.float32), zeros() + 1
    # The offset keeps silence from decaying to subnormal numbers, which are slow.
    offset = np.float32(1e-15)
    for n in range(len(signal) - 1, -1, -2):
        first = second = zeros()
        for band in range(0, LANES, WIDTH):
            gain, a1, a2 = load(bank, band), load(bank, LANES + band), load(bank, 2 * LANES + band)
            x, y = gain * (signal[n] + offset), gain * (signal[max(n - 1, 0)] + offset)
            for section in range(4):
                at, b = 2 * section * LANES + band, load(bank, (3 + section) * LANES + band)
                w1, w2 = load(states, at), load(states, at + LANES)
                u = x - a2 * w2 - a1 * w1
                v = y - a2 * w1 - a1 * u
                store(states, at, v)
                store(states, at + LANES, u)
                x, y = u + b * w1, v + b * u
            first, second = first + magnitudes(x), second + magnitudes(y)
        level[max(n - 1, 0)] = dot(second, ones)
        level[n] = dot(first, ones)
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
