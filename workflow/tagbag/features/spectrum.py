"""Log power spectra, the frames from which audio words are made."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from tagbag.audio.recording import Recording
from tagbag.audio.spectra import mel_filters, power_blocks

STEPS = 256  # to a unit of the natural log: 0.017 dB each, over all that float32 can hold


def rate(settings: dict[str, Any]) -> int:
    return settings["rate"]


def extract(recording: Recording, settings: dict[str, Any]) -> Iterator[np.ndarray]:
    """Yield half-overlapping frames as 16-bit integers. Whitening later takes their unit out."""
    size, bands = settings["window"], settings["bands"]
    for power in power_blocks(recording, size, size // 2):
        if bands:
            power = power @ mel_filters(recording.rate, size, bands, settings["top"])
        power += np.float32(settings["floor"])
        yield np.rint(STEPS * np.log(power, out=power), out=power).astype(np.int16)
