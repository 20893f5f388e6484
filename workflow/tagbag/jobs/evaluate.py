"""Score the mean of the first K bags, for each K."""

from pathlib import Path

import numpy as np

from tagbag.dataset.splits import Splits
from tagbag.evaluation.cell import Cell, evaluate, save_cells
from tagbag.evaluation.out_of_fold import out_of_fold
from tagbag.jobs.bag_files import read_tested


def run(
    bags: list[Path],
    folds: Path,
    labels: Path,
    bagging: str,
    K: list[int],
    combine: str,
    cells: Path,
) -> None:
    splits, stored = Splits.read(folds), dict(np.load(labels))
    tested = [read_tested(bags, fold) for fold in range(len(splits.test))]

    def scored(count: int) -> Cell:
        first = [fold.first(count) for fold in tested]
        truth = stored["tags"], stored["Y"], stored["known"]
        return evaluate(out_of_fold(splits, *truth, first, combine))

    save_cells(cells, ((count, scored(count)) for count in K), whole=bagging == "none")
