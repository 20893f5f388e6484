"""The one way from an audio file to its frames, for any feature type."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from tagbag.audio.decode import decode
from tagbag.audio.recording import Recording
from tagbag.features.base import Features


def listen(
    path: str | Path, features: Sequence[Features], *, middle_seconds: int | None = None
) -> list[Recording]:
    """Return what each of ``features`` hears of a file, or raise `UnusableClip`.

    ``middle_seconds`` keeps only that much from the middle, as for a clip of a large corpus.
    """
    by_rate = {rate: decode(path, rate) for rate in {each.sample_rate for each in features}}
    if middle_seconds:
        for rate, recording in by_rate.items():
            start = max(recording.length - middle_seconds * rate, 0) // 2
            by_rate[rate] = recording.excerpt(start, start + middle_seconds * rate)
    return [by_rate[each.sample_rate] for each in features]


def extract(recording: Recording, features: Features) -> Iterator[np.ndarray]:
    """Yield (frames, dims) blocks."""
    return features.extract(recording.normalised() if features.normalise else recording)
