"""A decoded clip that can be read in pieces, however long it is."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from io import BytesIO
from typing import Self

import numpy as np

BLOCK = 1 << 16  # samples; small enough to stay in the processor's cache
QUIET = 0.01  # of a clip's RMS; what lies below counts as silence
IN_MEMORY = 64 << 20  # bytes of samples; 12 minutes at 22,050 Hz


class Spool(tempfile.SpooledTemporaryFile):
    """Samples in memory, or on disk once they are many."""

    def __init__(self) -> None:
        super().__init__(IN_MEMORY)

    def __del__(self) -> None:
        # Excerpts of a recording share the file, so it belongs to whichever lives longest.
        with suppress(OSError):
            self.close()

    def recording(self, rate: int) -> "Recording":
        self.flush()
        return Recording(self, rate, self.tell() // 4)


@dataclass(frozen=True)
class Recording:
    """Mono float32 samples in a file object, which a long clip keeps on disk."""

    samples: BytesIO | Spool
    rate: int
    length: int
    offset: int = 0
    gain: float = 1.0
    excerpts: int = 0  # if it is not one stretch of a clip: how many, of one length, end to end

    @classmethod
    def from_array(cls, signal: np.ndarray, rate: int) -> Self:
        return cls(BytesIO(np.asarray(signal, np.float32).tobytes()), rate, len(signal))

    @property
    def seconds(self) -> float:
        return self.length / self.rate

    def read(self, start: int, stop: int) -> np.ndarray:
        """Return samples ``start`` to ``stop``, with zeros outside the clip."""
        signal = np.empty(stop - start, np.float32)
        first = min(max(start, 0), stop)
        last = max(min(stop, self.length), first)
        signal[: first - start] = signal[last - start :] = 0
        self.samples.seek(4 * (self.offset + max(first, 0)))
        self.samples.readinto(signal[first - start : last - start].data)
        if self.gain != 1:
            signal *= self.gain
        return signal

    def blocks(self) -> Iterator[np.ndarray]:
        return (self.read(at, min(at + BLOCK, self.length)) for at in self._block_starts())

    def excerpt(self, start: int, stop: int) -> Self:
        length = min(stop, self.length) - start
        return replace(self, offset=self.offset + start, length=length, excerpts=0)

    def joined(self, spans: Iterable[tuple[int, int]]) -> "Recording":
        """Return the samples from each start to its stop, end to end."""
        spool = Spool()
        for start, stop in spans:
            for block in self.excerpt(start, stop).blocks():
                spool.write(block.data)
        return spool.recording(self.rate)

    def stretches(self) -> list[Self]:
        """Return the parts that have no seam in them: each excerpt, or else the whole."""
        size = self.length // self.excerpts if self.excerpts else self.length
        return [self.excerpt(n * size, (n + 1) * size) for n in range(self.excerpts or 1)]

    @cached_property
    def rms(self) -> float:
        blocks = (block.astype(np.float64) for block in self.blocks())
        energy = sum(float(block @ block) for block in blocks)
        return (energy / max(self.length, 1)) ** 0.5

    def normalised(self) -> Self:
        """Return the clip without the silence around it, scaled to an RMS of 0.1.

        Silence is what lies 40 dB below the clip's RMS. The cut is exact to the sample, so that
        padding does not shift the frames. Excerpts are only scaled, all by one factor.
        """
        if self.rms == 0:
            return self
        sounding = self if self.excerpts else self._above(QUIET * self._above(QUIET * self.rms).rms)
        return replace(sounding, gain=self.gain * 0.1 / sounding.rms)

    def _block_starts(self) -> range:
        return range(0, self.length, BLOCK)

    def _above(self, level: float) -> Self:
        """Return the part from the first to the last sample above ``level``."""

        def loud(at: int) -> np.ndarray:
            return np.abs(self.read(at, min(at + BLOCK, self.length))) > level

        starts = self._block_starts()
        first = next(at + int(mask.argmax()) for at in starts if (mask := loud(at)).any())
        last = next(
            at + len(mask) - int(mask[::-1].argmax())
            for at in reversed(starts)
            if (mask := loud(at)).any()
        )
        return self if last - first == self.length else self.excerpt(first, last)
