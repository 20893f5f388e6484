"""The run's scores.csv, from those of its experiments."""

import csv
from collections.abc import Sequence
from pathlib import Path

from tagbag.dataset.cells import plain, write_csv
from tagbag.evaluation.grid import Condition


def join_scores(path: str | Path, parts: Sequence[str | Path]) -> None:
    """Concatenate the files, with a column for each swept key and condition that any has."""
    columns: dict[str, None] = {}
    records: list[dict[str, object]] = []
    for part in parts:
        with open(part, encoding="utf-8-sig", newline="") as file:
            # Writing protects text again, so the first protection has to come off.
            header, *rows = ([plain(cell) for cell in row] for row in csv.reader(file))
        columns.update(dict.fromkeys(header))
        records += (vars(Condition()) | dict(zip(header, row, strict=True)) for row in rows)
    write_csv(path, columns, (map(record.get, columns) for record in records))
