"""Tagging music with a saved model."""

import os
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from tagbag.audio.decode import decode
from tagbag.audio.folder import AUDIO_SUFFIXES, FEATURE_SUFFIXES, find_files
from tagbag.audio.recording import Recording
from tagbag.classifiers import multitag
from tagbag.classifiers.bagging import Bagging
from tagbag.classifiers.combining import combine
from tagbag.dataset.contents import content_hash, values_hash
from tagbag.errors import SilentClip, TagbagError, UnusableClip
from tagbag.features.extraction import extract, rate_of
from tagbag.features.pooling import Instances
from tagbag.kinds import implementation
from tagbag.parallel import in_parallel
from tagbag.pipeline.model_file import Contents, read_model
from tagbag.words.coder import WordCoder

if TYPE_CHECKING:
    import pandas as pd

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]

WINDOW_SECONDS, HOP_SECONDS = 10, 5
QUIET = 0.01  # of the clip's RMS; a window below it is a pause
BYTES_FOR_WORKERS = 8 << 20  # less is tagged before worker processes could start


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

    def __init__(self, contents: Contents, path: str) -> None:
        self._contents, self._header, self._path = contents, contents.header, path
        self._stamp = _stamp(path)
        self.tags, self.priors = self._header.tags, np.array(self._header.priors)
        self._extractors = [part["extractor"] for part in self._header.parts]
        self._precomputed = self._extractors[0]["kind"] == "precomputed"
        self._coders = [
            WordCoder(codebook, part["words"] | {"solver": "fast"}) if codebook else None
            for part, codebook in zip(self._header.parts, contents.codebooks, strict=True)
        ]

    def members(self, instances: list[Instances], content: str) -> np.ndarray:
        """Return one clip's (bags, members, tags) probabilities from each part's instances."""
        bagging, states = Bagging(**self._header.bagging), self._contents.bags
        pooled = [
            bagging.pool(values, content, part["pooling"], range(len(states)))
            for values, part in zip(instances, self._header.parts, strict=True)
        ]
        clips = [multitag.Clips.join([rows]) for rows in zip(*pooled, strict=True)]
        if clips[0].X.shape[1] != len(states[0]["kept"]):
            raise UnusableClip("has another number of features than the model was trained on")
        return np.array(
            [
                multitag.predict(state, self._header.classifier, clip)[:, 0]
                for state, clip in zip(states, clips, strict=True)
            ]
        )

    def _probabilities(self, instances: list[Instances], content: str) -> np.ndarray:
        by_bag = combine(self.members(instances, content).swapaxes(0, 1), self._header.combine)
        return by_bag.mean(axis=0)

    def _hear(self, recordings: dict[int, Recording], content: str) -> np.ndarray:
        instances = []
        for extractor, coder in zip(self._extractors, self._coders, strict=True):
            frames = extract(recordings[rate_of(extractor)], extractor)
            instances.append(coder.encode(frames) if coder else np.vstack(list(frames)))
        return self._probabilities(instances, content)

    def _over_time(self, recordings: dict[int, Recording], content: str) -> dict[str, np.ndarray]:
        whole = next(iter(recordings.values()))
        starts = np.arange(0, max(whole.seconds - HOP_SECONDS - 1, 1e-9), HOP_SECONDS)
        times = np.column_stack([starts, np.minimum(starts + WINDOW_SECONDS, whole.seconds)])
        timeline = np.full((len(times), len(self.tags)), np.nan)
        for row, span in zip(timeline, times, strict=True):
            window = {
                rate: recording.excerpt(*(span * rate).round().astype(int).tolist())
                for rate, recording in recordings.items()
            }
            if window[whole.rate].rms > QUIET * whole.rms:
                row[:] = self._hear(window, content)
        return {"times": times, "timeline": timeline}

    def _tag_file(self, path: str, *, timeline: bool) -> Tagged:
        try:
            if self._precomputed:
                (values,) = implementation("extractor", "precomputed").read_instances(path, [None])
                if isinstance(values, UnusableClip):
                    raise values
                return Tagged(path, self._probabilities([values], values_hash(values)))
            recordings = {rate: decode(path, rate) for rate in set(map(rate_of, self._extractors))}
            content = content_hash(path)
            more = self._over_time(recordings, content) if timeline else {}
            return Tagged(path, self._hear(recordings, content), None, **more)
        except UnusableClip as problem:
            return Tagged(path, np.full(len(self.tags), np.nan), problem)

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
        # Workers read the model's file themselves, so it must still be the one that was loaded.
        if len(files) < 2 or size < BYTES_FOR_WORKERS or _stamp(self._path) != self._stamp:
            cores = 1
        if cores == 1:
            return in_parallel(partial(self._tag_file, timeline=timeline), files, 1)
        return in_parallel(
            partial(_work, self._path, self._stamp, os.getcwd(), timeline), files, cores
        )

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


def _stamp(path: str) -> tuple[int, int] | None:
    return (os.stat(path).st_ino, os.stat(path).st_mtime_ns) if os.path.exists(path) else None


@lru_cache(maxsize=1)
def _workers_model(path: str, _stamp: object) -> Model:
    return Model(read_model(path), path)


def _work(model: str, stamp: object, folder: str, timeline: bool, file: str) -> Tagged:
    os.chdir(folder)  # workers are reused, and may have started elsewhere
    return _workers_model(model, stamp)._tag_file(file, timeline=timeline)


def load_model(path: str | os.PathLike[str], *, trust_code: bool = False) -> Model:
    """Open a model file. One whose features come from outside code needs ``trust_code``."""
    contents = read_model(Path(path))
    for extractor in (part["extractor"] for part in contents.header.parts):
        if (extractor["kind"] == "plugin" or extractor.get("trust_remote_code")) and not trust_code:
            raise TagbagError(
                f"{path} would run code from {extractor.get('function', extractor.get('model'))}. "
                "If you trust it, pass --trust-code (in Python, trust_code=True)."
            )
    return Model(contents, os.path.abspath(path))
