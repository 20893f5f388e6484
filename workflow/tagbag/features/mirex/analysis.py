"""One pass over a clip for all frame-wise values, and their statistics over any stretch of it."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from tagbag.audio.recording import Recording
from tagbag.features.mirex import (
    cepstrum,
    dynamics,
    fluctuation,
    partials,
    rhythm,
    timbre,
    tonality,
)
from tagbag.features.mirex.envelope import envelope
from tagbag.features.mirex.frames import SHORT, Track, mean_and_deviation, stacked
from tagbag.features.mirex.pitch import inharmonicity, pitch

SHORT_NAMES = (
    *dynamics.NAMES,
    *timbre.NAMES,
    "flux",
    *partials.NAMES,
    "pitch",
    "inharmonicity",
    *cepstrum.NAMES,
)
DELTAS = ("delta_", "delta2_")
FRAME_WISE = (
    *SHORT_NAMES,
    *(prefix + name for prefix in DELTAS for name in cepstrum.NAMES),
    *tonality.NAMES,
    *rhythm.ATTACK_NAMES,
    "tempo",
)
FEATURE_NAMES = (
    *(f"{name}_{statistic}" for name in FRAME_WISE for statistic in ("mean", "std")),
    "low_energy",
    *fluctuation.NAMES,
)
BLOCKS_PER_PASSAGE = 20  # 64 s of spectra are held, since peaks are judged against the loudest


class Analysis:
    """The tracks of a recording at RATE, scaled to an RMS of one."""

    def __init__(self, recording: Recording) -> None:
        gain = recording.gain / recording.rms if recording.rms > 1e-30 else 0.0
        recording = replace(recording, gain=gain)
        # The envelope comes first, so that it is freed before the other tracks take their memory.
        self.attacks, self.tempo = _rhythm(recording)
        values = stacked(_short_blocks(recording), SHORT.count(recording), len(SHORT_NAMES))
        self.short = SHORT.track(SHORT_NAMES, values)
        self.cepstra = SHORT.track(cepstrum.NAMES, values[:, -len(cepstrum.NAMES) :])
        self.delta = cepstrum.delta(self.cepstra, DELTAS[0])
        self.delta2 = cepstrum.delta(self.delta, DELTAS[1])
        self.tonality = tonality.tonality(recording)
        self.band_levels = fluctuation.band_levels(recording)

    def summary(self, start: float = 0, stop: float = np.inf) -> np.ndarray:
        """Return FEATURE_NAMES' values from the frames centred between two samples."""
        tracks = self.short, self.delta, self.delta2, self.tonality, self.attacks
        parts = [*(track.between(start, stop) for track in tracks), self._tempi(start, stop)]
        return np.concatenate(
            [
                *(mean_and_deviation(part).ravel() for part in parts),
                [dynamics.low_energy(parts[0][:, SHORT_NAMES.index("rms")])],
                fluctuation.peak_and_centroid(self.band_levels.between(start, stop)),
            ]
        )

    def _tempi(self, start: float, stop: float) -> np.ndarray:
        """No 3 s frame is centred near a clip's ends; a segment there takes those that cover it."""
        tempi = self.tempo.between(start, stop)
        reach = rhythm.SIZE * rhythm.DECIMATION / 2
        return tempi if len(tempi) else self.tempo.between(start - reach, stop + reach)


def _rhythm(recording: Recording) -> tuple[Track, Track]:
    curve = envelope(recording)
    return rhythm.attacks(curve), rhythm.tempo(curve)


def _short_blocks(recording: Recording) -> Iterator[np.ndarray]:
    """Yield the values of SHORT_NAMES, all from one spectrum a frame."""
    pitches = pitch(recording)
    blocks = SHORT.blocks(recording)
    previous = None
    while passage := [(x, SHORT.magnitudes(x)) for x in islice(blocks, BLOCKS_PER_PASSAGE)]:
        loudest = max(float(spectra.max()) for _, spectra in passage)
        for frames, spectra in passage:
            hertz, pitches = np.split(pitches, [len(frames)])
            levels = dynamics.level_and_crossings(frames)
            hertz[levels[:, 0] == 0] = np.nan  # the filters ring on after a sound has stopped
            yield np.column_stack(
                [
                    levels,
                    timbre.spectral_shape(spectra),
                    timbre.flux(spectra, previous),
                    partials.roughness_and_irregularity(spectra, loudest),
                    hertz,
                    inharmonicity(spectra, hertz),
                    cepstrum.mfcc(spectra),
                ]
            )
            previous = spectra[-1]
