"""Telling noise, test tones, clicks and speech from music, without any model.

The limits lie in the gaps between those sounds and real music, which docs/results.md counts.
"""

from collections.abc import Iterator
from typing import Self

import numpy as np

from tagbag.audio.recording import Recording
from tagbag.audio.silence import without_gaps
from tagbag.audio.spectra import mel_filters, power_blocks
from tagbag.features.base import Features
from tagbag.kinds import CHARACTER

RATE, WINDOW, HOP = 16000, 512, 256
BANDS, TOP = 24, 7000  # Hz
FRAMES_PER_ROW = 16  # a quarter of a second
LEAST_HEARD = 0.2
SYLLABLE = 6  # frames; a tenth of a second is half of one
BEAT_LAGS = slice(15, 125)  # frames; 0.25 to 2 s

SOUNDS = {
    "noise": "noise, a hum or a buzz",
    "tones": "a test tone or sweep",
    "clicks": "clicks",
    "speech": "speech",
}
PURE = 0.997  # a tone's share of the power in three frames of four; music stays under 0.95
CLICK_SHARE = 0.35  # of the time; music sounds for 0.4 or more, and in longer bursts
STEADY_DB = 1.25  # noise strays by 1 dB or less, and even dense metal by 1.7
SPEECH_DB, SPEECH_BEAT = 9, 0.25  # the level's jumps in music are smaller, or keep a beat
FEWEST_ROWS, SETTLED_ROWS = 3, 15  # in under 4 s, music too may change little

# Rumble and bass would hide all else: nothing under 125 Hz, and 6 dB an octave less under 500.
_HERTZ = np.fft.rfftfreq(WINDOW, 1 / RATE)
_WEIGHTS = ((_HERTZ >= 125) * np.minimum(_HERTZ / 500, 1) ** 2).astype(np.float32)


class Character(Features):
    """The few measures that `kind_of_sound` needs. No classifier learns from them."""

    keeps_gaps = True

    kind: str = CHARACTER

    @classmethod
    def beside(cls, features: Features) -> Self:
        """Hear as much as ``features`` do, so that one decoding serves both."""
        return cls(seconds=features.seconds)

    @property
    def sample_rate(self) -> int:
        return RATE

    def extract(self, recording: Recording) -> Iterator[np.ndarray]:
        """Yield rows of the bands' mean power, then each frame's power, then its peak's share."""
        # Slow clicks are nearly all gaps, and without them too short to be known.
        if (heard := without_gaps(recording)).length > LEAST_HEARD * recording.length:
            recording = heard
        rows = []
        for power in power_blocks(recording, WINDOW, HOP, at_least=FRAMES_PER_ROW):
            power = power[: len(power) // FRAMES_PER_ROW * FRAMES_PER_ROW] * _WEIGHTS
            total = power.sum(axis=1) + np.float32(1e-20)
            bands = power.reshape(-1, FRAMES_PER_ROW, len(_HERTZ)).mean(axis=1)
            by_frame = (
                each.reshape(-1, FRAMES_PER_ROW) for each in (total, _peak_power(power) / total)
            )
            rows.append(np.hstack([bands @ mel_filters(RATE, WINDOW, BANDS, TOP), *by_frame]))
        yield np.vstack(rows)


def _peak_power(power: np.ndarray) -> np.ndarray:
    """Return each frame's power within 190 Hz of its peak, which holds a fast sweep too."""
    near = power.argmax(axis=1)[:, None] + np.arange(-6, 7)
    inside = (near >= 0) & (near < power.shape[1])
    return (np.take_along_axis(power, near * inside, axis=1) * inside).sum(axis=1)


def _timbre_change(bands: np.ndarray) -> float:
    """Return how far, in dB, the liveliest third of the bands stray from the usual spectrum."""
    levels = bands.sum(axis=1, keepdims=True) + 1e-20
    shapes = 10 * np.log10((bands / levels)[levels[:, 0] > 0.05 * levels.mean()] + 1e-4)
    shapes -= shapes.mean(axis=1, keepdims=True)
    strays = np.quantile(np.abs(shapes - np.median(shapes, axis=0)), 0.75, axis=0)
    return float(np.sort(strays)[-BANDS // 3 :].mean())


def _beat(levels: np.ndarray) -> float:
    """Return the highest autocorrelation of the level's changes, at the lags of beats and bars."""
    changes = levels[2:] - levels[:-2]
    sums = np.fft.irfft(np.abs(np.fft.rfft(changes, 2 * len(changes) + 256)) ** 2)
    return float(sums[BEAT_LAGS].max() / (sums[0] + 1e-20))


def kind_of_sound(rows: np.ndarray) -> str | None:
    """Return the key in `SOUNDS` that fits a clip's `Character` rows, or None for music."""
    bands, power, peak = np.split(rows.astype(float), [BANDS, BANDS + FRAMES_PER_ROW], axis=1)
    power = power.ravel() / power.mean()
    sounding, levels = power > 0.03, 10 * np.log10(power + 1e-3)
    purity = np.quantile(peak.ravel()[sounding], 0.25)
    if purity > PURE:
        return "tones"
    if len(rows) < FEWEST_ROWS:
        return None
    bursts = np.count_nonzero(np.diff(sounding.astype(int), prepend=0) > 0)
    if sounding.mean() < CLICK_SHARE and sounding.sum() < SYLLABLE * bursts:
        return "clicks"
    if _timbre_change(bands) < STEADY_DB * min(len(rows) / SETTLED_ROWS, 1) ** 0.25:
        return "noise"
    jumps = np.abs(levels[SYLLABLE:] - levels[:-SYLLABLE]).mean()
    if len(rows) >= SETTLED_ROWS and jumps > SPEECH_DB and _beat(levels) < SPEECH_BEAT:
        return "speech"
    return None
