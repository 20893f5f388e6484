"""From a file to the packets of its audio, through FFmpeg's demuxers."""

import errno
import mmap
import os
import stat
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from itertools import pairwise
from typing import BinaryIO, NamedTuple, Self, cast

import av

from tagbag.errors import UnusableClip

# Only formats that hold their own audio: no playlist, script or stream description.
FORMATS = (
    "mp3,aac,loas,ac3,eac3,dts,dtshd,truehd,mlp,amr,mpc,mpc8,oma,qoa,flac,wv,ape,tta,tak,shn,dsf,"
    "wav,w64,aiff,au,caf,iff,voc,nistsphere,ircam,sox,avr,pvf,epaf,sds,wve,xwma,"
    "ogg,mov,matroska,asf,avi,flv,mpeg,mpegts,rm,nut,mxf,wtv,dv"
)
OPTIONS = {
    "format_whitelist": FORMATS,
    "protocol_whitelist": "none",
    "max_probe_packets": "1",  # or FFmpeg spends 30 ms on each WAV in search of hidden DTS
}
OGG_FIRST_PAGE = b"OggS\0\2"


def packets(path: str | os.PathLike[str]) -> Generator[tuple[av.Packet, float], None, None]:
    """Yield each packet of the first audio stream, with the second at which its sound ends.

    A file that is cut off gives what is there, as in a player. Each link of a chained Ogg is a
    stream of its own, and a stream's last packet is empty.

    Raises
    ------
    UnusableClip
        With the cause, if there are no packets.
    """
    end = 0.0
    with _open(path) as file:
        cause = _why_unreadable(file.read(512))
        for start, stop in pairwise(_boundaries(file)):
            section = _Section(file, start, stop)
            with (
                suppress(av.FFmpegError),
                av.open(section, "r", options=OPTIONS, metadata_errors="ignore") as source,
            ):
                cause = "has no audio track that can be decoded"
                if streams := [stream for stream in source.streams.audio if stream.codec_context]:
                    cause = "a header with no samples"
                    end = yield from _demux(source, streams[0], end)
    if end <= 0:
        raise UnusableClip(cause)


class Header(NamedTuple):
    format: str
    codec: str
    seconds: float  # 0 if it gives none; may be a guess, or that of the first of joined files

    @classmethod
    def of(cls, packet: av.Packet) -> Self:
        """The packet's file must still be open."""
        stream = packet.stream
        source = cast(av.container.InputContainer, stream.container)
        seconds = (stream.duration or 0) * (stream.time_base or 0)
        seconds = seconds or (source.duration or 0) / av.time_base
        return cls(source.format.name, stream.codec_context.name, float(seconds))


def header(path: str | os.PathLike[str]) -> Header:
    """Return what a file says of its audio, or raise as `packets` does."""
    with closing(packets(path)) as timed:
        return Header.of(next(timed)[0])


def _demux(
    source: av.container.InputContainer, stream: av.AudioStream, start: float
) -> Generator[tuple[av.Packet, float], None, float]:
    stream.codec_context.thread_count = 1
    tick, origin = float(stream.time_base or 0), max(stream.start_time or 0, 0)
    ticks, end = origin, start
    with suppress(av.FFmpegError):
        for packet in source.demux(stream):
            if not packet.size:
                continue
            # Durations alone would drift: Matroska rounds them, and some of Vorbis's are short.
            time = packet.pts
            ticks = (ticks if time is None else time) + (packet.duration or 1)
            end = start + (ticks - origin) * tick
            yield packet, end
    last: av.Packet = av.Packet()
    last.stream = stream
    yield last, end
    return end


def _open(path: str | os.PathLike[str]) -> BinaryIO:
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise UnusableClip("not a regular file")
        if not status.st_size:
            raise UnusableClip("empty file")
        return open(path, "rb", buffering=0)
    except (FileNotFoundError, NotADirectoryError):
        raise UnusableClip("a broken link" if os.path.islink(path) else "no such file") from None
    except OSError as error:
        if error.errno not in (errno.EACCES, errno.EPERM, errno.ELOOP, errno.ENAMETOOLONG):
            raise
        raise UnusableClip(f"cannot be opened: {error.strerror}") from None


def _why_unreadable(head: bytes) -> str:
    if all(byte >= 32 or byte in b"\t\r\n" for byte in head) and head[0] != 0xFF:
        return "text, not audio"
    if head.startswith((b"ID3", b"RIFF", b"FORM", b"fLaC", b"OggS")) or head[4:8] == b"ftyp":
        return "a header with no samples that can be decoded"
    return "not audio, or damaged beyond decoding"


class _Section:
    """Bytes ``start`` to ``stop`` of a file, as a file without a name that could mislead."""

    def __init__(self, file: BinaryIO, start: int, stop: int) -> None:
        self.file, self.start, self.size, self.at = file, start, stop - start, 0

    def read(self, count: int) -> bytes:
        if not 0 <= self.at < self.size:  # a damaged header can send FFmpeg anywhere
            return b""
        self.file.seek(self.start + self.at)
        data = self.file.read(min(count, self.size - self.at))
        self.at += len(data)
        return data

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self.at = offset + (0, self.at, self.size)[whence]
        return self.at

    def tell(self) -> int:
        return self.at


def _boundaries(file: BinaryIO) -> list[int]:
    """Return where the audio starts, where each further Ogg link starts, and where it ends."""
    whole = _Section(file, 0, os.fstat(file.fileno()).st_size)
    start = _after_leading_tags(whole)
    whole.seek(start)
    head = whole.read(12)
    if head.startswith(b"OggS"):
        return [start, *_later_links(file, start), whole.size]
    # These hold their tags in a chunk of their own, whose last bytes could look like a tag.
    chunked = head.startswith((b"RIFF", b"FORM")) or head[4:8] == b"ftyp"
    return [start, whole.size if chunked else max(start, _before_trailing_tags(whole))]


def _after_leading_tags(file: _Section) -> int:
    """Pass ID3v2 tags. Behind a large picture, FFmpeg would take any format for MP3."""
    start = 0
    while file.seek(start) >= 0 and len(header := file.read(10)) == 10 and header[:3] == b"ID3":
        size = sum((byte & 127) << 7 * place for place, byte in enumerate(header[:5:-1]))
        start += size + (20 if header[5] & 16 else 10)  # with a footer or without
    return start


def _before_trailing_tags(file: _Section) -> int:
    """Leave out ID3v1 and APE tags, which FFmpeg would join to a last frame that is cut short."""
    stop = file.size
    file.seek(stop - 128)
    if file.read(3) == b"TAG":
        stop -= 128
    file.seek(stop - 32)
    if (footer := file.read(32)).startswith(b"APETAGEX"):
        stop -= int.from_bytes(footer[12:16], "little") + (32 if footer[23] & 128 else 0)
    return stop


def _later_links(file: BinaryIO, start: int) -> Iterator[int]:
    """Yield where joined Ogg files begin. FFmpeg stops at one with other channels or codec."""
    with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        while (found := data.find(OGG_FIRST_PAGE, start + 1)) > 0:
            # A link's streams, such as a film's picture and sound, have adjacent first pages.
            if data.find(b"OggS", start + 1) < found:
                yield found
            start = found
