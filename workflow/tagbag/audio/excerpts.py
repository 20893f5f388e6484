"""Hearing a long clip in evenly spaced excerpts."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np

from tagbag.audio.blocks import MAX_HOURS, Block, Mixer, decoded, record
from tagbag.audio.container import header, packets
from tagbag.audio.identity import identify
from tagbag.audio.recording import Recording
from tagbag.audio.silence import gaps

RUN_UP = 0.3  # seconds in which a decoder refills its bit reservoir and its overlapping windows
MARGIN = 0.04  # seconds in which the resampler settles
WORTH_SKIPPING = 1.5  # a clip's length over what is heard of it
PART_OF_A_GAP = 0.3  # seconds
CLOSE_ENOUGH = 0.2  # seconds between the length in a header and that of the packets

Timed = Iterator[tuple[av.Packet, float]]


class Excerpts(NamedTuple):
    """At most ``seconds`` of a clip, in excerpts of ``each`` seconds."""

    seconds: float
    each: float

    @property
    def length(self) -> float:
        return min(self.each, self.seconds)

    def starts(self, duration: float) -> list[float]:
        """Put an excerpt in the middle of each equal part of a clip, on a tenth of a second."""
        count = int(self.seconds / self.length + 1e-9)
        middles = (np.arange(count) + 0.5) * duration / count
        return [math.floor(10 * (middle - self.length / 2) + 1e-6) / 10 for middle in middles]

    def cut(self, recording: Recording) -> Recording:
        """Return the excerpts of a decoded clip, or the clip if it is no longer than allowed."""
        if recording.length <= round(self.seconds * recording.rate):
            return recording
        return self._joined(recording, self.starts(recording.seconds))

    def decode(self, path: str | Path, rates: Sequence[int]) -> list[Recording] | None:
        """Return what `cut` would at each rate, with only the excerpts decoded.

        The packets between them are read but not decoded, which takes a tenth of the time and
        finds them to the sample in any format, as a seek would not.

        Returns None where all of the clip is needed to place them: if it is short, faint or
        damaged, or if an excerpt meets a gap.
        """
        stated = header(path).seconds
        if not self._worth_skipping(stated):
            return None
        timed = packets(path)
        found = self._decode(timed, stated, rates)
        counted = max((end for _, end in timed), default=None) or identify(path).seconds
        if abs(counted - stated) < CLOSE_ENOUGH:
            return found
        return (
            self._decode(packets(path), counted, rates) if self._worth_skipping(counted) else None
        )

    def _worth_skipping(self, duration: float) -> bool:
        return WORTH_SKIPPING * self.seconds < duration <= MAX_HOURS * 3600

    def _decode(
        self, timed: Timed, duration: float, rates: Sequence[int]
    ) -> list[Recording] | None:
        # Whole fiftieths of a second keep every excerpt on the grid of the resampled clip.
        span = math.ceil(50 * self.length) / 50 + 2 * MARGIN
        mixer, starts = Mixer(), self.starts(duration)
        found = (_stretch(timed, mixer, start - MARGIN, span) for start in starts)
        own, *resampled = record(filter(None, found), [None, *rates])
        complete = own.length and own.length == len(starts) * round(span * own.rate)
        if not complete or mixer.cancelled or not mixer.audibility.certain:
            return None
        if gaps(own, PART_OF_A_GAP):
            return None
        inner = [MARGIN + number * span for number in range(len(starts))]
        return [self._joined(recording, inner) for recording in resampled]

    def _joined(self, recording: Recording, starts: list[float]) -> Recording:
        size = round(self.length * recording.rate)
        firsts = [min(round(start * recording.rate), recording.length - size) for start in starts]
        joined = recording.joined((first, first + size) for first in firsts)
        return replace(joined, excerpts=len(starts))


def _stretch(timed: Timed, mixer: Mixer, start: float, seconds: float) -> Block | None:
    """Skip to a stretch and decode it. It is measured back from its end, past the run-up."""
    reached = 0.0

    def wanted() -> Iterator[av.Packet]:
        nonlocal reached
        for packet, end in timed:
            if end > start - RUN_UP:
                reached = end
                yield packet
                if end >= start + seconds:
                    return

    blocks = [mixer.mix(block) for block in decoded(wanted())]
    if len({block.rate for block in blocks}) != 1:
        return None
    rate, signal = blocks[0].rate, np.concatenate([block.samples for block in blocks])
    first = len(signal) - round(reached * rate) + round(start * rate)
    return Block(rate, signal[first : first + round(seconds * rate)]) if first >= 0 else None
