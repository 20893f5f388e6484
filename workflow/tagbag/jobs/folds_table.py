"""Publish a data set's folds, as a file that gives them again."""

from pathlib import Path

from tagbag.dataset.cells import write_csv
from tagbag.dataset.splits import Splits


def run(folds: Path, table: Path) -> None:
    write_csv(table, *Splits.read(folds).table())
