"""Reading a folder's labels and opening its clips, without training."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np

from tagbag.dataset.collection import Collection
from tagbag.dataset.manifest import Inspected
from tagbag.dataset.opening import inspect_file
from tagbag.dataset.reading import read_collection
from tagbag.dataset.splitting import make_splits, without_folds
from tagbag.dataset.summary import Summary, summarise
from tagbag.errors import TagbagError, UnusableClip
from tagbag.parallel import in_parallel
from tagbag.pipeline.analysis import Progress
from tagbag.pipeline.cache import Cache
from tagbag.pipeline.cached_file import CachedFile
from tagbag.provenance import made_by
from tagbag.settings.base import digest
from tagbag.settings.dataset import DataSetSettings

FILES_PER_TASK = 32
FEW_FILES = 100  # are opened sooner than workers start


def _inspect(cache: Cache, key: str, path: Path, name: str) -> Inspected:
    try:
        file = CachedFile(cache, str(path))
    except UnusableClip as cause:
        return Inspected(name, reason=str(cause))
    if cached := file.get(key):
        return Inspected(name, file.content, fingerprint=cached["text"].tobytes().decode())
    found = inspect_file(path, name, file.content)
    if not found.reason:
        file.put({key: {"text": np.frombuffer(found.fingerprint.encode(), np.uint8)}})
    return found


def _inspect_some(cache: Cache, key: str, files: Sequence[tuple[Path, str]]) -> list[Inspected]:
    return [_inspect(cache, key, *file) for file in files]


def inspect_files(
    files: Sequence[tuple[Path, str]], cores: int | None, progress: Progress | None = None
) -> list[Inspected]:
    """Open each (path, name)."""
    size = FILES_PER_TASK if len(files) > FEW_FILES else FEW_FILES
    tasks = [files[at : at + size] for at in range(0, len(files), size)]
    inspect = partial(
        _inspect_some, Cache.from_environment(), digest(made_by("tagbag.dataset.opening"))
    )
    found = []
    for clip in chain.from_iterable(in_parallel(inspect, tasks, cores)):
        found.append(clip)
        if progress:
            progress("opening", len(found), len(files))
    return found


def read_labelled(settings: DataSetSettings) -> Collection:
    if not settings.has_labels:
        raise TagbagError(
            "Say where the labels are: give a tag file, --folders or --metadata genre."
        )
    return read_collection(settings)


def inspect_collection(
    collection: Collection, cores: int | None, progress: Progress | None
) -> list[Inspected]:
    files = [(Path(collection.root, clip.file), clip.name) for clip in collection.clips]
    return inspect_files(files, cores, progress)


def check(
    settings: DataSetSettings, *, cores: int | None = None, progress: Progress | None = None
) -> Summary:
    """Say what training would make of the labels, and in a note what would stop it."""
    collection = read_labelled(settings)
    inspected = inspect_collection(collection, cores, progress)
    wanted = settings.folds if isinstance(settings.folds, int) else 0
    try:
        splits = make_splits(collection, inspected, wanted, 0, exactly=False)
    except TagbagError as error:
        summary = summarise(collection, without_folds(collection, inspected))
        return replace(summary, notes=(f"Training would stop. {error}",))
    return summarise(collection, splits, wanted)
