"""Worse copies of a clip, to test a tagger on: with noise, quieter, as an MP3, or muffled.

Planning imports this module to check names, so the libraries are imported where they are used.
"""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple, cast

from tagbag.errors import TagbagError, suggestion

if TYPE_CHECKING:
    from tagbag.audio.recording import Recording

MP3_DELAY = 1105  # samples by which LAME and a decoder together shift the sound
MP3_RATES = (8000, 11025, 12000, 16000, 22050, 24000, 32000, 44100, 48000)
MP3_BITRATES = {  # the constant ones in kbit/s, at rates below 32 kHz and from there on
    False: (8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160),
    True: (32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320),
}


def _stored(blocks: Iterator, rate: int, target: int | None = None) -> Recording:
    from tagbag.audio.blocks import Block, record

    return record((Block(rate, block) for block in blocks), [target])[0]


def _noise(clip: Recording, snr: float, seed: int) -> Recording:
    """Add white Gaussian noise, ``snr`` dB below the clip's RMS."""
    import numpy as np

    random, level = np.random.default_rng(seed), clip.rms * 10 ** (-snr / 20)
    noisy = (b + level * random.standard_normal(len(b), np.float32) for b in clip.blocks())
    return _stored(noisy, clip.rate)


def _gain(clip: Recording, down: float, seed: int) -> Recording:
    return replace(clip, gain=clip.gain * 10 ** (-down / 20))


def _lowpass(clip: Recording, hertz: float, seed: int) -> Recording:
    """Resample to twice the cutoff, which keeps all below 0.91 of it and nothing above it."""
    return _stored(clip.blocks(), clip.rate, min(round(2 * hertz), clip.rate))


def _mp3(clip: Recording, kilobits: float, seed: int) -> Recording:
    """Encode with LAME, at the nearest sample rate that has the bit rate, and decode again."""
    import av

    lowest = 32000 if kilobits > 160 else 16000 if kilobits > 64 else 8000
    allowed = [rate for rate in MP3_RATES if lowest <= rate <= (24000 if kilobits < 32 else 48000)]
    rate = min(allowed, key=lambda rate: abs(rate - clip.rate))
    source = clip if rate == clip.rate else _stored(clip.blocks(), clip.rate, rate)
    encoder = av.CodecContext.create("libmp3lame", "w")
    encoder.sample_rate, encoder.layout, encoder.format = rate, "mono", "fltp"
    encoder.bit_rate = round(1000 * kilobits)
    # LAME would round any other to a constant bit rate, without a word.
    encoder.options = {"abr": "0" if kilobits in MP3_BITRATES[rate >= 32000] else "1"}
    decoder = cast(av.AudioCodecContext, av.CodecContext.create("mp3float", "r"))

    def frames() -> Iterator[av.AudioFrame | None]:
        for block in source.blocks():
            frame = av.AudioFrame.from_ndarray(block[None], "fltp", "mono")
            frame.rate = rate
            yield frame
        yield None

    # Packets made from bytes carry no order to skip the delay, which versions treat differently.
    encoded = (av.Packet(bytes(packet)) for frame in frames() for packet in encoder.encode(frame))
    heard = (frame.to_ndarray()[0] for packet in encoded for frame in decoder.decode(packet))
    return _stored(heard, rate).excerpt(MP3_DELAY, MP3_DELAY + source.length)


class Degradation(NamedTuple):
    apply: Callable[[Recording, float, int], Recording]
    least: float
    most: float
    unit: str


DEGRADATIONS = {
    "noise": Degradation(_noise, 0, 100, "dB of signal over noise"),
    "gain": Degradation(_gain, 0, 100, "dB down"),
    "mp3": Degradation(_mp3, 8, 320, "kbit/s"),
    "lowpass": Degradation(_lowpass, 100, 24000, "Hz"),
}


def check(name: str) -> tuple[str, float]:
    """Return the kind and the number in a name such as ``noise-15``, or say what is wrong."""
    kind, _, number = name.partition("-")
    if kind not in DEGRADATIONS:
        raise TagbagError(f"Unknown degradation {name!r}. {suggestion(kind, DEGRADATIONS)}")
    _, least, most, unit = DEGRADATIONS[kind]
    if not re.fullmatch(r"[0-9]+(\.[0-9]+)?", number) or not least <= float(number) <= most:
        raise TagbagError(
            f"The degradation {name!r} must be {kind}-N, with N from {least} to {most} {unit}."
        )
    return kind, float(number)


def degraded(clip: Recording, name: str, seed: int, identity: str) -> Recording:
    """Return a degraded copy of a clip, as long as it and in time with it, perhaps at another rate.

    Noise depends on the seed and the clip's identity alone, so all its levels share one draw.
    """
    kind, number = check(name)
    digest = hashlib.sha256(f"{seed}|{identity}".encode()).digest()
    return DEGRADATIONS[kind].apply(clip, number, int.from_bytes(digest[:16]))
