"""Delimited text as people and spreadsheets save it, and as spreadsheets can safely open it."""

import csv
import gzip
import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from tagbag.atomic import replacing
from tagbag.errors import TagbagError, suggestion

SEPARATORS = "\t,;|"  # in order of preference
SAMPLE = 60  # rows in which to look for the separator and the header
NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
FORMULA = re.compile(r"'*[=+\-@\t\r]")

Record = tuple[int, list[str]]  # line number, cells


@dataclass(frozen=True)
class Table:
    """Rows of equal length. `column` gives cells without padding or protective apostrophes."""

    path: str
    separator: str
    header: list[str]  # empty strings if the file has none
    rows: list[list[str]]
    lines: list[int]  # where each row starts in the file

    @cached_property
    def columns(self) -> list[tuple[str, ...]]:
        """The cells as they stand in the file, by column."""
        return list(zip(*self.rows, strict=True))

    def column(self, index: int) -> list[str]:
        return [plain(row[index]) for row in self.rows]

    def named(self, names: Iterable[str]) -> list[int]:
        """Return the columns that have one of the names, in the order of the names."""
        keys = [column_key(cell) for cell in self.header]
        return [at for name in map(column_key, names) for at, key in enumerate(keys) if key == name]

    def index(self, column: str | int, setting: str) -> int:
        """Return the position of the column that ``setting`` gives by name or position."""
        if isinstance(column, int):
            if not 0 <= column < len(self.header):
                raise TagbagError(
                    f"{self.path} has no column {column}. "
                    f"Set {setting} to a position from 0 to {len(self.header) - 1}."
                )
            return column
        found = [at for at, cell in enumerate(self.header) if cell == column]
        found = found or self.named([column])
        if not found:
            raise TagbagError(
                f"{self.path} has no column {column!r} ({setting}). "
                + suggestion(column, filter(None, self.header))
            )
        return self.only(found)

    def only(self, columns: list[int]) -> int:
        """Return the first of the columns, unless another of its name says something else."""
        first = columns[0]
        for other in columns[1:]:
            same_name = column_key(self.header[other]) == column_key(self.header[first])
            if same_name and self.column(other) != self.column(first):
                raise TagbagError(
                    f"{self.path} has two columns called {self.header[first]!r}. Rename one."
                )
        return first

    def select(self, rows: Sequence[int]) -> "Table":
        kept, lines = [self.rows[at] for at in rows], [self.lines[at] for at in rows]
        return Table(self.path, self.separator, self.header, kept, lines)


def read_text(path: str | Path) -> str:
    """Return a UTF-8 file, gzipped if it ends in ``.gz``, with Unix line ends."""
    opener: Any = gzip.open if str(path).lower().endswith(".gz") else open
    not_text = f"{path} is not UTF-8 text. Save it as UTF-8 (in a spreadsheet, as 'CSV UTF-8')."
    try:
        with opener(path, "rt", encoding="utf-8-sig") as file:
            text: str = file.read()
    except UnicodeDecodeError:
        raise TagbagError(not_text) from None
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise TagbagError(f"{path} is not a whole gzip file. Copy or compress it again.") from None
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError, PermissionError) as error:
        raise TagbagError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    if "\0" in text:
        raise TagbagError(not_text)
    return text


def read_table(path: str | Path, *, header: bool | None = True, names: Iterable[str] = ()) -> Table:
    """Read a table, leaving out titles above its header, empty rows and repeats of the header.

    Parameters
    ----------
    header : bool or None
        Whether there is one. None: only if a row has one of ``names``.
    names : iterable of str
        Column names that mark the header. Without a match it is the first row of full width.
    """
    lines = read_text(path).split("\n")
    if lines[0].startswith("```"):
        lines = ["" if line.startswith("```") else line for line in lines]
    keys = set() if header is False else {column_key(name) for name in names}
    if declared := re.fullmatch(r'"?sep=(.)"?\s*', lines[0], re.IGNORECASE):
        separator, lines[0] = declared[1], ""
    else:
        separator = max(SEPARATORS, key=lambda candidate: _fit(lines, candidate, keys))
    records = list(_records(lines, separator))
    if not records:
        raise TagbagError(f"{path} is empty. Check that it is the file you mean.")
    start = _named_row(records[:SAMPLE], keys)
    if start is None and header:
        start = _first_full_row(records[:SAMPLE])
    if start is None:
        heading = [""] * max(len(cells) for _, cells in records)
    else:
        heading, records = records[start][1], records[start + 1 :]
    rows, numbers = [], []
    for line, cells in records:
        if cells == heading or (cells[0].startswith("# ") and len(cells) != len(heading)):
            continue
        if len(cells) != len(heading):
            if _filled(cells[len(heading) :]):
                raise TagbagError(
                    f"{path}, line {line}: {len(cells)} cells under {len(heading)} column names. "
                    f"Put double quotes around a cell that contains {separator!r}."
                )
            cells = cells[: len(heading)] + [""] * (len(heading) - len(cells))
        rows.append(cells)
        numbers.append(line)
    return Table(str(path), separator, [plain(cell) for cell in heading], rows, numbers)


def write_csv(path: str | Path, header: Iterable[Any], rows: Iterable[Iterable[Any]]) -> None:
    """Write a whole file or none, with every cell passed through `as_text`."""
    with replacing(path) as scratch, open(scratch, "w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(map(as_text, header))
        writer.writerows(map(as_text, row) for row in rows)


def as_text(cell: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run. Anything else is unchanged."""
    if isinstance(cell, str) and FORMULA.match(cell) and not NUMBER.fullmatch(cell):
        return "'" + cell
    return cell


def plain(cell: str) -> str:
    """Strip a cell and undo `as_text`."""
    cell = cell.strip()
    return cell[1:].strip() if cell[:1] == "'" and FORMULA.match(cell) else cell


def column_key(name: str) -> str:
    """Return what ``File name``, ``file_name`` and ``# FILENAME:`` have in common."""
    return re.sub(r"^#|[\s_-]|[:*]\s*$", "", unicodedata.normalize("NFC", plain(name))).casefold()


def _records(lines: list[str], separator: str) -> Iterator[Record]:
    """Yield the rows that hold anything. A stray quote is text, and swallows no later row."""
    at = 0
    while at < len(lines):
        base = at
        rest = (lines[number] + "\n" for number in range(base, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        with suppress(csv.Error):
            for cells in reader:
                stop = base + reader.line_num
                spanned = lines[at:stop]
                if len(spanned) > 1 and all(
                    line.count(separator) >= max(len(cells) - 1, 1) for line in spanned if line
                ):
                    break
                if any(map(str.strip, cells)):
                    yield at + 1, cells
                at = stop
        if at < len(lines):
            yield at + 1, _split_literally(lines[at], separator)
            at += 1


def _split_literally(line: str, separator: str) -> list[str]:
    """Split one line, taking quotes for quoting only where they enclose a whole cell."""
    mark = re.escape(separator)
    cells = re.findall(f'(?: *"((?:[^"]|"")*)" *|([^{mark}]*)){mark}', line + separator)
    return [quoted.replace('""', '"') or bare for quoted, bare in cells]


def _fit(lines: list[str], separator: str, keys: set[str]) -> tuple[bool, bool, int, int]:
    """Rate a separator: does it give a known header, only numbers, and rows of one width?"""
    records = list(islice(_records(lines, separator), SAMPLE))
    widths = Counter(len(cells) for _, cells in records if len(cells) > 1)
    if not widths:
        return False, False, 0, 0
    last = [cell.strip() for cell in records[-1][1] if cell.strip()]
    numeric = len(last) > 1 and all(map(NUMBER.fullmatch, last))
    return _named_row(records, keys) is not None, numeric, widths.total(), max(widths.values())


def _named_row(records: list[Record], keys: set[str]) -> int | None:
    """Return the first row that has a known column name and is too wide for a title."""
    if not keys:
        return None
    least = min(2, max(_filled(cells) for _, cells in records))
    for at, (_, cells) in enumerate(records):
        if _filled(cells) >= least and any(column_key(cell) in keys for cell in cells):
            return at
    return None


def _first_full_row(records: list[Record]) -> int:
    counts = [_filled(cells) for _, cells in records]
    usual = sorted(counts)[len(counts) // 2]
    # One name may be missing: data frames are saved with none over their index.
    return next(at for at, count in enumerate(counts) if count >= max(usual - 1, min(usual, 2)))


def _filled(cells: list[str]) -> int:
    return sum(1 for cell in cells if cell.strip())
