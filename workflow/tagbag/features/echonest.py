"""An open equivalent of the Echo Nest's segments: 12 timbre and 12 pitch values from each onset.

The service's own bases were never published, so these values do not mix with the original ones.
"""

from collections.abc import Iterator
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from tagbag.audio.recording import Recording
from tagbag.audio.spectra import mel_filters, power_blocks
from tagbag.features.base import Features

RATE = 22050
SIZE, HOP = 512, 128  # frames are 5.8 ms apart
PITCH_SIZE, PITCH_HOP = 4096, 1024  # 5.4 Hz a bin parts semitones from about 100 Hz
BANDS = 23
ATTACK = BODY = 10  # a patch's columns: the first frames as they are, then the rest resampled
FLOOR = 1e-6  # of the clip's mean power, so that onsets do not depend on its level

# In frames.
RISE = 4  # an onset is a rise in level over this span
APART = 14  # and the strongest this near, which keeps segments longer than the attack
CONTEXT = 86  # and stronger than the mean this near, by MARGIN
LONGEST = 344  # a sound held for over 2 s is cut, so that it still gives instances to draw from
CHUNK = 8192  # analysed at once
MARGIN = 1.0  # dB

# The (frequency, time) orders of 2-D cosines. The first is the level. Two of the original's bases
# are near (4, 0); a copy would add nothing, so (5, 0) stands for the second.
ORDERS = (
    (0, 0), (1, 0), (2, 0), (0, 1), (3, 0), (0, 2), (4, 0), (1, 1), (5, 0), (1, 2), (0, 3), (7, 0),
)  # fmt: skip


class OpenEchoNest(Features):
    """Twelve timbre and twelve pitch values for each segment between onsets."""

    excerpt_seconds = 10

    @property
    def sample_rate(self) -> int:
        return RATE

    def extract(self, recording: Recording) -> Iterator[np.ndarray]:
        """Yield (segments, 24) blocks: timbre in dB, then chroma from C with a maximum of 1."""
        for edges, levels in segments(recording):
            pitch = _pitch(recording, edges * HOP)
            yield np.hstack([_timbre(levels, edges - edges[0]), pitch]).astype(np.float32)


def segments(recording: Recording) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield runs of segments: their edges in frames, and the (frames, bands) dB levels within."""
    total = max((recording.length - SIZE) // HOP + 1, 1)
    floor = max(FLOOR * recording.rms**2, 1e-30)
    reach = CONTEXT + RISE
    start = 0
    while start < total:
        stop = min(start + CHUNK, total)
        first, last = max(start - reach, 0), min(stop + reach, total)
        levels = _levels(recording.excerpt(first * HOP, (last - 1) * HOP + SIZE), floor)
        onsets = first + _onsets(levels)
        onsets = onsets[(onsets > start + ATTACK) & (onsets < min(stop, total - ATTACK))]
        edges = _cut_long(np.r_[start, onsets, stop])
        if stop < total:
            edges = edges[:-1]  # the open segment is finished with the next chunk
        yield edges, levels[start - first : edges[-1] - first]
        start = int(edges[-1])


def _levels(recording: Recording, floor: float) -> np.ndarray:
    filters = mel_filters(RATE, SIZE, BANDS) / (3 * SIZE / 8)  # the window's energy
    power = np.vstack([block @ filters for block in power_blocks(recording, SIZE, HOP)])
    return 10 * np.log10(power + np.float32(floor))


def _onsets(levels: np.ndarray) -> np.ndarray:
    """Return the frames at which the clearest rises in level are half done."""
    padded = np.pad(levels, ((RISE // 2, RISE // 2), (0, 0)), mode="edge")
    strength = np.maximum(padded[RISE:] - padded[:-RISE], 0).mean(axis=1)

    def around(reach: int) -> np.ndarray:
        return sliding_window_view(np.pad(strength, reach, mode="reflect"), 2 * reach + 1)

    peaks = np.flatnonzero(around(APART).argmax(axis=1) == APART)
    return peaks[strength[peaks] > around(CONTEXT)[peaks].mean(axis=1) + MARGIN]


def _cut_long(edges: np.ndarray) -> np.ndarray:
    """Add an edge every ``LONGEST`` frames into a segment, unless that leaves only a stub."""
    long = np.flatnonzero(np.diff(edges) > LONGEST)
    cuts = [np.arange(edges[n] + LONGEST, edges[n + 1] - CONTEXT, LONGEST) for n in long]
    return np.sort(np.concatenate([edges, *cuts]))


def _timbre(levels: np.ndarray, edges: np.ndarray) -> np.ndarray:
    starts, stops = edges[:-1, None], edges[1:, None]
    attack = levels[np.minimum(starts + np.arange(ATTACK), stops - 1)]
    # Each column of the body is the mean of its share of the frames, and has at least one.
    rest = np.minimum(starts + ATTACK, stops - 1)
    bounds = rest + (stops - rest) * np.arange(BODY + 1) // BODY
    low, high = bounds[:, :-1], np.maximum(bounds[:, 1:], bounds[:, :-1] + 1)
    sums = _running_sums(levels)
    body = (sums[high] - sums[low]) / (high - low)[..., None]
    return np.hstack([attack, body]).reshape(len(starts), -1) @ _bases()


def _pitch(recording: Recording, edges: np.ndarray) -> np.ndarray:
    """Return the chroma of the segments between ``edges``, which are in samples."""
    # Each segment has its own frames, so that a neighbouring note leaks in as little as it can.
    lengths = np.diff(edges)
    counts = np.maximum((lengths - PITCH_SIZE) // PITCH_HOP + 1, 1)
    firsts = np.cumsum(counts) - counts
    spans = PITCH_SIZE + (counts - 1) * PITCH_HOP
    origins = edges[:-1] + (SIZE + lengths - spans) // 2 - firsts * PITCH_HOP
    starts = np.repeat(origins, counts) + np.arange(counts.sum()) * PITCH_HOP
    signal = recording.read(int(starts.min()), int(starts.max()) + PITCH_SIZE)
    frames = sliding_window_view(signal, PITCH_SIZE)[starts - starts.min()]
    spectra = fft.rfft(frames * np.hanning(PITCH_SIZE + 1)[:-1].astype(np.float32))
    chroma = np.add.reduceat(np.square(np.abs(spectra)) @ _chroma_filters(), firsts)
    return chroma / np.maximum(chroma.max(axis=1, keepdims=True), np.finfo(np.float32).tiny)


def _running_sums(rows: np.ndarray) -> np.ndarray:
    return np.vstack([np.zeros(rows.shape[1]), np.cumsum(rows, axis=0, dtype=np.float64)])


@cache
def _bases() -> np.ndarray:
    """Return (columns x bands, 12) cosines, scaled so that the first takes a patch's mean."""

    def cosine(order: int, size: int) -> np.ndarray:
        return np.cos(np.pi * order * (np.arange(size) + 0.5) / size) / size

    bases = [np.outer(cosine(time, ATTACK + BODY), cosine(band, BANDS)) for band, time in ORDERS]
    return np.stack([basis.ravel() for basis in bases], axis=1)


@cache
def _chroma_filters() -> np.ndarray:
    """Return (bins, 12) weights that give each bin from 100 Hz to 5 kHz to its nearest note."""
    hertz = np.fft.rfftfreq(PITCH_SIZE, 1 / RATE)
    notes = np.round(69 + 12 * np.log2(np.maximum(hertz, 1) / 440))
    heard = (hertz >= 100) & (hertz <= 5000)
    return ((notes[:, None] % 12 == np.arange(12)) & heard[:, None]).astype(np.float32)
