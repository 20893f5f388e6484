"""What makes two files the same recording, whatever their names and tags."""

import hashlib
import os
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

import av

from tagbag.audio.container import packets


class Identity(NamedTuple):
    hash: str
    seconds: float  # counted in packets, so right to about 0.05 s whatever the header says


def identify(path: str | os.PathLike[str]) -> Identity:
    """Hash a file's encoded audio and measure its length, without decoding it.

    Editing the file's tags or cover art changes neither.

    Raises
    ------
    UnusableClip
        With the cause, if the file holds no audio.
    """
    digest, seconds = hashlib.sha256(), 0.0
    for stream, run in groupby(packets(path), attrgetter("stream")):
        digest.update(_meaning(stream.codec_context))
        tick, rate = stream.time_base, stream.codec_context.sample_rate
        ticks, first, last = 0, None, 0
        for packet in run:
            if packet.size and not packet.is_discard:
                digest.update(packet)
                ticks += packet.duration or 0
                if (time := packet.pts) is not None:
                    first, last = time if first is None else first, time + (packet.duration or 0)
        # Matroska and ASF round each packet's duration to a millisecond, or give none.
        rounded = not ticks or tick * rate > 1
        seconds += float((last - (first or 0) if rounded else ticks) * tick)
    return Identity(digest.hexdigest()[:24], seconds)


def _meaning(codec: av.AudioCodecContext) -> bytes:
    """Return what a decoder needs to know besides the packets."""
    name, setup = codec.codec.canonical_name, codec.extradata or b""
    if name == "vorbis":  # the codebooks follow the comments
        setup = setup[setup.rfind(b"\5vorbis") :]
    return f"{name} {codec.sample_rate} {codec.channels} ".encode() + setup
