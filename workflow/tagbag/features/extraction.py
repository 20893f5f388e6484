"""From a file to its frames, for any kind of extractor."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from tagbag.audio.decode import decode
from tagbag.audio.recording import Recording
from tagbag.kinds import implementation


def rate_of(settings: dict[str, Any]) -> int:
    return implementation("extractor", settings["kind"]).rate(settings)


def open_recording(path: str | Path, settings: dict[str, Any]) -> Recording:
    return decode(path, rate_of(settings))


def extract(recording: Recording, settings: dict[str, Any]) -> Iterator[np.ndarray]:
    """Yield (frames, dims) blocks."""
    if settings.get("normalise"):
        recording = recording.normalised()
    return implementation("extractor", settings["kind"]).extract(recording, settings)
