"""The names of an experiment's cells: a point of the bagging grid, under a condition."""

import json
from collections.abc import Collection
from dataclasses import dataclass

CLEAN = "clean"
USUAL_SHARE = 0.6


@dataclass(frozen=True)
class Point:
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


@dataclass(frozen=True)
class Condition:
    """How much of the training set was used, and what was tested."""

    train_share: float = 1.0
    test: str = CLEAN  # or a degradation's name, or another data set's


def named_point(grid: Collection[Point], paper_cell: tuple[int, float] | None) -> Point | None:
    """The paper's cell, else the largest K at the q nearest 0.6. No score has a say.

    It is one of intra-song bagging if there is any, and else of inter-song.
    """
    for bagging in ("intra", "inter"):
        if paper_cell and Point(bagging, *paper_cell) in grid:
            return Point(bagging, *paper_cell)
        if points := [point for point in grid if point.bagging == bagging]:
            return min(
                points, key=lambda p: (round(abs((p.q or 0) - USUAL_SHARE), 9), p.q, -(p.K or 0))
            )
    return None


def setting_text(value: object) -> str:
    """Write a swept value as it would be written in the config."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
