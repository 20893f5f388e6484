"""Log power spectra, the frames from which audio words are made."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from tagbag.framing.recording import Recording
from tagbag.framing.spectra import mel_filters, power_blocks


def rate(settings: dict[str, Any]) -> int:
    return settings["rate"]


def extract(recording: Recording, settings: dict[str, Any]) -> Iterator[np.ndarray]:
    """Yield half-overlapping frames. Half precision halves the disk and errs by under 0.04 dB."""
    size, bands = settings["window"], settings["bands"]
    for power in power_blocks(recording, size, size // 2):
        if bands:
            power = power @ mel_filters(recording.rate, size, bands)
        power += np.float32(settings["floor"])
        yield np.log(power, out=power).astype(np.float16)
