"""An experiment's scored cells, held without their predictions so that a whole sweep fits."""

import hashlib
import json
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np

from tagbag.evaluation.cell import Cell

USUAL_SHARE = 0.6


class Point(NamedTuple):
    """A place in the bagging grid."""

    bagging: str
    K: int | None = None
    q: float | None = None

    def __str__(self) -> str:
        if self.bagging == "none":
            return "non-bagging"
        return f"{self.bagging}-song, K = {self.K}, q = {self.q:g}"


NO_BAGGING = Point("none")
HALF_THE_FRAMES = Point("intra", 1, 0.5)


def setting_text(value: Any) -> str:
    """Write a swept value as it would be written in the config."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


@dataclass
class Scores:
    """What is kept of a `Cell`."""

    repeat: int
    by_fold: dict[str, np.ndarray]  # scores, then counts
    by_tag: dict[str, np.ndarray]  # (folds, tags)
    replicates: dict[str, np.ndarray]
    tag_replicates: np.ndarray

    @classmethod
    def of(cls, cell: Cell, repeat: int) -> Self:
        by_fold = {**cell.fold_scores, **cell.counts}
        return cls(repeat, by_fold, cell.tag_scores, cell.replicates, cell.tag_replicates)


class Design(NamedTuple):
    """The test sets on which a variant was scored."""

    digest: str  # equal digests mean equal resamples, so that replicates can be subtracted
    folds: list[str]
    tags: list[str]
    positives: list[int]
    degrees: int

    @classmethod
    def of(cls, cell: Cell) -> Self:
        p = cell.predictions
        names = json.dumps([p.clips.tolist(), p.folds.tolist(), p.tags.tolist()]).encode()
        digest = hashlib.sha256(names + p.groups.tobytes() + p.truth.tobytes()).hexdigest()
        return cls(digest, p.fold_names, p.tags.tolist(), p.truth.sum(0).tolist(), cell.degrees)


@dataclass
class Variant:
    """One combination of an experiment's swept settings, with the repeats of each point."""

    sweep: dict[str, Any]
    design: Design
    grid: dict[Point, list[Scores]] = field(default_factory=dict)
    half: list[Scores] = field(default_factory=list)  # HALF_THE_FRAMES, without replacement

    @property
    def label(self) -> str:
        return ", ".join(f"{key} = {setting_text(value)}" for key, value in self.sweep.items())

    def differences(self, other: "Variant") -> set[str]:
        """The swept keys on which the two disagree."""
        return {key for key, value in self.sweep.items() if other.sweep[key] != value}

    def replicates(self, point: Point, metric: str) -> np.ndarray:
        return mean_replicates(self.grid[point], metric)

    def named_point(self, bagging: str, paper_cell: tuple[int, float] | None) -> Point | None:
        """The paper's cell, else the largest K at the q nearest 0.6. No score has a say."""
        if paper_cell and Point(bagging, *paper_cell) in self.grid:
            return Point(bagging, *paper_cell)
        return min(
            (point for point in self.grid if point.bagging == bagging),
            key=lambda p: (round(abs((p.q or 0) - USUAL_SHARE), 9), p.q, -(p.K or 0)),
            default=None,
        )


def mean_replicates(repeats: list[Scores], metric: str) -> np.ndarray:
    """The replicates of the mean over repeats, which share their resamples."""
    return np.mean([scores.replicates[metric] for scores in repeats], axis=0)
