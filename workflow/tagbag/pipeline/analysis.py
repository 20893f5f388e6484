"""The frames of the clips to train on, kept in a scratch folder while a model is fitted."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from tagbag.atomic import replacing
from tagbag.errors import UnusableClip
from tagbag.features.base import Features
from tagbag.parallel import in_parallel
from tagbag.pipeline.cache import Cache
from tagbag.pipeline.cached_file import CachedFile, frames_key

Progress = Callable[[str, int, int], None]  # what is being done, the steps done, and all steps


@dataclass(frozen=True)
class Analysed:
    content: str  # the hash of its audio
    files: list[Path]  # one for each feature type

    def frames(self, part: int) -> np.ndarray:
        large = os.path.getsize(self.files[part]) > 1 << 20  # less is read sooner than mapped
        return np.asarray(np.load(self.files[part], mmap_mode="r" if large else None))


def workers(features: Sequence[Features], cores: int | None) -> int | None:
    """Return how many processes should extract: one, where they would share a GPU."""
    return 1 if any(each.resources().get("gpu") for each in features) else cores


def _analyse(
    cache: Cache,
    features: Sequence[Features],
    folders: list[Path],  # named by each feature type's key
    middle_seconds: int | None,
    path: str,
) -> Analysed | UnusableClip:
    try:
        clip = CachedFile(cache, path)
        files = [folder / f"{clip.content}.npy" for folder in folders]
        if not all(map(Path.exists, files)):
            frames = clip.frames(features, [folder.name for folder in folders], middle_seconds)
            for file, blocks in zip(files, frames, strict=True):
                with replacing(file) as scratch:
                    np.save(scratch, np.vstack(list(blocks)))
        return Analysed(clip.content, files)
    except UnusableClip as problem:
        return problem


@contextmanager
def analysed(
    paths: Sequence[str | os.PathLike[str]],
    features: Sequence[Features],
    *,
    cores: int | None = None,
    progress: Progress | None = None,
    middle_seconds: int | None = None,
    keep_in: Path | None = None,
) -> Iterator[list[Analysed | UnusableClip]]:
    """Yield each file's frames, or the reason why it cannot be used.

    Frames come from the cache where it has them. Those that are written to the folder ``keep_in``
    also stay there, and are found again.
    """
    with TemporaryDirectory(prefix="tagbag-") as scratch:
        root = Path(keep_in or scratch).absolute()
        folders = [root / frames_key(each, middle_seconds) for each in features]
        analyse = partial(_analyse, Cache.from_environment(), features, folders, middle_seconds)
        found = []
        for clip in in_parallel(
            analyse, [os.fspath(path) for path in paths], workers(features, cores)
        ):
            found.append(clip)
            if progress:
                progress("analysing", len(found), len(paths))
        yield found
