"""A file's rows of cells, from delimited text or from a spreadsheet's own format."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO

from tagbag.errors import TagbagError

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")

Record = tuple[int, list[str]]  # line number, cells


def split_lines(lines: list[str], separator: str) -> Iterator[Record]:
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


def read_sheets(content: bytes, path: str) -> dict[str, list[Record]]:
    """Return the rows of each visible sheet that holds anything. Formulas are never run."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_filelike(BytesIO(content))
        sheets = {
            sheet.name: book.get_sheet_by_name(sheet.name, load_merged_cells=False).to_python(
                skip_empty_area=False
            )
            for sheet in book.sheets_metadata
            if (sheet.typ, sheet.visible) == (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
        }
    except CalamineError as error:
        raise TagbagError(
            f"{path} cannot be read as a workbook: {error}. Save it again, without a password, "
            "or end its name in .csv if it is text."
        ) from None
    found = {}
    for name, rows in sheets.items():
        texts = ([_shown(cell) for cell in row] for row in rows)
        if records := [(at, row) for at, row in enumerate(texts, 1) if any(map(str.strip, row))]:
            found[name] = records
    return found


def _shown(cell: object) -> str:
    """A spreadsheet keeps the 7 that was typed as 7.0."""
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
