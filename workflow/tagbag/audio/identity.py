"""What makes two files the same recording, whatever their names and tags."""

import hashlib
import os
from typing import NamedTuple

import av

from tagbag.audio.container import packets


class Identity(NamedTuple):
    hash: str
    seconds: float  # of the last packet, so right to about 0.05 s whatever the header says


def identify(path: str | os.PathLike[str]) -> Identity:
    """Hash a file's encoded audio and measure its length, without decoding it.

    Editing the file's tags or cover art changes neither.

    Raises
    ------
    UnusableClip
        With the cause, if the file holds no audio.
    """
    digest, stream, seconds = hashlib.sha256(), None, 0.0
    for packet, seconds in packets(path):  # noqa: B007
        if packet.stream is not stream:
            stream = packet.stream
            digest.update(_meaning(stream.codec_context))
        if packet.size and not packet.is_discard:
            digest.update(packet)
    return Identity(digest.hexdigest()[:24], seconds)


def _meaning(codec: av.AudioCodecContext) -> bytes:
    """Return what a decoder needs to know besides the packets."""
    name, setup = codec.codec.canonical_name, codec.extradata or b""
    if name == "vorbis":  # the codebooks follow the comments
        setup = setup[setup.rfind(b"\5vorbis") :]
    return f"{name} {codec.sample_rate} {codec.channels} ".encode() + setup
