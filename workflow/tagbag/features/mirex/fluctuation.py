"""The fluctuation summary: how strongly the levels of the mel bands vary at 0 to 10 Hz."""

from functools import cache

import numpy as np
from scipy import fft

from tagbag.audio.recording import Recording
from tagbag.features.mirex.cepstrum import BANDS, mel_bands
from tagbag.features.mirex.frames import RATE, Framing, Track, stacked
from tagbag.features.mirex.peaks import highest_peak

NAMES = ("fluctuation_peak", "fluctuation_centroid")
FRAMING = Framing(508, 254, 512)  # 23 ms, half overlapping
POINTS = 16384  # frames, or 189 s
FEW_FRAMES = 640
STEP = RATE / FRAMING.hop / POINTS
HERTZ = np.arange(int(10 / STEP) + 1) * STEP
STRENGTH = np.minimum(HERTZ / 4, 1 - 0.05 * (HERTZ - 4))  # hearing is keenest at 4 Hz


def band_levels(recording: Recording) -> Track:
    """Return the power of each mel band in dB."""
    filters = mel_bands(FRAMING)
    powers = (FRAMING.magnitudes(x, len(filters)) ** 2 @ filters for x in FRAMING.blocks(recording))
    levels = (10 * np.log10(power + np.float32(1e-16)) for power in powers)
    names = tuple(f"band{index}" for index in range(1, BANDS + 1))
    return FRAMING.track(names, stacked(levels, FRAMING.count(recording), BANDS))


@cache
def _waves() -> tuple[np.ndarray, np.ndarray]:
    angles = np.outer(np.arange(FEW_FRAMES // 2 + 1), np.arange(len(HERTZ))) * (2 * np.pi / POINTS)
    return np.cos(angles).astype(np.float32), np.sin(angles).astype(np.float32)


def _spectra(levels: np.ndarray) -> np.ndarray:
    """Return the (bands, HERTZ) magnitudes of the padded levels' transform.

    A segment is nearly all padding, so products are faster than an FFT. About its middle frame,
    its even part needs only cosines, and its odd part only sines.
    """
    if len(levels) > FEW_FRAMES:
        return np.abs(fft.rfft(levels.T, POINTS)[:, : len(HERTZ)])
    middle = len(levels) // 2
    before, after = levels[middle::-1], np.zeros_like(levels[: middle + 1])
    after[1 : len(levels) - middle] = levels[middle + 1 :]
    cosines, sines = (waves[: middle + 1] for waves in _waves())
    power = np.square((after + before).T @ cosines)
    power += np.square((after - before).T @ sines)
    return np.sqrt(power, out=power)


def peak_and_centroid(levels: np.ndarray) -> tuple[float, float]:
    """Return both in Hz for (frames, bands) levels; NaN if they never change.

    More frames than one transform takes are cut into equal parts, whose summaries are added.
    """
    if len(levels) == 0 or not np.ptp(levels, axis=0).any():
        return np.nan, np.nan
    summary = np.zeros((1, len(HERTZ)))
    for part in np.array_split(levels, -(-len(levels) // POINTS)):
        summary += STRENGTH * _spectra(part).sum(axis=0)
    return highest_peak(summary, summary)[0] * STEP, summary[0] @ HERTZ / summary.sum()
