"""An experiment's scored cells, held without their predictions so that a whole sweep fits."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from tagbag.evaluation.cell import Scores, chance, load_baseline, load_scores
from tagbag.evaluation.grid import CLEAN, HALF_THE_FRAMES, NO_BAGGING, Condition, Point
from tagbag.evaluation.metrics.classes import confusion
from tagbag.evaluation.predictions import HeldOut
from tagbag.evaluation.request import CellRequest, Request, VariantRequest


@dataclass
class ScoredGrid:
    """One variant's cells under one condition."""

    variant: VariantRequest
    condition: Condition
    held_out: HeldOut
    chance: Scores
    confusion: list[list[float]]
    cells: dict[Point, dict[int, Scores]] = field(default_factory=dict)  # by point and repeat
    half: dict[int, Scores] = field(default_factory=dict)  # HALF_THE_FRAMES, without replacement

    @property
    def baseline(self) -> Scores:
        return next(iter(self.cells[NO_BAGGING].values()))

    @cached_property
    def replicates(self) -> dict[Point, dict[str, np.ndarray]]:
        """By point and metric, those of the mean over repeats, which share their resamples."""
        return {
            point: {
                metric: np.mean([scores.replicates[metric] for scores in repeats.values()], axis=0)
                for metric in self.baseline.replicates
            }
            for point, repeats in self.cells.items()
        }


def in_order(cells: list[CellRequest]) -> list[CellRequest]:
    """Clean tests first, from the largest training share down, and each baseline first."""
    kinds = ("none", "intra", "inter")
    tests = list(dict.fromkeys([CLEAN, *(cell.test for cell in cells)]))

    def place(cell: CellRequest) -> tuple[float, ...]:
        point = kinds.index(cell.bagging), cell.K or 0, cell.q or 0
        return tests.index(cell.test), -cell.train_share, *point, cell.repeat

    return sorted(cells, key=place)


def read_grids(request: Request) -> list[ScoredGrid]:
    """Read each variant's cells. Its main condition comes before its others."""
    grids: list[ScoredGrid] = []
    chances: dict[str, Scores] = {}
    for variant in request.variants:
        for cell in in_order(variant.cells):
            if cell.point == NO_BAGGING:
                p = load_baseline(cell.path).predictions
                held_out = p.held_out()
                if held_out.digest not in chances:
                    chances[held_out.digest] = chance(p)
                confused = confusion(p.truth, p.affinity).tolist() if p.single_label else []
                by_chance = chances[held_out.digest]
                grids.append(ScoredGrid(variant, cell.condition, held_out, by_chance, confused))
            scores = load_scores(cell.path, cell.K or 1)
            if cell.in_grid:
                grids[-1].cells.setdefault(cell.point, {})[cell.repeat] = scores
            if cell.point == HALF_THE_FRAMES and not cell.replace:
                grids[-1].half[cell.repeat] = scores
    return grids


def main_grids(grids: list[ScoredGrid]) -> list[ScoredGrid]:
    """Each variant's grid on the clean test clips, at the largest training share."""
    return [grid for grid in grids if grid.condition == grids[0].condition]
