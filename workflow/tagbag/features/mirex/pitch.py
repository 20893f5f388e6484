"""Pitch by the two-channel model of Tolonen and Karjalainen (2000), and inharmonicity."""

from collections.abc import Iterator
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from tagbag.audio.recording import Recording
from tagbag.audio.spectra import FRAMES_PER_BLOCK
from tagbag.compiled import inner, kernel
from tagbag.features.mirex.frames import RATE, SHORT, SILENT, magnitudes
from tagbag.features.mirex.peaks import highest_peak
from tagbag.features.mirex.periodicity import enhanced

SHORTEST, LONGEST = RATE // 2400, RATE // 75  # periods in samples
POINTS = 1536  # a frame and the longest period fit, so the correlation does not wrap round
SETTLING = 1024  # samples; the filters forget their start to within 1e-3
WINDOW = np.hanning(SHORT.size + 2)[1:-1].astype(np.float32)


def pitch(recording: Recording) -> np.ndarray:
    """Return the strongest pitch of each short frame in Hz, or NaN."""
    return np.concatenate([_strongest(channels) for channels in _channel_blocks(recording)])


def inharmonicity(spectra: np.ndarray, pitches: np.ndarray) -> np.ndarray:
    """Return the magnitude-weighted mean of twice the distance of f / pitch from a whole number."""
    return _inharmonicity(spectra, SHORT.hertz.astype(np.float32), pitches.astype(np.float32))


def _channel_blocks(recording: Recording) -> Iterator[np.ndarray]:
    """Yield (2, frames, size) blocks: the band below 1 kHz and the envelope of the band above."""
    low, high = _band_pass(4, 70, 1000), _band_pass(2, 1000, 10000)
    count = SHORT.count(recording)
    for first in range(0, count, FRAMES_PER_BLOCK):
        last = min(first + FRAMES_PER_BLOCK, count) - 1
        signal = recording.read(first * SHORT.hop - SETTLING, last * SHORT.hop + SHORT.size)
        channels = _split(signal, low, high)[:, SETTLING:]
        yield sliding_window_view(channels, SHORT.size, axis=1)[:, :: SHORT.hop]


def _strongest(channels: np.ndarray) -> np.ndarray:
    low, high = (np.sqrt(magnitudes(x, WINDOW, POINTS, POINTS // 2 + 1)) for x in channels)
    correlation = fft.irfft(low + high)[:, : LONGEST + 2]
    correlation[correlation[:, 0] < SILENT**0.5] = 0
    return RATE / highest_peak(correlation, enhanced(correlation, SHORTEST))


@cache
def _band_pass(order: int, low: float, high: float) -> tuple[tuple[float, ...], ...]:
    """Return a Butterworth filter of even order as sections g (1 - z^-2) / (1 + a1 z^-1 + a2 z^-2).

    Each section is (g, a1, a2). Tuples let the compiler unroll the cascade.
    """
    lower, upper = np.tan(np.pi * np.array([low, high]) / RATE)
    prototype = np.exp(1j * np.pi * (2 * np.arange(order // 2) + order + 1) / (2 * order))
    middle = prototype * (upper - lower) / 2
    offset = np.sqrt(middle**2 - lower * upper)
    analogue = np.concatenate([middle + offset, middle - offset])
    poles = (1 + analogue) / (1 - analogue)
    gains = (upper - lower) / np.abs(1 - analogue) ** 2
    return tuple(zip(gains, -2 * poles.real, np.abs(poles) ** 2, strict=True))


@inner
def _step(x: float, section: tuple[float, ...], state: np.ndarray, at: int) -> float:
    """Pass one sample through a section. The offset keeps silence from decaying to subnormals."""
    gain, a1, a2 = section
    w = x + 1e-30 - a2 * state[at + 1] - a1 * state[at]
    y = gain * (w - state[at + 1])
    state[at + 1] = state[at]
    state[at] = w
    return y


@kernel
def _split(
    signal: np.ndarray, low: tuple[tuple[float, ...], ...], high: tuple[tuple[float, ...], ...]
) -> np.ndarray:
    """Return low(x) and low(max(high(x), 0))."""
    channels = np.empty((2, len(signal)), np.float32)
    state = np.zeros(4 * len(low) + 2 * len(high))
    for n in range(len(signal)):
        bass = treble = signal[n] + 0.0  # float() would stay in single precision
        for k in range(len(high)):
            treble = _step(treble, high[k], state, 4 * len(low) + 2 * k)
        treble = max(treble, 0.0)
        for k in range(len(low)):
            bass = _step(bass, low[k], state, 4 * k)
            treble = _step(treble, low[k], state, 4 * k + 2)
        channels[0, n] = bass if abs(bass) > 1e-20 else 0.0
        channels[1, n] = treble if abs(treble) > 1e-20 else 0.0
    return channels


@kernel
def _inharmonicity(spectra: np.ndarray, hertz: np.ndarray, pitches: np.ndarray) -> np.ndarray:
    values = np.empty(len(spectra), np.float32)
    for frame in range(len(spectra)):
        row, period = spectra[frame], np.float32(1) / pitches[frame]
        total = astray = np.float32(0)
        for k in range(len(row)):
            harmonic = hertz[k] * period
            total += row[k]
            astray += row[k] * abs(harmonic - np.rint(harmonic))
        values[frame] = 2 * astray / total
    return values
