"""Tagging music with a saved model."""

import hashlib
import os
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from tagbag.audio.folder import AUDIO_SUFFIXES, FEATURE_SUFFIXES
from tagbag.audio.identity import identify
from tagbag.combining import affinity
from tagbag.dataset.contents import values_hash
from tagbag.errors import SilentClip, TagbagError, UnusableClip
from tagbag.features.character import Character
from tagbag.features.extraction import extract, listen_whole
from tagbag.kinds import PRECOMPUTED, module_of
from tagbag.pipeline.bags import PooledClip, members
from tagbag.pipeline.familiarity import check_familiar
from tagbag.pipeline.model_file import Contents, read_model, write_model
from tagbag.pipeline.model_header import SavedPart
from tagbag.pipeline.streaming import Paths, Tagged, find_clips, stream
from tagbag.pipeline.vectors import Vectors
from tagbag.provenance import made_by
from tagbag.settings.base import digest

if TYPE_CHECKING:
    import pandas as pd

WINDOW_SECONDS, HOP_SECONDS = 10, 5
QUIET = 0.01  # of the clip's RMS; a window below it is a pause
LEAST_BELIEF = 0.1


class Model:
    """A trained tagger, from `load_model` or a `Tagger`'s ``model_``.

    Attributes
    ----------
    tags : list of str
    priors : ndarray of shape (tags,)
        Each tag's share of the training clips; zeros for a ready tagger.
    thresholds : ndarray of shape (tags,), or None
        The probability from which each tag is a yes. Ready taggers and format 1 have none.

    Examples
    --------
    >>> model = load_model("my.tagbag")  # doctest: +SKIP
    >>> tagged = model.tag("music")  # doctest: +SKIP
    >>> model.believed(tagged.iloc[0])  # doctest: +SKIP
    {'jazz': 0.71, 'mellow': 0.43}
    >>> tagged >= model.thresholds  # doctest: +SKIP
    """

    def __init__(self, contents: Contents) -> None:
        self.contents, header = contents, contents.header
        self.tags, self.priors = header.tags, np.array(header.priors)
        self.thresholds = None if header.thresholds is None else np.array(header.thresholds)
        self.features = [part.features for part in header.parts]
        self.character = Character.beside(self.features[0])
        self.vectors = Vectors(header, contents.codebooks, len(contents.bags))
        self.precomputed = self.features[0].kind == PRECOMPUTED
        self.suffixes = FEATURE_SUFFIXES if self.precomputed else AUDIO_SUFFIXES

    @cached_property
    def key(self) -> str:
        """A hash of all that decides the result for given frames: settings, arrays and code."""
        header, arrays = self.contents.header, hashlib.sha256()
        for named in (*self.contents.codebooks, *self.contents.bags):
            for name in sorted(named):
                arrays.update(np.asarray(named[name]).tobytes())
        code = made_by(
            __name__, module_of("classifier", header.classifier.kind), module_of("lasso", "fast")
        )
        return digest(header, arrays.hexdigest(), code)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model to a file that `load_model` opens."""
        self.contents.header.classifier.check_storable()
        write_model(Path(path), self.contents)

    def needed_thresholds(self) -> np.ndarray:
        """Return `thresholds`, or raise with the reason why there are none."""
        if self.thresholds is None:
            raise TagbagError(
                "This model has no thresholds: ready taggers and model files of format 1 (tagbag "
                "0.1.0) hold none. Give a probability, as in --threshold 0.5, or train a new model."
            )
        return self.thresholds

    def members(self, pooled: Sequence[PooledClip]) -> np.ndarray:
        """Return (bags, members, clips, tags) probabilities."""
        return members(self.contents.header.classifier, self.contents.bags, pooled)

    def predict_from_vectors(self, pooled: PooledClip) -> np.ndarray:
        return affinity(self.members([pooled]), self.contents.header.classifier.combination)[0]

    def pool_frames(self, frames: Sequence[Iterable[np.ndarray]], content: str) -> PooledClip:
        return self.vectors.pool(frames, content)

    def seed_of(self, path: str, content: str) -> str:
        """Return what seeds a file's bags: its audio's hash, or in format 1 that of its bytes."""
        if not self.contents.header.draws_by_bytes:
            return content
        with open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:24]

    def check_familiar(self, pooled: PooledClip, character: Iterable[np.ndarray]) -> None:
        """Raise `SilentClip` for a sound that is unlike all the training music."""
        check_familiar(self.contents, pooled, np.vstack(list(character)))

    def pool_precomputed(self, path: str) -> tuple[PooledClip, str]:
        """Return the pooled vectors and the hash of a file of features, or raise `UnusableClip`."""
        from tagbag.dataset.precomputed import read_instances

        (values,) = read_instances(path, [None], getattr(self.features[0], "columns", ()))
        if isinstance(values, UnusableClip):
            raise values
        content = values_hash(values)
        return self.pool_frames([[values]], content), content

    def over_time(self, path: str) -> dict[str, Any]:
        """Return a file's ``times`` and ``timeline``, as `Tagged` holds them."""
        recordings = listen_whole(path, self.features)
        content = self.seed_of(path, identify(path).hash)
        whole = recordings[0]
        starts = np.arange(0, max(whole.seconds - HOP_SECONDS - 1, 1e-9), HOP_SECONDS)
        times = np.column_stack([starts, np.minimum(starts + WINDOW_SECONDS, whole.seconds)])
        timeline = np.full((len(times), len(self.tags)), np.nan)
        for row, span in zip(timeline, times, strict=True):
            window = [r.excerpt(*(span * r.rate).round().astype(int).tolist()) for r in recordings]
            if window[0].rms > QUIET * whole.rms:
                frames = [extract(*pair) for pair in zip(window, self.features, strict=True)]
                row[:] = self.predict_from_vectors(self.pool_frames(frames, content))
        return {"times": times, "timeline": timeline}

    def files(self, paths: Paths) -> list[str]:
        """Return the files, with each folder replaced by the music in it."""
        return find_clips(paths, self.suffixes).files

    def stream(
        self, paths: Paths, *, cores: int | None = None, timeline: bool = False
    ) -> Iterator[Tagged]:
        """Yield each file's result, in order, as soon as it is known.

        Parameters
        ----------
        paths, cores
            As for `tag`.
        timeline : bool
            Also fill in ``times`` and ``timeline``.

        Yields
        ------
        Tagged
            ``path`` and (tags,) ``probabilities``, which are NaN where there is a ``problem``.
        """
        return stream(self, self.files(paths), cores=cores, timeline=timeline)

    def tag(self, paths: Paths, *, cores: int | None = None) -> "pd.DataFrame":
        """Return each tag's probability, a row per file.

        Parameters
        ----------
        paths : path or iterable of paths
            Files, and folders to search at every depth.
        cores : int, optional
            How many to use; all by default.

        Returns
        -------
        DataFrame of shape (files, tags)
            Indexed by path. The row of a file that is silent, or unlike all the training music, is
            NaN; `stream` gives the reason. So is that of an unreadable file, with a warning.
        """
        import pandas as pd

        results = list(self.stream(paths, cores=cores))
        for result in results:
            if result.problem and not isinstance(result.problem, SilentClip):
                warnings.warn(f"{result.path}: {result.problem}", stacklevel=2)
        index = pd.Index([result.path for result in results], name="path")
        return pd.DataFrame([result.probabilities for result in results], index, self.tags)

    def timeline(self, path: str | os.PathLike[str]) -> "pd.DataFrame":
        """Return each tag's probability in ten-second windows, five seconds apart.

        Parameters
        ----------
        path : str or PathLike
            An audio file. `TagbagError` is raised if it can get no tags.

        Returns
        -------
        DataFrame of shape (windows, tags)
            Indexed by start and end in seconds. A pause is NaN.
        """
        import pandas as pd

        result = next(self.stream([path], cores=1, timeline=True))
        if result.times is None:
            raise TagbagError(f"{path}: {result.problem}")
        index = pd.MultiIndex.from_arrays(result.times.T, names=["start", "end"])
        return pd.DataFrame(result.timeline, index, self.tags)

    def top(self, probabilities: ArrayLike, count: int | None = 5) -> dict[str, float]:
        """Return the ``count`` tags that lie furthest above their priors, the likeliest first.

        The likeliest tags outright would be the collection's commonest, for nearly every song.

        Parameters
        ----------
        probabilities : array of shape (tags,)
            A row of what `tag` returns.
        count : int or None
            None gives every tag.

        Returns
        -------
        dict of tag to probability
        """
        values = np.asarray(probabilities, float)
        chosen = np.argsort(self.priors - values, kind="stable")[:count]
        chosen = chosen[np.argsort(-values[chosen], kind="stable")]
        return {self.tags[tag]: float(values[tag]) for tag in chosen if not np.isnan(values[tag])}

    def believed(self, probabilities: ArrayLike) -> dict[str, float]:
        """Return the `top` five among the tags that the model believes, which may be none.

        It believes a probability that is above 0.1, and above the tag's prior or a half.

        Parameters
        ----------
        probabilities : array of shape (tags,)
            A row of what `tag` returns.

        Returns
        -------
        dict of tag to probability
        """
        bars = np.clip(self.priors, LEAST_BELIEF, 0.5)
        values = np.asarray(probabilities, float)
        return self.top(np.where(values > bars, values, np.nan))


def load_model(
    path: str | os.PathLike[str], *, trust_code: bool = False, whole: bool = False
) -> Model:
    """Open a model file of any release, or a ready tagger.

    Parameters
    ----------
    path : str or PathLike
        A file, or the name ``musicnn-msd`` or ``musicnn-mtt``. A file of that name comes first.
    trust_code : bool
        Let the model run the outside code, such as a plug-in, that its features name.
    whole : bool
        Hear all of a long song, where the model would hear excerpts.

    Returns
    -------
    Model

    Raises
    ------
    TagbagError
        If the file is damaged, or needs outside code that is not trusted or has changed.

    Examples
    --------
    >>> load_model("musicnn-msd").tags[:3]
    ['rock', 'pop', 'alternative']
    """
    name = os.fspath(path)
    if name.startswith("musicnn") and not (os.path.isfile(name) or Path(name).suffix):
        from tagbag.pipeline.ready import ready_contents

        contents = ready_contents(name)
    else:
        contents = read_model(name)
        _check_outside_code(contents.header.parts, name, trust_code)
    if whole:
        header = contents.header
        parts = [
            part.changed(features=part.features.changed(seconds=None)) for part in header.parts
        ]
        contents = replace(contents, header=header.changed(parts=parts))
    return Model(contents)


def _check_outside_code(parts: Sequence[SavedPart], path: str, trusted: bool) -> None:
    if not trusted and (named := [code for part in parts if (code := part.features.outside_code)]):
        raise TagbagError(
            f"{path} would run code from {' and '.join(map(repr, named))}. "
            "If you trust it, pass --trust-code (in Python, trust_code=True)."
        )
    for part in parts:
        if part.fingerprint and part.fingerprint != part.features.fingerprint():
            raise TagbagError(
                f"The code or weights of the features {part.features.kind!r} have changed since "
                f"{path} was trained, so its tags would be wrong. Restore them, or train it again."
            )
