"""MIRtoolbox's frames and spectra, and the tracks of values that are measured on them."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import fft

from tagbag.audio.recording import Recording
from tagbag.audio.spectra import frame_blocks
from tagbag.compiled import kernel

RATE = 22050
SILENT = 1e-8  # a magnitude, in a clip of unit RMS: far below the last bit of 24-bit audio


class Track(NamedTuple):
    """(count, len(names)) values, NaN where undefined, and the sample at which each row stands."""

    names: tuple[str, ...]
    positions: np.ndarray
    values: np.ndarray

    def between(self, start: float, stop: float) -> np.ndarray:
        first, last = np.searchsorted(self.positions, (start, stop))
        return self.values[first:last]


class Framing(NamedTuple):
    """Frames of ``size`` samples, ``hop`` apart, and their ``points``-point transform."""

    size: int
    hop: int
    points: int

    @property
    def hertz(self) -> np.ndarray:
        return np.arange(self.points // 2) * (RATE / self.points)

    def count(self, recording: Recording) -> int:
        return max((recording.length - self.size) // self.hop + 1, 1)

    def blocks(self, recording: Recording) -> Iterator[np.ndarray]:
        return frame_blocks(recording, self.size, self.hop)

    def magnitudes(self, frames: np.ndarray, bins: int | None = None) -> np.ndarray:
        """Return unscaled spectra of centred, Hamming-windowed frames, without the Nyquist bin."""
        return magnitudes(frames, _hamming(self.size), self.points, bins or self.points // 2)

    def track(self, names: tuple[str, ...], values: np.ndarray) -> Track:
        """Place one row a frame at the frames' centres."""
        return Track(names, np.arange(len(values)) * float(self.hop) + self.size // 2, values)


SHORT = Framing(1103, 552, 2048)  # 50 ms, half overlapping


def stacked(blocks: Iterable[np.ndarray], rows: int, columns: int) -> np.ndarray:
    """Concatenate blocks without holding them all, which would double a long clip's memory."""
    values = np.empty((rows, columns), np.float32)
    at = 0
    for block in blocks:
        values[at : at + len(block)] = block
        at += len(block)
    return values


@cache
def _hamming(size: int) -> np.ndarray:
    return np.hamming(size).astype(np.float32)


def magnitudes(frames: np.ndarray, window: np.ndarray, points: int, bins: int) -> np.ndarray:
    """Return the first bins of the ``points``-point spectra of (frame - its mean) * window."""
    padded = np.empty((len(frames), points), np.float32)
    sizes = np.empty((len(frames), bins), np.float32)
    _taper(frames, window, padded)
    _absolute(fft.rfft(padded).view(np.float32), sizes)
    return sizes


@kernel
def _taper(frames: np.ndarray, window: np.ndarray, padded: np.ndarray) -> None:
    for index in range(len(frames)):
        frame, row = np.ascontiguousarray(frames[index]), padded[index]  # a view that vectorises
        total = 0.0
        for n in range(len(window)):
            total += frame[n]
        mean = np.float32(total / len(window))
        for n in range(len(window)):
            row[n] = (frame[n] - mean) * window[n]
        for n in range(np.uint64(len(window)), np.uint64(len(row))):
            row[n] = 0


@kernel
def _absolute(parts: np.ndarray, sizes: np.ndarray) -> None:
    """Fill ``sizes`` from real and imaginary parts in turn."""
    for index in range(len(parts)):
        pairs, row = parts[index], sizes[index]
        for k in range(len(row)):
            row[k] = np.sqrt(pairs[2 * k] * pairs[2 * k] + pairs[2 * k + 1] * pairs[2 * k + 1])


@kernel
def mean_and_deviation(values: np.ndarray) -> np.ndarray:
    """Return (columns, 2) means and deviations (divisor n - 1) over the rows that are not NaN."""
    rows, columns = values.shape
    count, total, squares = np.zeros(columns), np.zeros(columns), np.zeros(columns)
    for row in range(rows):
        for column in range(columns):
            if not np.isnan(values[row, column]):
                count[column] += 1
                total[column] += values[row, column]
    mean = total / count
    for row in range(rows):
        for column in range(columns):
            if not np.isnan(values[row, column]):
                squares[column] += (values[row, column] - mean[column]) ** 2
    statistics = np.empty((columns, 2))
    for column in range(columns):
        statistics[column, 0] = mean[column]
        n = count[column]
        statistics[column, 1] = np.sqrt(squares[column] / (n - 1)) if n > 1 else np.nan
    return statistics
