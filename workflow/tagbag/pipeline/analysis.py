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
from tagbag.dataset.contents import content_hash
from tagbag.errors import UnusableClip
from tagbag.features.base import Features
from tagbag.features.extraction import extract, listen
from tagbag.kinds import module_of
from tagbag.parallel import in_parallel
from tagbag.provenance import made_by
from tagbag.settings.base import digest

Progress = Callable[[str, int, int], None]  # what is being done, the steps done, and all steps


@dataclass(frozen=True)
class Analysed:
    content: str  # the hash of its audio
    files: list[Path]  # one for each feature type

    def frames(self, part: int) -> np.ndarray:
        return np.asarray(np.load(self.files[part], mmap_mode="r"))


def _analyse(
    features: Sequence[Features], folders: list[Path], middle_seconds: int | None, path: Path
) -> Analysed | UnusableClip:
    try:
        content = content_hash(path) if path.is_file() else ""
        files = [folder / f"{content}.npy" for folder in folders]
        if not all(map(Path.exists, files)):
            recordings = listen(path, features, middle_seconds=middle_seconds)
            for file, recording, each in zip(files, recordings, features, strict=True):
                with replacing(file) as scratch:
                    np.save(scratch, np.vstack(list(extract(recording, each))))
        return Analysed(content, files)
    except UnusableClip as problem:
        return problem


def frames_key(features: Features) -> str:
    """Hash all but the audio that decides a clip's frames: settings, code, libraries, weights."""
    code = made_by("tagbag.features.extraction", module_of("features", features.kind))
    return digest(features, features.fingerprint(), code)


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

    Frames that are written to the folder ``keep_in`` stay there, and are found again.
    """
    with TemporaryDirectory(prefix="tagbag-") as scratch:
        root = Path(keep_in or scratch).absolute()
        folders = [root / frames_key(each) for each in features]
        analyse, found = partial(_analyse, features, folders, middle_seconds), []
        for clip in in_parallel(analyse, [Path(path) for path in paths], cores):
            found.append(clip)
            if progress:
                progress("analysing", len(found), len(paths))
        yield found
