"""The chromagram, and key and harmony from it."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from tagbag.audio.recording import Recording
from tagbag.compiled import kernel
from tagbag.features.mirex.frames import SILENT, Framing, Track, stacked

NAMES = (
    *(f"chroma{index}" for index in range(1, 13)),
    *("chroma_centroid", "chroma_peak", "key_clarity", "key_mode", "harmonic_change"),
)
FRAMING = Framing(2205, 276, 4096)  # 100 ms, hop 12.5 ms
FIRST_BIN, OCTAVES_END, SEARCHED_END = 18, 1153, 1189  # 97 Hz, six octaves up, 6,400 Hz
NOTES = np.arange(43, 116)  # MIDI

# Gomez's (2006) key profiles from the tonic upwards, with the values that MIRtoolbox uses.
MAJOR = (
    *(1.561306528, 0.839633522, 1.192863059, 0.758618294, 1.415716275, 1.030016678),
    *(0.875592680, 1.536103663, 0.841472564, 1.214095687, 0.723516215, 1.133100317),
)
MINOR = (
    *(1.622160758, 0.802739839, 1.158742943, 1.381344982, 0.979464974, 1.048636970),
    *(0.859499276, 1.546622579, 1.052296601, 1.017899086, 1.127755566, 0.986193469),
)


def tonality(recording: Recording) -> Track:
    """Return the values of NAMES for each frame; NaN for silent frames."""
    return FRAMING.track(NAMES, stacked(_blocks(recording), FRAMING.count(recording), len(NAMES)))


def _blocks(recording: Recording) -> Iterator[np.ndarray]:
    folding = (NOTES[:, None] % 12 == np.arange(12)).astype(np.float32)
    previous = np.full((1, 6), np.nan)
    for frames in FRAMING.blocks(recording):
        notes = _semitones(FRAMING.magnitudes(frames, SEARCHED_END)[:, FIRST_BIN:])
        chroma = notes @ folding
        chroma /= chroma.max(axis=1, keepdims=True)
        centroid = notes @ NOTES / notes.sum(axis=1)
        peak = np.where(np.isnan(centroid), np.nan, notes.argmax(axis=1) + 1)
        major, minor = (_standardised(chroma) @ _keys()).reshape(-1, 2, 12).max(axis=2).T
        centres = chroma @ _tonal_space()
        change = np.linalg.norm(np.diff(centres, axis=0, prepend=previous), axis=1)
        previous = centres[-1:]
        clarity = np.maximum(major, minor)
        yield np.column_stack([chroma, centroid, peak, clarity, major - minor, change])


def _semitones(spectra: np.ndarray) -> np.ndarray:
    """Average the top 20 dB of 10 log10(magnitude) per semitone, up to a constant factor."""
    spectra = np.ascontiguousarray(spectra)
    floors = np.maximum(spectra.max(axis=1), SILENT) / 100
    edges, weights = _semitone_bins()
    notes = (np.log(_level_products(spectra, floors, edges)) * weights).astype(np.float32)
    notes[~notes.any(axis=1)] = np.nan
    return notes


@kernel
def _level_products(spectra: np.ndarray, floors: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """Multiply each note's levels above the floor, so that one logarithm serves all its bins."""
    products = np.empty((len(spectra), len(edges) - 1))
    levels = np.empty(edges[-1])
    for frame in range(len(spectra)):
        row, scale = spectra[frame], np.float32(1) / floors[frame]
        for k in range(len(levels)):
            levels[k] = max(row[k] * scale, np.float32(1))
        for note in range(len(edges) - 1):
            product = 1.0
            for k in range(edges[note], edges[note + 1]):
                product *= levels[k]
            products[frame, note] = product
    return products


@cache
def _semitone_bins() -> tuple[np.ndarray, np.ndarray]:
    """Return the edges of the notes' bins, and the weights that turn their sums into averages.

    The end notes count half, being one pitch class twice.
    """
    centres = 440 * 2 ** ((NOTES - 69) / 12)
    nearest = np.abs(FRAMING.hertz[FIRST_BIN:OCTAVES_END, None] - centres).argmin(axis=1)
    counts = np.bincount(nearest)
    weights = 1 / counts
    weights[[0, -1]] /= 2
    return np.append(0, np.cumsum(counts)).astype(np.uint64), weights


def _standardised(rows: np.ndarray) -> np.ndarray:
    """Centre and scale rows so that their dot products are correlations."""
    centred = rows - rows.mean(axis=1, keepdims=True)
    return centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-12)


@cache
def _keys() -> np.ndarray:
    """Return (12, 24) standardised profiles, the major keys first."""
    profiles = [np.roll(mode, tonic) for mode in (MAJOR, MINOR) for tonic in range(12)]
    return _standardised(np.array(profiles)).T


@cache
def _tonal_space() -> np.ndarray:
    """Return (12, 6) places on Harte's circles of fifths, minor thirds and major thirds."""
    angles = np.outer(np.arange(12), np.pi * np.array([7 / 6, 3 / 2, 2 / 3]))
    radii = np.array([1, 1, 0.5])
    return np.hstack([radii * np.sin(angles), radii * np.cos(angles)])
