"""The one way from an audio file to its frames, for any feature type."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from tagbag.audio.blocks import Block, record
from tagbag.audio.decode import decode, decode_at
from tagbag.audio.degradation import degraded
from tagbag.audio.excerpts import Excerpts
from tagbag.audio.identity import identify
from tagbag.audio.recording import Recording
from tagbag.audio.silence import without_gaps
from tagbag.features.base import Features


def listen(
    path: str | Path,
    features: Sequence[Features],
    *,
    middle_seconds: int | None = None,
    degradation: str | None = None,
    seed: int = 0,
) -> list[Recording]:
    """Return a recording for each of ``features`` to `extract` from, or raise `UnusableClip`.

    No more is decoded than is heard, and what several feature types hear is decoded once. What
    one hears does not depend on the others.

    Parameters
    ----------
    middle_seconds : int, optional
        Hear at most this much, from the middle, as of a clip in a large corpus.
    degradation : str, optional
        Such as ``noise-15``. It is applied before resampling, with draws from ``seed``.
    """
    wanted = [(_excerpts(each, middle_seconds), each.sample_rate) for each in features]
    heard: dict[tuple[Excerpts | None, int], Recording] = {}
    for excerpts in dict.fromkeys(excerpts for excerpts, _ in wanted):
        rates = sorted({rate for other, rate in wanted if other == excerpts})
        if excerpts and not degradation:
            heard |= {(excerpts, part.rate): part for part in excerpts.decode(path, rates) or []}
    if rates := sorted({rate for excerpts, rate in wanted if (excerpts, rate) not in heard}):
        whole = dict(zip(rates, _decode(path, rates, degradation, seed), strict=True))
        for excerpts, rate in set(wanted) - set(heard):
            heard[excerpts, rate] = _cut(whole[rate], excerpts)
    return [heard[key] for key in wanted]


def listen_whole(path: str | Path, features: Sequence[Features]) -> list[Recording]:
    """Return all of a file at each feature type's rate, gaps included, so that times are true."""
    return listen(path, [each.changed(seconds=None) for each in features])


def extract(recording: Recording, features: Features) -> Iterator[np.ndarray]:
    """Yield the (frames, dims) blocks of a recording from `listen`, or of any stretch of a clip.

    Gaps of silence are left out. Each excerpt is analysed by itself, so that no frame has a seam.
    """
    recording = _cut(recording, _excerpts(features))
    if not (recording.excerpts or features.keeps_gaps):
        # Normalising trims the ends by a rule of its own, which saved models have learnt.
        recording = without_gaps(recording, keep_ends=features.normalise)
    if features.normalise:
        recording = recording.normalised()
    return (block for stretch in recording.stretches() for block in features.extract(stretch))


def _excerpts(features: Features, middle_seconds: int | None = None) -> Excerpts | None:
    seconds = features.seconds
    if middle_seconds and (seconds is None or seconds > middle_seconds):
        return Excerpts(middle_seconds, middle_seconds)
    if seconds is None:
        return None
    return Excerpts(seconds, seconds if features.one_instance else features.excerpt_seconds)


def _cut(recording: Recording, excerpts: Excerpts | None) -> Recording:
    """Return excerpts of what is not a gap, or the recording itself if it needs none."""
    if not excerpts or recording.excerpts or recording.seconds <= excerpts.seconds:
        return recording
    heard = excerpts.cut(without_gaps(recording))
    return heard if heard.excerpts else recording


def _decode(
    path: str | Path, rates: list[int], degradation: str | None, seed: int
) -> list[Recording]:
    if not degradation:
        return decode_at(path, rates)
    clip = degraded(decode(path, None), degradation, seed, identify(path).hash)
    return record((Block(clip.rate, block) for block in clip.blocks()), rates)
