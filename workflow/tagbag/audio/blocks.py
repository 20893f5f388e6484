"""From packets to blocks of samples: decoded, mixed to mono, and resampled."""

import math
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

import av
import numpy as np
import soxr

from tagbag.audio.recording import Recording, Spool
from tagbag.audio.silence import Audibility
from tagbag.errors import UnusableClip

BLOCK = 1 << 15  # samples per channel; small enough to stay in the processor's cache
MAX_HOURS = 12
TOO_LONG = f"longer than {MAX_HOURS} hours"
LOWEST_RATE = 1000  # Hz; from far below, one block would be resampled to gigabytes
CANCELLED = 0.2  # energy of the channels' sum over their summed energy; 1 if they are unrelated


class Block(NamedTuple):
    rate: int  # Hz; joined files may change it, and their channels, midway
    samples: np.ndarray  # float32: (channels, samples) as decoded, and (samples,) once mixed


def decoded(packets: Iterable[av.Packet]) -> Iterator[Block]:
    """Decode, passing over damaged packets as players do."""
    queue = av.AudioFifo()
    for packet in packets:
        try:
            frames = packet.decode()
        except av.FFmpegError:
            continue
        for frame in frames:
            frame.pts = None
            try:
                queue.write(frame)
            except ValueError:  # another rate, layout or sample format than the frames before
                yield from _drained(queue)
                queue = av.AudioFifo()
                queue.write(frame)
        if queue.samples >= BLOCK:
            yield from _drained(queue)
    yield from _drained(queue)


def _drained(queue: av.AudioFifo) -> Iterator[Block]:
    if (frame := queue.read()) is None:
        return
    values = frame.to_ndarray()
    samples = values.astype(np.float32, copy=False)
    if values.dtype.kind != "f":
        samples *= 2.0 ** (1 - 8 * values.itemsize)
    if values.dtype.kind == "u":
        samples -= 1
    yield Block(
        frame.rate, samples if frame.format.is_planar else samples.reshape(frame.samples, -1).T
    )


class Mixer:
    """Averages the channels of blocks, and keeps what is needed to judge the result.

    ``signs`` has a factor for each channel.
    """

    def __init__(self, signs: np.ndarray | None = None) -> None:
        self.signs = signs
        self.audibility = Audibility()
        self.seconds = self._energy = self._energy_of_sum = 0.0

    @property
    def cancelled(self) -> bool:
        """Whether channels in opposite phase have left little of the sound."""
        return self._energy_of_sum < CANCELLED * self._energy

    def mix(self, block: Block) -> Block:
        rate, channels = block
        if rate < LOWEST_RATE:
            raise UnusableClip(f"has a sample rate of only {rate} Hz")
        self.seconds += channels.shape[1] / rate
        if self.seconds > MAX_HOURS * 3600:
            raise UnusableClip(TOO_LONG)
        self._energy += float(np.vdot(flat := channels.ravel("K"), flat))
        if not math.isfinite(self._energy):
            raise UnusableClip("has NaN or infinite samples")
        if self.signs is not None and len(self.signs) == len(channels):
            channels = channels * self.signs[:, None]
        mono = channels[0] if len(channels) == 1 else channels[0] + channels[1]
        for channel in channels[2:]:
            mono += channel
        self._energy_of_sum += float(np.vdot(mono, mono))
        mono *= 1 / len(channels)
        self.audibility.add(mono, rate)
        return Block(rate, mono)


def polarity(blocks: Iterable[Block]) -> np.ndarray:
    """Return -1 for each channel that is in opposite phase to the loudest, and 1 for the rest."""
    by_count: dict[int, np.ndarray] = {}
    for _, channels in blocks:
        by_count[len(channels)] = by_count.get(len(channels), 0) + channels @ channels.T
    products = by_count[max(by_count)]
    return np.where(products[products.diagonal().argmax()] < 0, -1, 1).astype(np.float32)


def record(blocks: Iterable[Block], rates: Iterable[int | None]) -> list[Recording]:
    """Store mono blocks at each of the rates. None stands for the rate of the first block."""
    targets = list(rates)
    spools = [Spool() for _ in targets]
    for rate, run in groupby(blocks, lambda block: block.rate):
        targets = [target or rate for target in targets]
        steps = [Resampler(rate, target or rate) for target in targets]
        for block in run:
            for spool, step in zip(spools, steps, strict=True):
                spool.write(step(block.samples).data)
        for spool, step in zip(spools, steps, strict=True):
            spool.write(step.rest().data)
    return [spool.recording(target or 0) for spool, target in zip(spools, targets, strict=True)]


class Resampler:
    """Resamples successive mono blocks as soxr would resample them joined."""

    def __init__(self, rate: int, target: int) -> None:
        self._stream = soxr.ResampleStream(rate, target, 1) if rate != target else None

    def __call__(self, samples: np.ndarray, *, last: bool = False) -> np.ndarray:
        return self._stream.resample_chunk(samples, last) if self._stream else samples

    def rest(self) -> np.ndarray:
        return self(np.empty(0, np.float32), last=True)
