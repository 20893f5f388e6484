"""Opening the clips of one shard, where a clip that cannot be used is a result too."""

from collections.abc import Callable, Iterator
from itertools import groupby
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from tagbag.dataset.precomputed import read_instances
from tagbag.errors import UnusableClip

Opened = TypeVar("Opened")
Listed = dict[str, Any]  # name, file, row and hash


def audio_clips(
    root: str, clips: list[Listed], opener: Callable[[Path], Opened]
) -> Iterator[tuple[Listed, Opened | UnusableClip]]:
    for clip in clips:
        try:
            yield clip, opener(Path(root, clip["file"]))
        except UnusableClip as cause:
            yield clip, cause


def precomputed_clips(
    root: str, clips: list[Listed]
) -> Iterator[tuple[Listed, np.ndarray | UnusableClip]]:
    """Read each file once, however many clips it holds."""
    for file, same in groupby(sorted(clips, key=lambda c: c["file"]), lambda c: c["file"]):
        rows = list(same)
        yield from zip(
            rows, read_instances(Path(root, file), [c["row"] for c in rows]), strict=True
        )
