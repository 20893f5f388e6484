"""Any classifier on pooled clips: imputing, z-scores, rare tags, and the mean over segments."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from tagbag.classifiers.rows import State, TrainingRows
from tagbag.kinds import implementation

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
    """A row for each training clip."""

    Y: np.ndarray
    groups: np.ndarray
    inner: np.ndarray


def learnable(Y: np.ndarray) -> np.ndarray:
    """Mark the tags that these distinct clips can fit a classifier for."""
    positives = Y.sum(axis=0)
    return (positives >= MIN_CLIPS) & (len(Y) - positives >= MIN_CLIPS)


def smoothed_prior(Y: np.ndarray) -> np.ndarray:
    return (Y.sum(axis=0) + 1) / (len(Y) + 2)


def _fit_scaling(clips: Clips, settings: dict[str, Any]) -> State:
    """Missing values become the mean. Columns that never vary are dropped."""
    X, missing = clips.X, np.isnan(clips.X)
    counts = len(X)
    if missing.any():
        counts = np.maximum(len(X) - missing.sum(axis=0), 1)
        X = np.where(missing, 0, X)
    mean = X.sum(axis=0, dtype=float) / counts
    scored = np.array(settings["standardise"])[clips.parts]
    spread = np.ones(len(mean))
    if scored.any():
        errors = np.where(missing, 0, X - mean.astype(np.float32))
        spread[scored] = np.sqrt(np.einsum("ij,ij->j", errors, errors, dtype=float) / counts)[
            scored
        ]
    kept = spread > 1e-6 * np.abs(mean) + 1e-30
    kept[0] |= not kept.any()
    scale = np.where(spread > 1e-30, 1 / np.maximum(spread, 1e-30), 0)
    limit = np.where(scored, settings.get("z_limit") or np.inf, np.inf)
    values = {"fill": mean, "centre": mean * scored, "scale": scale, "limit": limit}
    return {"kept": kept, **{name: v[kept].astype(np.float32) for name, v in values.items()}}


def _scaled(state: State, X: np.ndarray) -> np.ndarray:
    X = X if state["kept"].all() else X[:, state["kept"]]
    if (missing := np.isnan(X)).any():
        X = np.where(missing, state["fill"], X)
    X = X - state["centre"]
    X *= state["scale"]
    return np.clip(X, -state["limit"], state["limit"], out=X)


def _prepare(
    clips: Clips, labels: Labels, drawn: np.ndarray, settings: dict[str, Any]
) -> tuple[State, TrainingRows]:
    state = _fit_scaling(clips, settings)
    owners = np.repeat(drawn, clips.sizes)
    rows = TrainingRows(
        _scaled(state, clips.X),
        labels.Y[owners],
        labels.groups[owners],
        labels.inner[owners],
        clips.parts[state["kept"]],
    )
    return state, rows


def tune(
    clips: Clips, labels: Labels, drawn: np.ndarray, settings: dict[str, Any]
) -> dict[str, Any]:
    """Return the settings that the inner folds choose. ``drawn`` is each clip's row of labels."""
    rows = _prepare(clips, labels, drawn, settings)[1]
    return implementation("classifier", settings["kind"]).tune(rows, settings)


def fit(clips: Clips, labels: Labels, drawn: np.ndarray, settings: dict[str, Any]) -> State:
    state, rows = _prepare(clips, labels, drawn, settings)
    state["learned"] = learnable(labels.Y[np.unique(drawn)])
    state["prior"] = smoothed_prior(labels.Y[drawn])
    return state | implementation("classifier", settings["kind"]).fit(rows, settings)


def predict(state: State, kind: str, clips: Clips) -> np.ndarray:
    """Return (members, clips, tags) probabilities, each clip's the mean over its rows."""
    members = implementation("classifier", kind).predict(state, _scaled(state, clips.X))
    sums = np.add.reduceat(members, np.cumsum(clips.sizes) - clips.sizes, axis=1)
    return np.where(state["learned"], sums / clips.sizes[:, None], state["prior"])
