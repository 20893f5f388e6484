"""Any classifier on pooled clips: imputing, z-scores, rare tags, and the mean over segments."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from tagbag.classifiers.base import Chosen, Classifier
from tagbag.classifiers.rows import State, TrainingRows
from tagbag.errors import UnusableClip

MIN_CLIPS = 2  # distinct clips with a tag, and without it, for its classifier to be fitted

PooledClip = Sequence[np.ndarray]  # one (rows, dims) array for each part of the recipe


@dataclass(frozen=True)
class Clips:
    """Pooled clips as one matrix."""

    X: np.ndarray  # (rows, dims), with NaN for missing values
    sizes: np.ndarray  # (clips,) rows of each
    parts: np.ndarray  # (dims,) which part of the recipe each column comes from

    @classmethod
    def join(cls, clips: Sequence[PooledClip]) -> Self:
        blocks = [np.concatenate(part) for part in zip(*clips, strict=True)]
        parts = np.repeat(np.arange(len(blocks)), [block.shape[1] for block in blocks])
        X = blocks[0] if len(blocks) == 1 else np.hstack(blocks)
        return cls(X, np.array([len(clip[0]) for clip in clips]), parts)


@dataclass(frozen=True)
class Labels:
    """A row for each clip, in order of content."""

    Y: np.ndarray  # (clips, tags) bool, and False where unknown
    known: np.ndarray  # (clips, tags) bool
    groups: np.ndarray  # (clips,) int
    contents: np.ndarray  # (clips,) the hashes of their audio

    def of(self, clips: Sequence[int] | np.ndarray) -> "Labels":
        return Labels(self.Y[clips], self.known[clips], self.groups[clips], self.contents[clips])

    @property
    def priors(self) -> np.ndarray:
        """Each tag's share of the clips on which it is known."""
        return self.Y.sum(axis=0) / np.maximum(self.known.sum(axis=0), 1)

    @property
    def smoothed_priors(self) -> np.ndarray:
        return (self.Y.sum(axis=0) + 1) / (self.known.sum(axis=0) + 2)

    @property
    def learnable(self) -> np.ndarray:
        """Mark the tags that these distinct clips can fit a classifier for."""
        positives = self.Y.sum(axis=0)
        return (positives >= MIN_CLIPS) & (self.known.sum(axis=0) - positives >= MIN_CLIPS)


def _fit_scaling(clips: Clips, standardise: Sequence[bool], z_limit: float | None) -> State:
    """Missing values become the mean. Columns that never vary are dropped."""
    X, missing = clips.X, np.isnan(clips.X)
    counts = len(X)
    if missing.any():
        counts = np.maximum(len(X) - missing.sum(axis=0), 1)
        X = np.where(missing, 0, X)
    mean = X.sum(axis=0, dtype=float) / counts
    scored = np.array(standardise)[clips.parts]
    spread = np.ones(len(mean))
    if scored.any():
        errors = np.where(missing, 0, X - mean.astype(np.float32))
        spread[scored] = np.sqrt(np.einsum("ij,ij->j", errors, errors, dtype=float) / counts)[
            scored
        ]
    kept = spread > 1e-6 * np.abs(mean) + 1e-30
    kept[0] |= not kept.any()
    scale = np.where(spread > 1e-30, 1 / np.maximum(spread, 1e-30), 0)
    limit = np.where(scored, z_limit or np.inf, np.inf)
    values = {"fill": mean, "centre": mean * scored, "scale": scale, "limit": limit}
    return {"kept": kept, **{name: v[kept].astype(np.float32) for name, v in values.items()}}


def scaled(state: State, X: np.ndarray) -> np.ndarray:
    X = X if state["kept"].all() else X[:, state["kept"]]
    if (missing := np.isnan(X)).any():
        X = np.where(missing, state["fill"], X)
    X = X - state["centre"]
    X *= state["scale"]
    limit = state["limit"]
    return np.clip(X, -limit, limit, out=X) if np.isfinite(limit).any() else X


@dataclass(frozen=True)
class Learner:
    """A classifier with all that it is trained under.

    ``clips`` has the pooled vectors of the drawn clips, and ``drawn`` is each one's row of
    ``labels`` and of the ``inner`` folds.
    """

    classifier: Classifier
    standardise: Sequence[bool]  # per part of the recipe
    seed: int = 0
    solver: str = "fast"

    @classmethod
    def on(cls, classifier: Classifier, poolings: Sequence[str], seed: int, solver: str) -> Self:
        scored = [classifier.scores_all_parts or pooling != "sum-sqrt" for pooling in poolings]
        return cls(classifier, scored, seed, solver)

    def _rows(
        self, clips: Clips, labels: Labels, inner: np.ndarray, drawn: np.ndarray
    ) -> tuple[State, TrainingRows]:
        state = _fit_scaling(clips, self.standardise, self.classifier.z_limit)
        X, parts = scaled(state, clips.X), clips.parts[state["kept"]]
        at = np.repeat(drawn, clips.sizes)
        by_row = labels.Y[at], labels.known[at], labels.groups[at], inner[at]
        return state, TrainingRows(X, *by_row, parts, self.seed, self.solver)

    def choose(self, clips: Clips, labels: Labels, inner: np.ndarray) -> Chosen:
        return self.classifier.choose(self._rows(clips, labels, inner, np.arange(len(inner)))[1])

    def fit(
        self, clips: Clips, labels: Labels, inner: np.ndarray, drawn: np.ndarray, chosen: Chosen
    ) -> State:
        state, rows = self._rows(clips, labels, inner, drawn)
        state["learned"] = labels.of(np.unique(drawn)).learnable
        state["prior"] = labels.of(drawn).smoothed_priors
        return state | self.classifier.fit(rows, chosen)


def predict(classifier: Classifier, state: State, clips: Clips) -> np.ndarray:
    """Return (members, clips, tags) probabilities, each clip's the mean over its rows."""
    if clips.X.shape[1] != len(state["kept"]):
        raise UnusableClip("has another number of features than the model was trained on")
    members = classifier.predict(state, scaled(state, clips.X))
    sums = np.add.reduceat(members, np.cumsum(clips.sizes) - clips.sizes, axis=1)
    return np.where(state["learned"], sums / clips.sizes[:, None], state["prior"])
