"""Statistics of three-second windows: timbre, modulation, dynamics, harmony and tonal stability.

Each function takes a run of frames and returns a row per half-overlapping window.
"""

from collections.abc import Iterator
from functools import cache
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from tagbag.audio.recording import Recording
from tagbag.audio.spectra import mel_blocks, power_blocks
from tagbag.features.base import Features

RATE = 22050
SHORT, SHORT_HOP, SHORT_FRAMES = 1024, 256, 256
LONG, LONG_HOP, LONG_FRAMES = 4096, 2048, 31
LONG_BINS, NOTE_BINS = 1288, 496  # up to 6,900 Hz; up to the highest note's upper edge
WINDOW_HOP = SHORT_HOP * SHORT_FRAMES // 2  # samples; 1.5 s
WINDOW = (SHORT_FRAMES - 1) * SHORT_HOP + SHORT
WINDOWS_PER_BLOCK = 32
BANDS = 64
TOP = 7200  # Hz; what 16 kHz files and low bit rates keep too
FLOOR = 1e-4  # 46 dB under a normalised clip's mean bin, and over what lossy codecs remove


def _windows(frames: np.ndarray, size: int, hop: int) -> np.ndarray:
    """Return (windows, dims, size)."""
    return sliding_window_view(np.ascontiguousarray(frames.T), size, axis=1)[:, ::hop].swapaxes(
        0, 1
    )


@cache
def _averaging(*edges: int) -> np.ndarray:
    """Return the (bins, ranges) matrix that averages the bins between successive edges."""
    bins = np.arange(edges[-1])[:, None]
    inside = (bins >= edges[:-1]) & (bins < edges[1:])
    return (inside / inside.sum(axis=0)).astype(np.float32)


def _timbre(mel: np.ndarray) -> list[np.ndarray]:
    """Twenty MFCCs: their mean, their spread, and the spread of their change."""
    cepstra = _windows(fft.dct(mel, norm="ortho")[:, :20], SHORT_FRAMES, SHORT_FRAMES // 2)
    change = cepstra[..., 2:] - cepstra[..., :-2]
    return [cepstra.mean(2), np.log(cepstra.std(2) + 0.01), np.log(change.std(2) + 0.01)]


def _modulation(mel: np.ndarray) -> list[np.ndarray]:
    """Power by quarter of the spectrum, by ripple across bands, and by rate from 0.3 to 43 Hz."""
    ripples = fft.dct(mel.reshape(len(mel), 4, -1), norm="ortho").reshape(len(mel), -1)
    windows = _windows(ripples, SHORT_FRAMES, SHORT_FRAMES // 2)
    taper = np.hanning(SHORT_FRAMES).astype(np.float32)
    spectra = fft.rfft((windows - windows.mean(2, keepdims=True)) * taper)
    power = (spectra.real**2 + spectra.imag**2) @ _averaging(1, 3, 5, 8, 12, 18, 28, 44, 70, 129)
    by_ripple = _averaging(0, 1, 3, 7, 16).T @ power.reshape(len(power), 4, BANDS // 4, -1)
    return [np.log1p(by_ripple).reshape(len(power), -1)]


def _moments(windows: np.ndarray) -> list[np.ndarray]:
    """Spread, skewness and kurtosis, each on a compressed scale."""
    spread = windows.std(2) + 1e-3
    standard = (windows - windows.mean(2, keepdims=True)) / spread[..., None]
    square = standard * standard
    skewness, kurtosis = (square * standard).mean(2), (square * square).mean(2)
    return [np.log(spread), np.arcsinh(skewness), np.log(kurtosis + 0.1)]


def _dynamics(mel: np.ndarray) -> list[np.ndarray]:
    """In eight bands: the shape of the level and of its change, and the mean strength of onsets."""
    eighths = _averaging(*range(0, BANDS + 1, 8))
    levels = _windows(mel @ eighths, SHORT_FRAMES, SHORT_FRAMES // 2)
    rises = _windows(
        np.maximum(mel[2:] - mel[:-2], 0) @ eighths, SHORT_FRAMES - 2, SHORT_FRAMES // 2
    )
    return [*_moments(levels), *_moments(levels[..., 2:] - levels[..., :-2]), rises.mean(2)]


@cache
def _semitones() -> np.ndarray:
    """Return (bins, 60) triangles on the notes from E2 up."""
    notes = 69 + 12 * np.log2(np.maximum(np.fft.rfftfreq(LONG, 1 / RATE)[:NOTE_BINS], 1) / 440)
    return np.maximum(0, 1 - np.abs(notes[:, None] - np.arange(40, 100))).astype(np.float32)


def _harmony(power: np.ndarray) -> list[np.ndarray]:
    """The Fourier coefficients of the chroma, whose sizes do not depend on the key.

    Nor does a product of three whose orders sum to twelve, and its phase tells major from minor.
    """
    chroma = (
        np.log1p(np.sqrt(power[:, :NOTE_BINS]) @ _semitones() / 3).reshape(len(power), 5, 12).sum(1)
    )
    chroma -= chroma.min(1, keepdims=True)
    c = fft.fft(chroma / (chroma.sum(1, keepdims=True) + 1e-6))
    orders = (3, 4, 5), (2, 3, 7), (1, 4, 7), (2, 5, 5)
    triples = np.column_stack([c[:, list(order)].prod(1) for order in orders])
    triples /= np.abs(triples) ** (2 / 3) + 1e-6
    phases = _windows(triples, LONG_FRAMES, WINDOW_HOP // LONG_HOP).mean(2)
    windows = _windows(c[:, 1:7], LONG_FRAMES, WINDOW_HOP // LONG_HOP)
    sizes = [np.abs(windows).mean(2), np.abs(windows.mean(2)), np.abs(np.diff(windows)).mean(2)]
    return [*sizes, phases.real, phases.imag]


def _stability(power: np.ndarray) -> list[np.ndarray]:
    """Per octave: how far partials stand out, and how alike they are one and two frames later."""
    level = np.log(power + 10 * FLOOR)
    threes = level[:, :-2] + level[:, 1:-1] + level[:, 2:]
    detail = level[:, 4:-4] - (threes[:, :-6] + threes[:, 3:-3] + threes[:, 6:]) / 9
    columns = []
    for low, high in pairwise((10, 40, 80, 160, 320, 640, 1280)):
        part = detail[:, low:high]
        size = np.sqrt(np.vecdot(part, part)) + 1e-3
        alike = (
            np.vecdot(part[2:], part[earlier]) / (size[2:] * size[earlier])
            for earlier in (slice(1, -1), slice(0, -2))
        )
        columns += [size[2:] / (high - low) ** 0.5, *alike]
    windows = _windows(np.column_stack(columns), LONG_FRAMES - 2, WINDOW_HOP // LONG_HOP)
    return [windows.mean(2), windows.std(2)]


class Texture(Features):
    """Statistics of timbre, modulation, dynamics and harmony in three-second windows."""

    quick = True

    @property
    def sample_rate(self) -> int:
        return RATE

    def extract(self, recording: Recording) -> Iterator[np.ndarray]:
        if recording.length < WINDOW:
            looped = np.resize(recording.read(0, recording.length), WINDOW)
            recording = Recording.from_array(looped, RATE)
        for start in range(0, recording.length - WINDOW + 1, WINDOWS_PER_BLOCK * WINDOW_HOP):
            count = min((recording.length - start - WINDOW) // WINDOW_HOP + 1, WINDOWS_PER_BLOCK)
            block = recording.excerpt(start, start + (count - 1) * WINDOW_HOP + WINDOW)
            mel = np.log(np.vstack([*mel_blocks(block, SHORT, SHORT_HOP, BANDS, TOP)]) + FLOOR)
            power = np.vstack([*power_blocks(block, LONG, LONG_HOP, bins=LONG_BINS)])
            columns = _timbre(mel) + _modulation(mel) + _dynamics(mel)
            yield np.hstack(columns + _harmony(power) + _stability(power), dtype=np.float32)
