"""Splitting the cells of a tag column, where a comma may part two tags or belong to one."""

import ast
from collections import Counter
from collections.abc import Callable

from tagbag.dataset.names import tag_key, tidy
from tagbag.dataset.tables import Table, column_key, plain
from tagbag.errors import TagbagError


def split_cells(
    table: Table, column: int, owners: list[int], settings: dict, vocabulary: list[str] | None
) -> list[list[str]]:
    """Return the tags of each row.

    Parameters
    ----------
    owners : list of int
        The clip of each row.
    settings : dict
        The data set's ``columns``. Its ``separator`` settles the matter; null never splits.
    """
    cells = table.column(column)
    distinct = set(cells) - {""}
    split: Callable[[str], list[str]]
    if "separator" in settings:
        split = _splitter(settings["separator"])
    elif distinct and all(_bracketed(cell) is not None for cell in distinct):
        split = lambda cell: _bracketed(cell) or []  # noqa: E731
    else:
        split = _splitter(_separator(table, column, cells, owners, vocabulary or []))
    tags = {cell: [tag for part in split(cell) if (tag := tidy(plain(part)))] for cell in distinct}
    return [tags.get(cell, []) for cell in cells]


def _splitter(separator: str | None) -> Callable[[str], list[str]]:
    return lambda cell: cell.split(separator) if separator else [cell]


def _bracketed(cell: str) -> list[str] | None:
    """Read ``['rock', 'pop']``, which is how a data frame's column of lists is saved."""
    if cell[0] != "[" or cell[-1] != "]":
        return None
    try:
        value = ast.literal_eval(cell)
    except (ValueError, SyntaxError, TypeError):
        return None
    return [str(item) for item in value] if isinstance(value, list) else None


def _separator(
    table: Table, column: int, cells: list[str], owners: list[int], vocabulary: list[str]
) -> str | None:
    distinct = {cell.casefold() for cell in cells if cell}
    other = next((mark for mark in ";|\n\t" if any(mark in cell for cell in distinct)), None)
    lists = [set(map(tag_key, cell.split(","))) - {""} for cell in distinct if "," in cell]
    if not lists:
        return other
    if any("," in tag for tag in vocabulary):
        return other

    pairs = {(owner, cell.casefold()) for owner, cell in zip(owners, cells, strict=True) if cell}
    row_per_tag = len(pairs) > len({owner for owner, _ in pairs})
    alone = {tag_key(tag) for cell in distinct for tag in _splitter(other)(cell)}
    alone.update(map(tag_key, vocabulary))
    if other or row_per_tag:
        # The file has another way to give several tags, so its commas belong to tags,
        # unless they stand between what are tags elsewhere.
        if not any(parts <= alone for parts in lists):
            return other
        lists = [parts for parts in lists if parts <= alone]
    elif not any(part.startswith(("& ", "and ")) for parts in lists for part in parts):
        uses = Counter(part for parts in lists for part in parts)
        recombined = sum(any(uses[p] > 1 or p in alone for p in parts) for parts in lists)
        plural = column_key(table.header[column]).endswith("s")
        if plural or (recombined > 1 and 2 * recombined > len(lists)):
            return ","
    at = next(
        at
        for at, cell in enumerate(cells)
        if "," in cell and set(map(tag_key, cell.split(","))) - {""} in lists
    )
    raise TagbagError(
        f"{table.path}, line {table.lines[at]}: is {cells[at]!r} one tag or several? "
        "Set columns.separator to ',' to split at commas, or to ';' to keep them in tags."
    )
