"""Features of the raw samples of short frames: level and zero crossings."""

import numpy as np

from tagbag.compiled import kernel
from tagbag.features.mirex.frames import RATE

NAMES = ("rms", "zero_crossing_rate")


def level_and_crossings(frames: np.ndarray) -> np.ndarray:
    """Return (frames, 2): the RMS, and the zero crossings in one direction per second."""
    return _level_and_crossings(frames, RATE)


def low_energy(rms: np.ndarray) -> float:
    """Return the share of frames whose RMS is below the mean."""
    return float(np.mean(rms < rms.mean(dtype=float))) if rms.any() else np.nan


@kernel
def _level_and_crossings(frames: np.ndarray, rate: int) -> np.ndarray:
    count, size = frames.shape
    values = np.empty((count, 2), np.float32)
    for index in range(count):
        frame = np.ascontiguousarray(frames[index])  # a view that vectorises
        energy, crossings = np.float32(0), 0
        for n in range(size):
            energy += frame[n] * frame[n]
        for n in range(size - 1):
            crossings += frame[n] * frame[n + 1] < 0
        values[index, 0] = np.sqrt(energy / size)
        values[index, 1] = crossings * rate / size / 2
    return values
