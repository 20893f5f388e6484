"""Tagging music with a saved model."""

import os
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from tagbag.audio.folder import AUDIO_SUFFIXES, FEATURE_SUFFIXES, find_files
from tagbag.audio.recording import Recording
from tagbag.combining import affinity
from tagbag.dataset.contents import content_hash, values_hash
from tagbag.errors import SilentClip, TagbagError, UnusableClip
from tagbag.features.extraction import extract, listen, listen_whole
from tagbag.kinds import PRECOMPUTED
from tagbag.parallel import in_parallel
from tagbag.pipeline.bags import PooledClip, members
from tagbag.pipeline.model_file import Contents, read_model, write_model
from tagbag.pipeline.vectors import Vectors

if TYPE_CHECKING:
    import pandas as pd

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]

WINDOW_SECONDS, HOP_SECONDS = 10, 5
QUIET = 0.01  # of the clip's RMS; a window below it is a pause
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


class Model:
    """A trained tagger.

    Attributes
    ----------
    tags : list of str
    priors : (tags,) each tag's share of the training clips
    """

    def __init__(self, contents: Contents) -> None:
        self.contents, header = contents, contents.header
        self.tags, self.priors = header.tags, np.array(header.priors)
        self.features = [part.features for part in header.parts]
        self.vectors = Vectors(header, contents.codebooks, len(contents.bags))
        self._precomputed = self.features[0].kind == PRECOMPUTED

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model to a file that `load_model` opens."""
        self.contents.header.classifier.check_storable()
        write_model(Path(path), self.contents)

    def members(self, pooled: Sequence[PooledClip]) -> np.ndarray:
        """Return (bags, members, clips, tags) probabilities."""
        return members(self.contents.header.classifier, self.contents.bags, pooled)

    def predict_from_vectors(self, pooled: PooledClip) -> np.ndarray:
        return affinity(self.members([pooled]), self.contents.header.classifier.combination)[0]

    def _pool(self, recordings: Sequence[Recording], content: str) -> PooledClip:
        frames = [extract(*pair) for pair in zip(recordings, self.features, strict=True)]
        return self.vectors.pool(frames, content)

    def pool_file(self, path: str) -> PooledClip:
        """Return a file's pooled vectors, or raise `UnusableClip`."""
        if not self._precomputed:
            return self._pool(listen(path, self.features), content_hash(path))
        from tagbag.dataset.precomputed import read_instances

        (values,) = read_instances(path, [None])
        if isinstance(values, UnusableClip):
            raise values
        return self.vectors.pool([[values]], values_hash(values))

    def _over_time(self, path: str) -> dict[str, np.ndarray]:
        recordings, content = listen_whole(path, self.features), content_hash(path)
        whole = recordings[0]
        starts = np.arange(0, max(whole.seconds - HOP_SECONDS - 1, 1e-9), HOP_SECONDS)
        times = np.column_stack([starts, np.minimum(starts + WINDOW_SECONDS, whole.seconds)])
        timeline = np.full((len(times), len(self.tags)), np.nan)
        for row, span in zip(timeline, times, strict=True):
            window = [r.excerpt(*(span * r.rate).round().astype(int).tolist()) for r in recordings]
            if window[0].rms > QUIET * whole.rms:
                row[:] = self.predict_from_vectors(self._pool(window, content))
        return {"times": times, "timeline": timeline}

    def _tag_file(self, path: str, timeline: bool) -> Tagged:
        try:
            probabilities = self.predict_from_vectors(self.pool_file(path))
            return Tagged(path, probabilities, None, **(self._over_time(path) if timeline else {}))
        except UnusableClip as problem:
            return Tagged(path, np.full(len(self.tags), np.nan), problem)

    def _tag_files(self, paths: list[str], *, timeline: bool) -> list[Tagged]:
        return [self._tag_file(path, timeline) for path in paths]

    def files(self, paths: Paths) -> list[str]:
        """Return the files, with each folder replaced by the music in it."""
        files = []
        for path in map(str, [paths] if isinstance(paths, str | os.PathLike) else paths):
            if not os.path.isdir(path):
                files.append(path)
            elif found := find_files(
                path, FEATURE_SUFFIXES if self._precomputed else AUDIO_SUFFIXES
            ):
                files += [os.path.join(path, file) for file in found]
            else:
                raise TagbagError(f"The folder {path} has no music in it. Check the path.")
        return files

    def stream(
        self, paths: Paths, *, cores: int | None = None, timeline: bool = False
    ) -> Iterator[Tagged]:
        """Yield each file's result, in order, as soon as it is known."""
        if timeline and self._precomputed:
            raise TagbagError("A timeline needs audio, and this model takes precomputed features.")
        files = self.files(paths)
        size = sum(os.path.getsize(file) for file in files if os.path.isfile(file))
        if len(files) < 2 or size < BYTES_FOR_WORKERS:
            cores = 1
        # Each task carries the model to its worker.
        step = 1 if cores == 1 else min(FILES_PER_TASK, -(-len(files) // 8))
        tasks = [files[at : at + step] for at in range(0, len(files), step)]
        tag = partial(self._tag_files, timeline=timeline)
        return chain.from_iterable(in_parallel(tag, tasks, cores))

    def tag(self, paths: Paths, *, cores: int | None = None) -> "pd.DataFrame":
        """Return each tag's probability, a row per file.

        A silent file's row is NaN. So is that of a file that cannot be read, with a warning.
        """
        import pandas as pd

        results = list(self.stream(paths, cores=cores))
        for result in results:
            if result.problem and not isinstance(result.problem, SilentClip):
                warnings.warn(f"{result.path}: {result.problem}", stacklevel=2)
        index = pd.Index([result.path for result in results], name="path")
        return pd.DataFrame([result.probabilities for result in results], index, self.tags)

    def timeline(self, path: str | os.PathLike[str]) -> "pd.DataFrame":
        """Return each tag's probability in ten-second windows, indexed by start and end."""
        import pandas as pd

        result = next(self.stream([path], cores=1, timeline=True))
        if result.times is None:
            raise TagbagError(f"{path}: {result.problem}")
        index = pd.MultiIndex.from_arrays(result.times.T, names=["start", "end"])
        return pd.DataFrame(result.timeline, index, self.tags)

    def top(self, probabilities: Any, count: int | None = 5) -> dict[str, float]:
        """Return the ``count`` tags that lie furthest above their priors, the likeliest first.

        The likeliest tags outright would be the collection's commonest, for nearly every song.
        """
        values = np.asarray(probabilities, float)
        chosen = np.argsort(self.priors - values, kind="stable")[:count]
        chosen = chosen[np.argsort(-values[chosen], kind="stable")]
        return {self.tags[tag]: float(values[tag]) for tag in chosen if not np.isnan(values[tag])}


def load_model(path: str | os.PathLike[str], *, trust_code: bool = False) -> Model:
    """Open a model file.

    Parameters
    ----------
    path : str or PathLike
    trust_code : bool
        Let the model run the outside code, such as a plug-in, that its features name.
    """
    contents = read_model(Path(path))
    for part in contents.header.parts:
        if (code := part.features.outside_code) and not trust_code:
            raise TagbagError(
                f"{path} would run code from {code}. "
                "If you trust it, pass --trust-code (in Python, trust_code=True)."
            )
        if part.fingerprint and part.fingerprint != part.features.fingerprint():
            raise TagbagError(
                f"The code or weights of the features {code or part.features.kind} have changed "
                f"since {path} was trained, so its tags would be wrong. Restore them, or train "
                "it again."
            )
    return Model(contents)
