"""From an audio file to mono samples, or to the reason why it cannot be used."""

import os
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import av

from tagbag.audio import blocks
from tagbag.audio.blocks import Block, Mixer, decoded, polarity, record
from tagbag.audio.container import packets
from tagbag.audio.identity import identify
from tagbag.audio.recording import Recording
from tagbag.errors import SilentClip, UnusableClip

MIN_SECONDS = 0.001
LEAST_BYTES_PER_SECOND = 750  # 6 kbit/s, below what MP3 allows and the least that Opus offers


def decode(path: str | Path, rate: int | None) -> Recording:
    """Decode a file to mono, in memory that does not grow with its length.

    Parameters
    ----------
    path : str or Path
        The format is told from the content.
    rate : int or None
        In Hz. None keeps the file's rate.

    Raises
    ------
    UnusableClip
        With the cause, if the file is missing, empty, not audio, silent, not finite or too long.
    OSError
        If the machine is at fault, as when a long clip finds the temporary folder full.
    """
    return decode_at(path, [rate])[0]


def decode_at(path: str | Path, rates: Iterable[int | None]) -> list[Recording]:
    """Return what `decode` does for each of the rates, from one pass over the file."""
    rates, mixer = list(rates), Mixer()
    recordings = record(map(mixer.mix, _blocks(path)), rates)
    if mixer.cancelled:
        mixer = Mixer(polarity(_blocks(path)))
        recordings = record(map(mixer.mix, _blocks(path)), rates)
    if not mixer.seconds:
        raise UnusableClip("a header with no samples that can be decoded")
    if mixer.seconds < MIN_SECONDS:
        raise UnusableClip("shorter than a millisecond")
    if not mixer.audibility.audible:
        faint = mixer.audibility.loudest > 1e-9  # lossy codecs make less than that of zeros
        raise SilentClip("silent, or too faint to hear" if faint else "digital silence")
    return recordings


def decode_start(path: str | Path, rate: int, seconds: float) -> Recording:
    """Decode only the start of a file: ``seconds`` or a little more from its first sound on."""
    mixer, silent_until = Mixer(), 0.0

    def enough() -> bool:
        return mixer.audibility.certain and mixer.seconds >= silent_until + seconds

    def start() -> Iterator[Block]:
        nonlocal silent_until
        for block in _blocks(path):
            if not mixer.audibility.certain:
                silent_until = mixer.seconds + block.samples.shape[1] / block.rate
            yield mixer.mix(block)
            if enough():
                return

    (recording,) = record(start(), [rate])
    usable = mixer.audibility.certain and mixer.seconds >= MIN_SECONDS and not mixer.cancelled
    return recording if usable else decode(path, rate)


def check(path: str | Path) -> None:
    """Raise as `decode` would. Most files are known to be usable at their first sound."""
    mixer = Mixer()
    for block in _blocks(path):
        mixer.mix(block)
        if mixer.audibility.certain:
            break
    if not mixer.audibility.certain or mixer.seconds < MIN_SECONDS or _may_hold_nan(path):
        decode_at(path, [])


def _may_hold_nan(path: str | Path) -> bool:
    return any(
        packet.stream.codec_context.name.startswith("pcm_f")
        for packet, _ in islice(packets(path), 1)
    )


def _blocks(path: str | Path) -> Iterator[Block]:
    return decoded(_within_limit(path))


def _within_limit(path: str | Path) -> Iterator[av.Packet]:
    """Yield a file's packets, but refuse one that is too long before hours of it are decoded."""
    limit, first = blocks.MAX_HOURS * 3600, True
    for packet, _ in packets(path):
        if first:
            first, stream = False, packet.stream
            stated = (stream.duration or 0) * (stream.time_base or 0)
            # A header's length may be wrong, and that of joined files is the first one's.
            open_ended = stream.container.format.name in ("mp3", "ogg", "aac")
            large = open_ended and os.path.getsize(path) > limit * LEAST_BYTES_PER_SECOND
            if (stated > limit or large) and identify(path).seconds > limit:
                raise UnusableClip(blocks.TOO_LONG)
        yield packet
