"""Features in delimited text: a table with a row a clip, or one clip's file with a row a frame."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tagbag.dataset.names import CLIP_COLUMNS
from tagbag.dataset.spelling import tag_key
from tagbag.dataset.tables import NUMBER, Table, read_table
from tagbag.errors import TagbagError, UnusableClip

MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "?", "-"}
COUNTER_COLUMNS = ("index", "unnamed: 0", "frame", "frame index", "time", "frame time", "timestamp")
TEXT = re.compile(r"[^\W\d]|[:/]|\d-\d")  # words, paths, times and dates
THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


class Named(NamedTuple):
    values: np.ndarray
    names: tuple[str, ...]  # empty, unless each column has a name of its own

    def ordered(self, wanted: Sequence[str]) -> np.ndarray:
        """Return the columns in the order of ``wanted``. Without names they stay as they are."""
        if not (wanted and self.names) or tuple(wanted) == self.names:
            return self.values
        places = {tag_key(name): at for at, name in enumerate(self.names)}
        if missing := [name for name in wanted if tag_key(name) not in places]:
            raise UnusableClip(f"has no column {missing[0]!r}")
        if len(self.names) > len(wanted):
            raise UnusableClip(f"has {len(self.names)} columns, where most have {len(wanted)}")
        return self.values[:, [places[tag_key(name)] for name in wanted]]


class FeatureTable:
    """A header, then a row for each clip: its name and its features."""

    def __init__(self, path: str | Path) -> None:
        table = read_table(path, names=CLIP_COLUMNS)
        self._clip = table.only(table.named(CLIP_COLUMNS) or [0])
        if not table.named(CLIP_COLUMNS) and _is_data(table.header[1:]):
            table = _without_header(table)
        self._table = table
        self.positions: dict[str, int] = {}
        for at, name in enumerate(table.column(self._clip)):
            if name and table.rows[self.positions.setdefault(name, at)] != table.rows[at]:
                raise TagbagError(
                    f"{path}, line {table.lines[at]}: a second row for {name!r}. A table has one "
                    "row a clip; for frames, give a folder with a file for each clip."
                )

    def values(self) -> Named:
        """Return all rows as (clips x dims); ``positions`` tells which is whose."""
        return _numbers(self._table, {self._clip, *self._table.named(CLIP_COLUMNS)})


def read_frames(path: str | Path) -> Named:
    """Return (frames x dims) from a file with or without a header."""
    table = read_table(path, header=False)
    if len(table.header) == 1 and _is_data(table.rows[-1][0].split()):
        table = _split_at_spaces(table)
    start = next((at for at, row in enumerate(table.rows) if _is_data(row)), len(table.rows))
    if start < len(table.rows) and _counts_columns(table.rows[start]):
        start += 1
    if start:
        # What lies above the first frame is titles and then the header, if it is wide enough.
        above = [cell.strip() for cell in table.rows[start - 1]]
        table = table.select(range(start, len(table.rows)))
        if table.rows and sum(map(bool, above)) > max(1, _width(table) - 2):
            kept = [at for at, row in enumerate(table.rows) if list(map(str.strip, row)) != above]
            table = replace(table.select(kept), header=above)
    return _numbers(table, set())


def _width(table: Table) -> int:
    return sum(any(map(str.strip, cells)) for cells in table.columns)


def _split_at_spaces(table: Table) -> Table:
    """Read what ``numpy.savetxt`` writes by default."""
    rows = [row[0].removeprefix("#").split() for row in table.rows]
    width = len(rows[-1])
    for line, row in zip(table.lines, rows, strict=True):
        if len(row) != width and _is_data(row):
            raise TagbagError(
                f"{table.path}, line {line}: {len(row)} numbers, but {width} on the last line. "
                "Give every frame the same number."
            )
    return replace(table, header=[""] * width, rows=[(row + [""] * width)[:width] for row in rows])


def _is_data(cells: list[str]) -> bool:
    words = [word for cell in cells if (word := cell.strip().lower()) not in MISSING]
    return 2 * sum(_is_number(word) for word in words) > len(words)


def _is_number(word: str) -> bool:
    return bool(NUMBER.fullmatch(word)) or word.lstrip("+-") in ("inf", "infinity")


def _counts_columns(cells: list[str]) -> bool:
    """Recognise the header 0, 1, 2, ... of a data frame whose columns have no names."""
    words = [cell.strip() for cell in cells if cell.strip()]
    return len(words) > 1 and words == [str(number) for number in range(len(words))]


def _without_header(table: Table) -> Table:
    if _counts_columns(table.header[1:]):
        return table
    rows, lines = [table.header, *table.rows], [1, *table.lines]
    return replace(table, header=[""] * len(table.header), rows=rows, lines=lines)


def _numbers(table: Table, ignored: set[int]) -> Named:
    """Convert the columns that hold numbers. Text columns and row counters are not features."""
    ignored = ignored | set(table.named(COUNTER_COLUMNS))
    if any(table.header) and not table.header[0]:
        ignored.add(0)
    # Spreadsheets pad with empty columns. An empty one amid the numbers is a missing feature.
    used = [
        at
        for at, cells in enumerate(table.columns)
        if table.header[at] or any(map(str.strip, cells))
    ]
    columns = {}
    for at in range(used[0], used[-1] + 1) if used else ():
        if at in ignored or (any(table.header) and at not in used):
            continue
        try:
            columns[at] = np.array(table.columns[at], np.float64)
        except ValueError:
            if (column := _convert_with_care(table, at)) is not None:
                columns[at] = column
    if not columns:
        raise TagbagError(f"{table.path} has no columns of numbers. Check that it holds features.")
    names = tuple(table.header[at] for at in columns)
    distinct = len(set(names) - {""}) == len(names)
    return Named(np.stack(list(columns.values()), axis=1), names if distinct else ())


def _convert_with_care(table: Table, column: int) -> np.ndarray | None:
    """Convert a column with gaps or decimal commas. None if it is text."""
    words = [cell.lower().replace("\N{MINUS SIGN}", "-") for cell in table.column(column)]
    given = {at: word for at, word in enumerate(words) if word not in MISSING}
    odd = [at for at, word in given.items() if not _is_number(word)]
    if 2 * sum(bool(TEXT.search(given[at])) for at in odd) > len(given):
        return None
    commas = [at for at, word in given.items() if "," in word]
    if not odd and commas and not _has_decimal_commas(table):
        odd = commas
    if odd:
        raise TagbagError(
            f"{table.path}, line {table.lines[odd[0]]}: {table.rows[odd[0]][column]!r} is not a "
            "plain number. Write it like 1234.5, or leave the cell empty."
        )
    values = np.full(len(words), np.nan)
    values[list(given)] = [float(word.replace(",", ".")) for word in given.values()]
    return values


def _has_decimal_commas(table: Table) -> bool:
    """Look for a number whose comma cannot be marking thousands."""
    return any(
        "," in cell and NUMBER.fullmatch(cell.strip()) and not THOUSANDS.fullmatch(cell.strip())
        for row in table.rows
        for cell in row
    )
