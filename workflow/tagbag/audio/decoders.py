"""The two decoders, each a stream of (rate, samples x channels) blocks in float32."""

import errno
import os
import threading
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from itertools import groupby
from typing import Any

import numpy as np
import soundfile

from tagbag.errors import UnusableClip

Blocks = Generator[tuple[int, np.ndarray], None, None]

BLOCK = 1 << 16  # samples per channel; small enough to stay in the cache
MAX_HOURS = 12
TOO_LONG = f"longer than {MAX_HOURS} hours"
LEAST_BYTES_PER_SECOND = 750  # 6 kbit/s, below what MP3 allows and the least that Opus offers
# Only containers that hold their own audio: no playlist, script or stream description.
CONTAINERS = "mp3,aac,mov,flac,ogg,wav,w64,aiff,au,caf,matroska,asf,wv,ape"


class DecoderFailed(Exception):
    """This decoder cannot read the file, or not all of it."""


class _Sequential(soundfile.SoundFile):
    def seekable(self) -> bool:
        # soundfile seeks after every read of a seekable file. In an MP3 that drops the bit
        # reservoir, and the start of the next block is decoded wrongly.
        return False


class _Muffler:
    """Points the C library's stderr at nothing while any thread is decoding."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0
        self._stderr = -1

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self._lock:
            if self._users == 0:
                with open(os.devnull, "wb") as nothing:
                    self._stderr = os.dup(2)
                    os.dup2(nothing.fileno(), 2)
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if self._users == 0:
                    os.dup2(self._stderr, 2)
                    os.close(self._stderr)


_muffled = _Muffler()  # libmpg123 prints its warnings, and libsndfile has no switch for that


def libsndfile_blocks(path: str, *, only_tame: bool = False) -> Blocks:
    """Yield blocks that share one buffer, so each is valid only until the next.

    With ``only_tame``, yield none if the file could turn out to hold NaN or to be too long.
    """
    with _muffled(), open(path, "rb", buffering=0) as file:
        try:
            # The duplicate shares its position with ``file``, and libsndfile closes it.
            with _Sequential(os.dup(file.fileno())) as sound:
                rate = sound.samplerate
                exact = sound.format != "MP3" and sound.frames < 2**62
                if exact and sound.frames > MAX_HOURS * 3600 * rate:
                    raise UnusableClip(TOO_LONG)
                size = os.fstat(file.fileno()).st_size
                open_ended = not exact or sound.format == "OGG"
                may_be_long = open_ended and size > MAX_HOURS * 3600 * LEAST_BYTES_PER_SECOND
                if only_tame and (may_be_long or sound.subtype in ("FLOAT", "DOUBLE")):
                    return
                buffer = np.empty((BLOCK, sound.channels), np.float32)
                while len(block := sound.read(BLOCK, out=buffer)):
                    yield rate, block
                # libsndfile stops at a length that it guesses from the first frame of an MP3
                # without a length header, and at the end of the first of chained Ogg streams.
                if sound.format in ("MP3", "OGG") and size - file.tell() > min(4096, size // 50):
                    raise DecoderFailed
        except soundfile.SoundFileError as error:
            raise DecoderFailed from error


def ffmpeg_blocks(path: str) -> Blocks:
    """Yield the first audio stream, at the rate and with the channels of its first frame."""
    import av

    options = {"format_whitelist": CONTAINERS, "protocol_whitelist": "none"}
    with open(path, "rb") as file:
        try:
            with av.open(file, "r", container_options=options, metadata_errors="ignore") as source:
                if not source.streams.audio:
                    raise DecoderFailed
                for frame in _uniform(_frames(source)):
                    yield frame.rate, frame.to_ndarray().reshape(frame.samples, -1)
        except av.FFmpegError as error:
            raise DecoderFailed from error
        except OSError as error:
            # A damaged header can make FFmpeg seek to before the start of the file.
            if error.errno != errno.EINVAL:
                raise
            raise DecoderFailed from error


def _frames(source: Any) -> Iterator[Any]:
    """Yield what can be decoded, passing over damaged packets and a cut-off end as players do."""
    import av

    with suppress(av.InvalidDataError, av.EOFError):
        for packet in source.demux(source.streams.audio[0]):
            with suppress(av.FFmpegError):
                yield from packet.decode()


def _uniform(frames: Iterator[Any]) -> Iterator[Any]:
    """Convert to long interleaved float frames; joined files may change format midway."""
    import av

    target = None
    for (_, layout, rate), run in groupby(frames, lambda f: (f.format.name, f.layout, f.rate)):
        target = target or (layout, rate)
        converter = av.AudioResampler("flt", *target, frame_size=BLOCK)
        for frame in run:
            frame.pts = None
            yield from converter.resample(frame)
        yield from converter.resample(None)
