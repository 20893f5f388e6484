"""Publish a data set's folds, as a file that gives them again."""

from pathlib import Path

from tagbag.dataset.splits import Splits
from tagbag.dataset.tables import write_csv


def run(folds: Path, table: Path) -> None:
    write_csv(table, *Splits.read(folds).table())
