"""From an audio file to mono samples, or to the reason why it cannot be used."""

import math
import os
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from tagbag.audio import blocks
from tagbag.audio.blocks import Block, Mixer, decoded, polarity, record
from tagbag.audio.container import Header, header, packets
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
    mixer = Mixer()

    def start() -> Iterator[Block]:
        stop = math.inf
        for block in _blocks(path):
            yield mixer.mix(block)
            if mixer.audibility.certain:
                stop = min(stop, mixer.seconds + seconds)
            if mixer.seconds >= stop:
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
    sounds = mixer.audibility.certain and mixer.seconds >= MIN_SECONDS
    if not sounds or header(path).codec.startswith("pcm_f"):  # floats may yet hold a NaN
        decode_at(path, [])


def _blocks(path: str | Path) -> Iterator[Block]:
    """Decode a file, but refuse one that is too long before hours of it are decoded."""
    encoded = (packet for packet, _ in packets(path))
    first = next(encoded)
    stated, limit = Header.of(first), blocks.MAX_HOURS * 3600
    may_be_joined = stated.format in ("mp3", "ogg", "aac")
    large = may_be_joined and os.path.getsize(path) > limit * LEAST_BYTES_PER_SECOND
    if (stated.seconds > limit or large) and identify(path).seconds > limit:
        raise UnusableClip(blocks.TOO_LONG)
    return decoded(chain([first], encoded))
