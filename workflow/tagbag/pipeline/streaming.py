"""A model's results for many files, in order: from the cache, or from worker processes."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from tagbag.audio.folder import Listing, list_folder
from tagbag.errors import SilentClip, TagbagError, UnusableClip
from tagbag.parallel import in_parallel
from tagbag.pipeline.analysis import workers
from tagbag.pipeline.bags import PooledClip
from tagbag.pipeline.cache import Arrays, Cache
from tagbag.pipeline.cached_file import CachedFile, frames_key, known_contents, known_entries
from tagbag.provenance import made_by
from tagbag.settings.base import digest

if TYPE_CHECKING:
    from tagbag.pipeline.model import Model

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]

BYTES_FOR_WORKERS = 8 << 20  # less is tagged before worker processes could start
FILES_PER_TASK = 16


@dataclass(frozen=True)
class Tagged:
    """The result for one file. One that could not be tagged has a ``problem`` and NaN."""

    path: str
    probabilities: np.ndarray  # (tags,)
    problem: UnusableClip | None = None
    times: np.ndarray | None = None  # (windows, 2) seconds
    timeline: np.ndarray | None = None  # (windows, tags), NaN in a pause
    content: str = ""  # the hash of its audio
    vectors: list[np.ndarray] = field(default_factory=list)  # (dims,) pooled, for each part


def find_clips(paths: Paths, suffixes: Sequence[str]) -> Listing:
    """Return the files, with each folder replaced by the clips in it, and the folders' others."""
    listing = Listing([], [])
    for path in map(str, [paths] if isinstance(paths, str | os.PathLike) else paths):
        if not os.path.isdir(path):
            listing.files.append(path)
            continue
        files, others = list_folder(path, suffixes)
        if not files:
            raise TagbagError(f"The folder {path} has no music in it. Check the path.")
        listing.files.extend(os.path.join(path, file) for file in files)
        listing.others.extend(os.path.join(path, file) for file in others)
    return listing


def stream(
    model: "Model", files: Sequence[str], *, cores: int | None, timeline: bool
) -> Iterator[Tagged]:
    """Yield each file's result as soon as it is known."""
    if timeline and model.precomputed:
        raise TagbagError("A timeline needs audio, and this model takes precomputed features.")
    work = _Work(model, timeline)
    known = {} if timeline or model.precomputed else work.known(files)
    missing = [file for file in files if file not in known]
    if sum(os.path.getsize(file) for file in missing if os.path.isfile(file)) < BYTES_FOR_WORKERS:
        cores = 1
    else:
        cores = workers(model.features, cores)
    # Each task carries the model to its worker.
    step = 1 if cores == 1 else min(FILES_PER_TASK, len(missing) // 8 + 1)
    tasks = [missing[at : at + step] for at in range(0, len(missing), step)]
    fresh = chain.from_iterable(in_parallel(work, tasks, cores))
    for file in files:
        yield known[file] if file in known else next(fresh)
    next(fresh, None)  # lets the workers' pool finish


def result_key(model: "Model") -> str:
    """Hash all but the audio that decides a model's result."""
    return digest(model.key, [*map(frames_key, model.features)], made_by(__name__))


class _Work:
    """Tags files. It is made in the main process, whose environment says where the cache is."""

    def __init__(self, model: "Model", timeline: bool) -> None:
        self.model, self.timeline, self.cache = model, timeline, Cache.from_environment()
        if not model.precomputed:  # whose files are as quick to read as the cache
            self.features = [*model.features, model.character]
            self.frames_keys, self.key = [*map(frames_key, self.features)], result_key(model)

    def known(self, files: Sequence[str]) -> dict[str, Tagged]:
        contents = known_contents(self.cache, files)
        found = known_entries(self.cache, contents, self.key)
        return {file: self._tagged(file, contents[file], entry) for file, entry in found.items()}

    def __call__(self, files: Sequence[str]) -> list[Tagged]:
        return [self._tag(file) for file in files]

    def _tag(self, path: str) -> Tagged:
        try:
            if self.model.precomputed:
                pooled, content = self.model.pool_precomputed(path)
                return self._tagged(path, content, self._predict(pooled))
            file = CachedFile(self.cache, path)
            seed = self.model.seed_of(path, file.content)
            key = self.key if seed == file.content else f"{self.key} {seed}"
            if (entry := file.get(key)) is None:
                file.put({key: (entry := self._analyse(file, seed))})
            result = self._tagged(path, file.content, entry)
            if self.timeline and not result.problem:
                return replace(result, **self.model.over_time(path))
            return result
        except UnusableClip as problem:
            return self._untagged(path, problem)

    def _analyse(self, file: CachedFile, seed: str) -> Arrays:
        try:
            *frames, character = file.frames(self.features, self.frames_keys)
            entry = self._predict(pooled := self.model.pool_frames(frames, seed))
            self.model.check_familiar(pooled, character)
            return entry
        except SilentClip as problem:  # lies in the audio, where other problems may pass
            return {"problem": np.array(str(problem))}

    def _predict(self, pooled: PooledClip) -> Arrays:
        rows = (np.ma.masked_invalid(np.vstack(list(bags))) for bags in pooled)
        vectors = (part.mean(axis=0).filled(np.nan).astype(np.float32) for part in rows)
        parts = {str(number): vector for number, vector in enumerate(vectors)}
        return {"probabilities": self.model.predict_from_vectors(pooled), **parts}

    def _tagged(self, path: str, content: str, entry: Arrays) -> Tagged:
        if "problem" in entry:
            return self._untagged(path, SilentClip(entry["problem"].item()))
        probabilities, *vectors = entry.values()
        return Tagged(path, probabilities, content=content, vectors=vectors)

    def _untagged(self, path: str, problem: UnusableClip) -> Tagged:
        return Tagged(path, np.full(len(self.model.tags), np.nan), problem)
