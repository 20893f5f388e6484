"""Writing tables that a spreadsheet can safely open, and taking that protection off again."""

import csv
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from tagbag.atomic import replacing

NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
FORMULA = re.compile(r"'*[=+\-@\t\r]")
STRAY_BYTE = re.compile(r"\\u(dc[89a-f][0-9a-f])")  # of a file name that is not UTF-8


def write_csv(path: str | Path, header: Iterable[Any], rows: Iterable[Iterable[Any]]) -> None:
    """Write a whole file or none, with every cell passed through `as_text`."""
    with replacing(path) as scratch, open(scratch, "w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(map(as_text, header))
        writer.writerows(map(as_text, row) for row in rows)


def as_text(cell: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run, and escape what is not UTF-8."""
    if not isinstance(cell, str):
        return cell
    cell = cell.encode("utf-8", "backslashreplace").decode()
    return "'" + cell if FORMULA.match(cell) and not NUMBER.fullmatch(cell) else cell


def plain(cell: str) -> str:
    """Strip a cell and undo `as_text`."""
    cell = cell.strip()
    if "\\udc" in cell:
        cell = STRAY_BYTE.sub(lambda match: chr(int(match[1], 16)), cell)
    return cell[1:].strip() if cell[:1] == "'" and FORMULA.match(cell) else cell
