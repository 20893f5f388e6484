"""Short-time spectra in blocks, and mel filters."""

from collections.abc import Iterator
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from tagbag.audio.recording import Recording

FRAMES_PER_BLOCK = 128  # a block's samples and spectra stay in the processor's cache


def frame_blocks(
    recording: Recording, size: int, hop: int, *, at_least: int = 1
) -> Iterator[np.ndarray]:
    """Yield read-only (frames, size) blocks. A clip too short for ``at_least`` frames is padded."""
    count = max((recording.length - size) // hop + 1, at_least)
    for first in range(0, count, FRAMES_PER_BLOCK):
        last = min(first + FRAMES_PER_BLOCK, count) - 1
        yield sliding_window_view(recording.read(first * hop, last * hop + size), size)[::hop]


def power_blocks(
    recording: Recording, size: int, hop: int, *, at_least: int = 1, bins: int | None = None
) -> Iterator[np.ndarray]:
    """Yield unscaled power spectra under a periodic Hann window: all bins, or the first."""
    window = np.hanning(size + 1)[:-1].astype(np.float32)
    end = 2 * (bins or size // 2 + 1)
    for frames in frame_blocks(recording, size, hop, at_least=at_least):
        parts = fft.rfft(frames * window).view(np.float32)  # real and imaginary, in turn
        np.square(parts, out=parts)
        yield parts[:, :end:2] + parts[:, 1:end:2]


def mel_blocks(
    recording: Recording, size: int, hop: int, bands: int, top: float | None
) -> Iterator[np.ndarray]:
    """Yield the power in mel bands up to ``top`` Hz."""
    filters = mel_filters(recording.rate, size, bands, top)
    bins = int(np.flatnonzero(filters[:, -1])[-1]) + 1
    return (power @ filters[:bins] for power in power_blocks(recording, size, hop, bins=bins))


@cache
def mel_filters(rate: int, size: int, bands: int, top: float | None = None) -> np.ndarray:
    """Return (bins, bands) triangles, evenly spaced on Slaney's mel scale, each summing to one."""
    hertz = np.fft.rfftfreq(size, 1 / rate)
    mels = np.where(
        hertz < 1000, hertz * 0.015, 15 + 27 * np.log(np.maximum(hertz, 1) / 1000) / np.log(6.4)
    )
    edges = np.interp(
        np.linspace(0, np.interp(top or rate / 2, hertz, mels), bands + 2), mels, hertz
    )
    # A triangle narrower than a bin could fall between two bins and be empty.
    widths = np.maximum(np.diff(edges), hertz[1])
    distance = hertz[:, None] - edges[1:-1]
    filters = np.maximum(0, 1 - np.maximum(-distance / widths[:-1], distance / widths[1:]))
    return (filters / filters.sum(axis=0)).astype(np.float32)
