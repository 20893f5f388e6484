"""From an audio file to mono samples, or to the reason why it cannot be used."""

import errno
import math
import os
import stat
import tempfile
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soxr

from tagbag.audio import decoders
from tagbag.audio.folder import AUDIO_SUFFIXES
from tagbag.audio.recording import Recording
from tagbag.errors import SilentClip, UnusableClip

__all__ = ["AUDIO_SUFFIXES", "check", "decode"]

IN_MEMORY = 64 << 20  # bytes of samples; 12 minutes at 22,050 Hz
MIN_SECONDS = 0.001
SILENCE = 1e-9  # under one step of 24-bit audio, over what lossy codecs make of zeros
CANCELLED = 0.2  # energy of the channels' sum over their summed energy; 1 if they are unrelated

Decoder = Callable[[str], decoders.Blocks]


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
    path = os.fspath(path)
    mix = _Mix(rate)
    scan = _best_scan(path, mix)
    if mix.energy < CANCELLED * scan.energy:
        mix.signs = _polarity(path, scan.decoder)
        _scan(path, scan.decoder, mix)
    return mix.finish()


def check(path: str | Path) -> None:
    """Raise as `decode` would. Most files are known to be usable at their first sound."""
    path = os.fspath(path)
    _first_bytes(path)
    tame = decoders.libsndfile_blocks(path, only_tame=True)
    with suppress(decoders.DecoderFailed), closing(tame) as blocks:
        if any(len(block) >= MIN_SECONDS * rate and _varies(block) for rate, block in blocks):
            return
    _best_scan(path, None)


class _Spool(tempfile.SpooledTemporaryFile):
    def __del__(self) -> None:
        # Excerpts of a recording share the file, so it belongs to whichever lives longest.
        with suppress(OSError):
            self.close()


class _Mix:
    """Averages the channels of each block, resamples, and stores the result."""

    def __init__(self, rate: int | None) -> None:
        self.wanted = rate
        self.signs: np.ndarray | None = None

    def start(self, rate: int) -> None:
        self.rate = self.wanted or rate
        self.resampler = soxr.ResampleStream(rate, self.rate, 1) if rate != self.rate else None
        self.samples = _Spool(IN_MEMORY)
        self.energy = 0.0

    def add(self, block: np.ndarray) -> None:
        channels = block.shape[1]
        if self.signs is not None:
            block = block * self.signs
        mono = block[:, 0] if channels == 1 else block[:, 0] + block[:, 1]
        for channel in range(2, channels):
            mono += block[:, channel]
        self.energy += float(np.vdot(mono, mono))
        if channels > 1:
            mono *= 1 / channels
        self.samples.write((self.resampler.resample_chunk(mono) if self.resampler else mono).data)

    def finish(self) -> Recording:
        if self.resampler:
            self.samples.write(self.resampler.resample_chunk(np.empty(0, np.float32), True).data)
        self.samples.flush()
        return Recording(self.samples, self.rate, self.samples.tell() // 4)


@dataclass
class _Scan:
    """What one decoder made of a file."""

    decoder: Decoder
    seconds: float = 0.0
    energy: float = 0.0
    sounds: bool = False
    failed: bool = False


def _scan(path: str, decoder: Decoder, mix: _Mix | None) -> _Scan:
    scan = _Scan(decoder)
    length = 0
    try:
        with closing(decoder(path)) as blocks:
            for rate, block in blocks:
                if mix and not length:
                    mix.start(rate)
                length += len(block)
                scan.seconds = length / rate
                scan.energy += float(np.vdot(block, block))
                if not math.isfinite(scan.energy):
                    raise UnusableClip("has NaN or infinite samples")
                if scan.seconds > decoders.MAX_HOURS * 3600:
                    raise UnusableClip(decoders.TOO_LONG)
                scan.sounds = scan.sounds or _varies(block)
                if mix:
                    mix.add(block)
    except decoders.DecoderFailed:
        scan.failed = True
    return scan


def _varies(block: np.ndarray) -> bool:
    """Tell sound from silence, which need not lie at zero."""
    return any(np.ptp(channel) > SILENCE for channel in block.T)


def _best_scan(path: str, mix: _Mix | None) -> _Scan:
    """Run the decoder that gets the most out of the file, and judge the result."""
    head = _first_bytes(path)
    scan = first = _scan(path, decoders.libsndfile_blocks, mix)
    if first.failed or not first.seconds:
        scan = _scan(path, decoders.ffmpeg_blocks, mix)
        if scan.seconds < first.seconds:
            scan = _scan(path, first.decoder, mix)
    if not scan.seconds:
        raise UnusableClip(_why_no_samples(head, opened=not first.failed))
    if scan.seconds < MIN_SECONDS:
        raise UnusableClip("shorter than a millisecond")
    if not scan.sounds:
        raise SilentClip("digital silence")
    return scan


def _first_bytes(path: str) -> bytes:
    try:
        if not stat.S_ISREG(os.stat(path).st_mode):
            raise UnusableClip("not a regular file")
        with open(path, "rb") as file:
            head = file.read(512)
    except (FileNotFoundError, NotADirectoryError):
        raise UnusableClip("a broken link" if os.path.islink(path) else "no such file") from None
    except OSError as error:
        if error.errno not in (errno.EACCES, errno.EPERM, errno.ELOOP):
            raise
        raise UnusableClip(f"cannot be opened: {error.strerror}") from None
    if not head:
        raise UnusableClip("empty file")
    return head


def _why_no_samples(head: bytes, *, opened: bool) -> str:
    if opened:
        return "a header with no samples"
    if all(byte >= 32 or byte in b"\t\r\n" for byte in head) and head[0] != 0xFF:
        return "text, not audio"
    if head.startswith((b"ID3", b"RIFF", b"FORM", b"fLaC", b"OggS")) or head[4:8] == b"ftyp":
        return "a header with no samples that can be decoded"
    return "not audio, or damaged beyond decoding"


def _polarity(path: str, decoder: Decoder) -> np.ndarray:
    """Return -1 for each channel that is in opposite phase to the loudest, and 1 for the rest."""
    products = np.zeros((1, 1))
    with suppress(decoders.DecoderFailed), closing(decoder(path)) as blocks:
        for _, block in blocks:
            products = products + block.T @ block
    return np.where(products[products.diagonal().argmax()] < 0, -1, 1).astype(np.float32)
