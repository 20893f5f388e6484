"""A decoded clip that can be read in pieces, however long it is."""

from dataclasses import dataclass, replace
from functools import cached_property
from io import BytesIO
from typing import IO, Self

import numpy as np

BLOCK = 1 << 20  # samples


@dataclass(frozen=True)
class Recording:
    """Mono float32 samples in a file object, which a long clip keeps on disk."""

    samples: IO[bytes]
    rate: int
    length: int
    offset: int = 0
    gain: float = 1.0

    @classmethod
    def from_array(cls, signal: np.ndarray, rate: int) -> Self:
        return cls(BytesIO(np.asarray(signal, np.float32).tobytes()), rate, len(signal))

    @property
    def seconds(self) -> float:
        return self.length / self.rate

    def read(self, start: int, stop: int) -> np.ndarray:
        """Return samples ``start`` to ``stop``, with zeros outside the clip."""
        signal = np.zeros(stop - start, np.float32)
        first, last = max(start, 0), min(stop, self.length)
        if first < last:
            self.samples.seek(4 * (self.offset + first))
            stored = np.frombuffer(self.samples.read(4 * (last - first)), np.float32)
            np.multiply(stored, self.gain, out=signal[first - start : last - start])
        return signal

    def excerpt(self, start: int, stop: int) -> Self:
        return replace(self, offset=self.offset + start, length=min(stop, self.length) - start)

    @cached_property
    def rms(self) -> float:
        blocks = (self.read(at, min(at + BLOCK, self.length)) for at in self._block_starts())
        energy = sum(float(np.square(block, dtype=np.float64).sum()) for block in blocks)
        return (energy / max(self.length, 1)) ** 0.5

    def normalised(self) -> Self:
        """Return the clip without the silence around it, scaled to an RMS of 0.1.

        Silence is what lies 40 dB below the clip's RMS. The cut is exact to the sample, so that
        padding does not shift the frames.
        """
        if self.rms == 0:
            return self
        sounding = self._above(0.01 * self._above(0.01 * self.rms).rms)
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
        return self.excerpt(first, last)
