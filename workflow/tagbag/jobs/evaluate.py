"""Score the mean of the first K bags."""

from pathlib import Path

import numpy as np

from tagbag.dataset.splits import Splits
from tagbag.evaluation.cell import evaluate, save_cell
from tagbag.evaluation.out_of_fold import Tested, out_of_fold
from tagbag.jobs.bag_files import read_tested


def run(
    bags: list[Path], folds: Path, labels: Path, bagging: str, K: int, combine: str, cell: Path
) -> None:
    splits, stored = Splits.read(folds), np.load(labels)
    tested = [Tested(*read_tested(bags, fold, K)) for fold in range(len(splits.test))]
    predictions = out_of_fold(splits, stored["tags"], stored["Y"], stored["known"], tested, combine)
    save_cell(cell, evaluate(predictions), whole=bagging == "none")
