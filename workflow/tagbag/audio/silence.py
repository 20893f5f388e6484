"""What cannot be heard: a whole clip, or the gaps in one."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tagbag.audio.recording import QUIET, Recording

AUDIBLE = 10 ** (-70 / 20)  # of full scale; above any dither, noise-shaped or not
FAINTEST = 10 ** (-96 / 20)  # half a step of 16-bit audio
STEADY = 1.12  # loud frames' level over the median's; up to 1.06 for noise, and more for music
FRAME_SECONDS = 0.05
HIGHEST = 18000  # Hz
GAP_FRAME = 512  # samples; divides a recording's blocks
GAP_SECONDS = 0.8  # longer than nearly all rests that are as quiet


class Audibility:
    """Judges a clip from its mono blocks. A faint one is silent if it is steady, like dither."""

    def __init__(self) -> None:
        self._levels: list[np.ndarray] = []
        self.loudest = 0.0

    @property
    def certain(self) -> bool:
        """Whether the clip is audible, whatever follows."""
        return self.loudest >= AUDIBLE

    @property
    def audible(self) -> bool:
        if self.certain or self.loudest < FAINTEST:
            return self.certain
        levels = np.concatenate(self._levels)
        median, loud = np.percentile(levels[levels > self.loudest / 100], [50, 95])
        return bool(loud > max(STEADY * median, FAINTEST))

    def add(self, signal: np.ndarray, rate: int) -> None:
        """Note the RMS of half-overlapping frames, without what is too low or too high to hear."""
        size = round(FRAME_SECONDS * rate)
        if self.certain or (len(signal) < size and self._levels):
            return
        size = min(size, len(signal))
        frames = sliding_window_view(signal, size)[:: max(size // 2, 1)]
        self._measure(frames[-1:], rate)  # one frame settles nearly every clip
        if len(frames) > 1 and not self.certain:
            self._measure(frames[:-1], rate)

    def _measure(self, frames: np.ndarray, rate: int) -> None:
        frames, size = frames.astype(np.float64), frames.shape[1]
        # This window keeps an offset or a slow drift within the three lowest bins.
        window = np.hanning(size + 1)[:-1] ** 2
        spectra = np.fft.rfft((frames - frames.mean(axis=1, keepdims=True)) * window)
        power = np.square(np.abs(spectra[:, 3 : HIGHEST * size // rate + 1])).sum(axis=1)
        self._levels.append(np.sqrt(2 * power / (size * max(float(window @ window), 1.0))))
        self.loudest = max(self.loudest, float(self._levels[-1].max()))


def _levels(signal: np.ndarray) -> np.ndarray:
    """Return the RMS of each whole frame about its own mean: silence need not lie at zero."""
    frames = signal[: len(signal) // GAP_FRAME * GAP_FRAME].reshape(-1, GAP_FRAME)
    frames = frames - np.einsum("ij->i", frames)[:, None] / np.float32(GAP_FRAME)
    return np.sqrt(np.einsum("ij,ij->i", frames, frames) / GAP_FRAME)


def gaps(recording: Recording, seconds: float = GAP_SECONDS) -> list[tuple[int, int]]:
    """Return the start and stop of each stretch of ``seconds`` or more 40 dB below the RMS."""
    if recording.length < max(seconds * recording.rate, GAP_FRAME):
        return []
    levels = np.concatenate([_levels(block) for block in recording.blocks()])
    quiet = QUIET * float(np.sqrt(np.mean(np.square(levels, dtype=np.float64))))
    runs = GAP_FRAME * np.flatnonzero(np.diff(np.r_[0, levels < quiet, 0])).reshape(-1, 2)
    long = runs[runs[:, 1] - runs[:, 0] >= seconds * recording.rate]
    return [_exact(recording, start, stop, quiet) for start, stop in long.tolist()]


def _exact(recording: Recording, start: int, stop: int, quiet: float) -> tuple[int, int]:
    """Move a gap's ends to the sample, so that silence put into a song is taken out exactly."""
    middle = (start + stop) // 2
    rest = recording.read(middle, middle + GAP_FRAME).mean()

    def sounding(edge: int) -> np.ndarray:
        first, last = max(edge - GAP_FRAME, 0), min(edge + GAP_FRAME, recording.length)
        return first + np.flatnonzero(np.abs(recording.read(first, last) - rest) > 4 * quiet)

    before, after = sounding(start), sounding(stop)
    if start and len(before):
        start = int(before[-1]) + 1
    if stop + GAP_FRAME > recording.length and not len(after):
        stop = recording.length
    return start, int(after[0]) if len(after) else stop


def without_gaps(recording: Recording, *, keep_ends: bool = False) -> Recording:
    """Return the clip with its gaps cut out, or the clip itself if it has none."""
    found = [
        (start, stop)
        for start, stop in gaps(recording)
        if not (keep_ends and (start == 0 or stop == recording.length))
    ]
    edges = [0, *(edge for gap in found for edge in gap), recording.length]
    return recording.joined(zip(edges[::2], edges[1::2], strict=True)) if found else recording
