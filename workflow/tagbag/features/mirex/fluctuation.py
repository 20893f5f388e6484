"""The fluctuation summary: how strongly the levels of the mel bands vary at 0 to 10 Hz."""

import numpy as np
from scipy import fft

from tagbag.audio.recording import Recording
from tagbag.features.mirex.cepstrum import BANDS, mel_bands
from tagbag.features.mirex.frames import RATE, Framing, Track, stacked
from tagbag.features.mirex.peaks import highest_peak

NAMES = ("fluctuation_peak", "fluctuation_centroid")
FRAMING = Framing(508, 254, 512)  # 23 ms, half overlapping
POINTS = 16384  # frames, or 189 s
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


def peak_and_centroid(levels: np.ndarray) -> tuple[float, float]:
    """Return both in Hz for (frames, bands) levels; NaN if they never change.

    More frames than one transform takes are cut into equal parts, whose summaries are added.
    """
    if len(levels) == 0 or not np.ptp(levels, axis=0).any():
        return np.nan, np.nan
    summary = np.zeros((1, len(HERTZ)))
    for part in np.array_split(levels, -(-len(levels) // POINTS)):
        summary += STRENGTH * np.abs(fft.rfft(part.T, POINTS)[:, : len(HERTZ)]).sum(axis=0)
    return highest_peak(summary, summary)[0] * STEP, summary[0] @ HERTZ / summary.sum()
