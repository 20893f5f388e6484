"""Fingerprints of the first seconds of sound, and the clips that they show to be one recording.

After Haitsma and Kalker (2002): a bit says whether the difference between two neighbouring bands'
levels rose from one moment to the next. Gain cancels in it, and codecs keep most such bits. Here a
second bit says that it fell, so that a steady or empty band, which sets neither, is no evidence.
"""

import base64
from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

RATE = 4000  # Hz
WINDOW, HOP, STEP, FRAMES = 1024, 256, 2, 64  # samples, samples, hops between two moments, hops
SECONDS = 5  # to decode from the first sound on: the frames take 4.5, after any faint lead-in
AHEAD = 32  # hops: the onset is judged against the peak of the next two seconds
EDGES = np.round(np.geomspace(110, 1900, 34) * WINDOW / RATE).astype(int)
ONSET, FLOOR = 0.05, 1e-4  # of the peak amplitude; of the loudest band's mean power
CHANGE = 1.0  # dB
RECORD = np.dtype([("up", "<u4", FRAMES), ("down", "<u4", FRAMES), ("levels", "u1", 33)])

MIN_BITS, MIN_BANDS = 100, 6  # with less, as in a pure tone, two recordings could agree by chance
MAX_LAG = FRAMES // 2
SAME, LEVEL_SLACK = 0.5, 6  # the correlation of the bits; dB in a band's mean level
PAIRS_AT_ONCE = 1 << 14


def fingerprint(signal: np.ndarray) -> str:
    """Return 545 bytes as text for mono samples at `RATE`, or "" if they hold too little."""
    signal = signal[_onset(signal) :][: WINDOW + (FRAMES + STEP - 1) * HOP]
    if len(signal) < WINDOW + STEP * HOP:
        return ""
    frames = sliding_window_view(signal, WINDOW)[::HOP] * np.hanning(WINDOW)
    power = np.add.reduceat(np.abs(np.fft.rfft(frames)) ** 2, EDGES, axis=1)[:, :-1]
    power = power / (power.mean(axis=0).max() or 1) + FLOOR
    slopes = np.diff(10 * np.log10(power), axis=1)
    change = slopes[STEP:] - slopes[:-STEP]
    moved = np.abs(change) > CHANGE
    if moved.sum() < MIN_BITS or moved.any(axis=0).sum() < MIN_BANDS:
        return ""
    record = np.zeros((), RECORD)
    for name, bits in (("up", change > CHANGE), ("down", change < -CHANGE)):
        record[name][: len(bits)] = np.packbits(bits, axis=1).view("<u4")[:, 0]
    record["levels"] = np.round(-10 * np.log10(power.mean(axis=0) / (1 + FLOOR)))
    return base64.b64encode(record.tobytes()).decode()


def _onset(signal: np.ndarray) -> int:
    """Return the first sample that is loud beside what follows, whatever the gain."""
    hops = len(signal) // HOP + 1
    loudness = np.abs(np.pad(signal, (0, (hops + AHEAD) * HOP - len(signal)))).reshape(-1, HOP)
    peaks = sliding_window_view(loudness.max(axis=1), AHEAD + 1).max(axis=1)
    # Against the whole's peak too, or the hiss before a song would be its start.
    levels = ONSET * np.maximum(peaks, ONSET * peaks.max())
    return int(np.argmax(loudness[:hops] > levels[:, None]))


def near_copies(fingerprints: Sequence[str]) -> list[tuple[int, int]]:
    """Return pairs of positions that are the same recording, enough to connect all its copies.

    All frames are sorted by their bits, and clips are compared only where their frames are
    neighbours and alike. So there are at most 256 comparisons a clip, and usually a few.
    """
    # Sorted, so that who is whose neighbour depends on nothing but the sound.
    order = sorted((at for at, one in enumerate(fingerprints) if one), key=fingerprints.__getitem__)
    records = np.frombuffer(b"".join(base64.b64decode(fingerprints[at]) for at in order), RECORD)
    up, down = records["up"].ravel(), records["down"].ravel()
    keys = (up, down, up << 16 | up >> 16, down << 16 | down >> 16)
    candidates = np.unique(np.concatenate([_neighbours(key, up, down) for key in keys]))
    pairs, lags = np.divmod(candidates, 2 * FRAMES)
    first, second = np.divmod(pairs, max(len(records), 1))
    found: set[tuple[int, int]] = set()
    for start in range(0, len(pairs), PAIRS_AT_ONCE):
        some = slice(start, start + PAIRS_AT_ONCE)
        same = similarity(records[first[some]], records[second[some]], lags[some] - FRAMES) >= SAME
        found.update(zip(first[some][same].tolist(), second[some][same].tolist(), strict=True))
    return sorted((order[one], order[two]) for one, two in found)


def _neighbours(keys: np.ndarray, up: np.ndarray, down: np.ndarray) -> np.ndarray:
    """Return, packed in an integer each, (clip, other clip, lag) where two frames are alike."""
    places = np.flatnonzero(keys)
    places = places[np.argsort(keys[places], kind="stable")]
    left, right = np.minimum(places[:-1], places[1:]), np.maximum(places[:-1], places[1:])
    (one, own), (two, other) = np.divmod(left, FRAMES), np.divmod(right, FRAMES)
    opposed = up[left] & down[right] | down[left] & up[right]
    differing = np.bitwise_count(up[left] ^ up[right] | down[left] ^ down[right])
    useful = (one != two) & (np.abs(other - own) <= MAX_LAG) & (opposed == 0) & (differing <= 8)
    return ((one * (len(keys) // FRAMES) + two) * 2 * FRAMES + other - own + FRAMES)[useful]


def similarity(first: np.ndarray, second: np.ndarray, lags: np.ndarray) -> np.ndarray:
    """Correlate the rises and falls of pairs of records, the second ``lags`` frames later."""
    frames = np.arange(FRAMES) + lags[:, None]
    inside = (frames >= 0) & (frames < FRAMES)
    up, down = (first[name] * inside for name in ("up", "down"))
    other_up, other_down = (
        np.take_along_axis(second[name], frames % FRAMES, axis=1) * inside
        for name in ("up", "down")
    )

    def count(bits: np.ndarray) -> np.ndarray:
        return np.bitwise_count(bits).sum(axis=1, dtype=np.int64)

    agreement = count(up & other_up | down & other_down) - count(up & other_down | down & other_up)
    evidence = np.sqrt(count(up | down) * count(other_up | other_down))
    apart = np.abs(first["levels"].astype(int) - second["levels"]).max(axis=1)
    return np.where(apart <= LEVEL_SLACK, agreement / np.maximum(evidence, MIN_BITS), 0)
