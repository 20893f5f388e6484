"""Tables as people and spreadsheets save them."""

import gzip
import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import islice
from pathlib import Path

from tagbag.dataset.cells import NUMBER, as_text, plain, write_csv
from tagbag.dataset.records import WORKBOOK_SUFFIXES, Record, read_sheets, split_lines
from tagbag.errors import TagbagError, suggestion

__all__ = ["NUMBER", "Table", "as_text", "plain", "read_table", "read_text", "write_csv"]

SEPARATORS = "\t,;|"  # in order of preference
SAMPLE = 60  # rows in which to look for the separator and the header
ENCODINGS = {"utf_8": "UTF-8", "utf_16": "UTF-16", "cp1252": "Windows-1252"}


@dataclass(frozen=True)
class Table:
    """Rows of equal length. `column` gives cells without padding or protective apostrophes."""

    path: str
    separator: str  # empty for a workbook
    encoding: str  # or a workbook's sheet
    header: list[str]  # empty strings if the file has none
    rows: list[list[str]]
    lines: list[int]  # where each row starts in the file
    overlong: TagbagError | None = None  # what to raise unless cells past the header have a use

    @cached_property
    def columns(self) -> list[tuple[str, ...]]:
        """The cells as they stand in the file, by column."""
        return list(zip(*self.rows, strict=True))

    def column(self, index: int) -> list[str]:
        return [plain(row[index]) for row in self.rows]

    def title(self, index: int) -> str:
        return self.header[index] or f"column {index}"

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
        return replace(self, rows=kept, lines=lines)


def read_text(path: str | Path, encoding: str | None = None) -> str:
    """Return a file, gzipped if it ends in ``.gz``, with Unix line ends.

    Without ``encoding`` it must be UTF-8, UTF-16 or Windows-1252.
    """
    return _decode(path, encoding)[0]


def _read_bytes(path: str | Path) -> bytes:
    try:
        content = Path(path).read_bytes()
        return gzip.decompress(content) if str(path).lower().endswith(".gz") else content
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise TagbagError(f"{path} is not a whole gzip file. Copy or compress it again.") from None
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError, PermissionError) as error:
        raise TagbagError(f"Cannot read {path}: {error.strerror}. Check the path.") from None


def _decode(path: str | Path, encoding: str | None) -> tuple[str, str]:
    from charset_normalizer import from_bytes

    content = _read_bytes(path)
    refusal = TagbagError(
        f"{path} does not read as text in {encoding or 'UTF-8, UTF-16 or Windows-1252'}. "
        "Save it as UTF-8, or give a tag file's `encoding` (--encoding), such as cp1251 or cp1252."
    )
    if encoding:
        try:
            text = content.decode(encoding)
        except UnicodeError:
            raise refusal from None
    elif (match := from_bytes(content, cp_isolation=list(ENCODINGS)).best()) is not None:
        text, encoding = str(match), ENCODINGS.get(match.encoding, "UTF-8")
    if not encoding or "\0" in text:
        raise refusal
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n"), encoding


def read_table(
    path: str | Path,
    *,
    header: bool | None = True,
    names: Iterable[str] = (),
    encoding: str | None = None,
    ragged: bool = False,
) -> Table:
    """Read a table, leaving out titles above its header, empty rows and repeats of the header.

    Parameters
    ----------
    path : str or Path
        Delimited text, or a workbook.
    header : bool or None
        Whether there is one. None: only if a row has one of ``names``.
    names : iterable of str
        Column names that mark the header. Without a match it is the first row of full width.
    encoding : str, optional
        As for `read_text`.
    ragged : bool
        Keep the cells after the header's end, in columns without a name.
    """
    keys = set() if header is False else {column_key(name) for name in names}
    if str(path).lower().endswith(WORKBOOK_SUFFIXES):
        separator, (encoding, records) = "", _only_sheet(str(path), keys)
    else:
        text, encoding = _decode(path, encoding)
        separator, records = _delimited(text, keys)
    if not records:
        raise TagbagError(f"{path} is empty. Check that it is the file you mean.")
    start = _named_row(records[:SAMPLE], keys)
    if start is None and header:
        start = _first_full_row(records[:SAMPLE])
    heading = [] if start is None else [plain(cell) for cell in records[start][1]]
    records = [
        (line, cells)
        for line, cells in records[0 if start is None else start + 1 :]
        if not (heading and cells[0].startswith("# ") and len(cells) != len(heading))
    ]
    records = _without_repeats(str(path), heading, records, keys)
    width, overlong = len(heading), None
    if past := [record for record in records if _filled(record[1][width:])]:
        overlong = TagbagError(
            f"{path}, line {past[0][0]}: {len(past[0][1])} cells under {width} column names. "
            f"Put double quotes around a cell that contains {separator!r}."
        )
        if heading and not ragged:
            raise overlong
        width = max(len(cells) for _, cells in past)
    rows = [
        cells if len(cells) == width else (cells + [""] * width)[:width] for _, cells in records
    ]
    columns = heading + [""] * (width - len(heading))
    lines = [line for line, _ in records]
    return Table(
        str(path), separator, encoding, columns, rows, lines, overlong if heading else None
    )


@lru_cache(maxsize=4096)
def column_key(name: str) -> str:
    """Return what ``File name``, ``file_name`` and ``# FILENAME:`` have in common."""
    return re.sub(r"^#|[\s_-]|[:*]\s*$", "", unicodedata.normalize("NFC", plain(name))).casefold()


def _only_sheet(path: str, keys: set[str]) -> tuple[str, list[Record]]:
    sheets = read_sheets(_read_bytes(path), path)
    headed = [name for name, rows in sheets.items() if _named_row(rows[:SAMPLE], keys) is not None]
    first, *others = headed or list(sheets) or [""]
    if others:
        raise TagbagError(
            f"{path} has several sheets that could be the table: "
            f"{', '.join(map(repr, [first, *others]))}. Hide the others, or save each as a file."
        )
    return f"sheet {first!r}", sheets.get(first, [])


def _delimited(text: str, keys: set[str]) -> tuple[str, list[Record]]:
    lines = text.split("\n")
    if lines[0].startswith("```"):
        lines = ["" if line.startswith("```") else line for line in lines]
    if declared := re.fullmatch(r'"?sep=(.)"?\s*', lines[0], re.IGNORECASE):
        separator, lines[0] = declared[1], ""
    else:
        separator = max(SEPARATORS, key=lambda candidate: _fit(lines, candidate, keys))
    return separator, list(split_lines(lines, separator))


def _without_repeats(
    path: str, heading: list[str], records: list[Record], keys: set[str]
) -> list[Record]:
    """Leave out repeats of the header. Another header means that two tables were joined."""
    own = [column_key(cell) for cell in heading]
    mark = next((at for at, key in enumerate(own) if key in keys), 0)
    names, kept = {key for key in (*own, *keys) if key and not NUMBER.fullmatch(key)}, []
    for line, cells in records:
        if heading and len(cells) > mark and column_key(cells[mark]) in names:
            other = [column_key(cell) for cell in cells]
            if "\n".join(other).rstrip() == "\n".join(own).rstrip():
                continue
            if len(names.intersection(other)) > 1:
                raise TagbagError(
                    f"{path}, line {line}: a second header, with other columns or another order "
                    "than the first. Keep each table in a file of its own."
                )
        if cells != heading:
            kept.append((line, cells))
    return kept


def _fit(lines: list[str], separator: str, keys: set[str]) -> tuple[bool, bool, int, int]:
    """Rate a separator: does it give a known header, only numbers, and rows of one width?"""
    records = list(islice(split_lines(lines, separator), SAMPLE))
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
