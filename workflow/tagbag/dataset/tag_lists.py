"""Splitting the cells of a tag column, where a comma may part two tags or belong to one."""

import ast
import re
import warnings
from collections.abc import Callable
from contextlib import suppress

from tagbag.dataset.cells import plain
from tagbag.dataset.spelling import tag_key, tidy
from tagbag.errors import TagbagError
from tagbag.settings.dataset import Columns

MARKS = ";|\n\t"
QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
# How Python, NumPy, JSON and R print a list of strings.
LIST_START = re.compile(r"""(?:array\(\[|c\(|[\[({])\s*(?:np\.str_\()?['"]|\[\s*\]$""")
LIST_SYNTAX = re.compile(r"(?:array|c|np\.str_|dtype=object|[\[\](){},\s])*")
NO_LIST = {"nan", "na", "<na>", "none", "null", "set()", "()", "{}", "character(0)"}


class _Unclear(Exception):
    """Its arguments are a cell and the question that it raises."""


def split_cells(
    cells: list[tuple[int, str]],
    place: Callable[[int], str],
    columns: Columns,
    vocabulary: list[str] | None,
    *,
    plural: bool,
) -> list[list[str]]:
    """Return the tags of each (clip, cell), or stop where there are two ways to split one.

    ``place`` words a position in ``cells`` for a message. ``plural`` is whether the column's name
    says that a cell holds several tags.
    """
    texts = [cell for _, cell in cells]
    distinct = [cell for cell in dict.fromkeys(texts) if cell]
    separator = columns.separator
    try:
        if columns.given("separator") and not separator:
            parts = {cell: [cell] for cell in distinct}
        elif any(map(LIST_START.match, distinct)):
            parts = {cell: _listed(cell) for cell in distinct}
        elif all(cell[0] + cell[-1] in ("[]", "{}") for cell in distinct):
            parts = {cell: cell[1:-1].split(separator or ",") for cell in distinct}
        else:
            pairs = {(clip, cell.casefold()) for clip, cell in cells if cell}
            row_per_tag = len(pairs) > len({clip for clip, _ in pairs})
            separator = separator or _separator(distinct, vocabulary or [], row_per_tag, plural)
            parts = {cell: cell.split(separator) if separator else [cell] for cell in distinct}
    except _Unclear as unclear:
        cell, question = unclear.args
        raise TagbagError(f"{place(texts.index(cell))}: {question}") from None
    tags = {
        cell: [tag for part in own if (tag := tidy(plain(part)))] for cell, own in parts.items()
    }
    return [tags.get(cell, []) for cell in texts]


def _listed(cell: str) -> list[str]:
    """Read a cell of a column of lists, which is how a data frame's lists are saved."""
    if cell.casefold() in NO_LIST:
        return []
    if not re.search(rf"^[\[({{]|['\"{MARKS},]", cell):
        return [cell]
    syntax = re.sub(QUOTED, "", cell.replace("dtype='", "'dtype="))
    if cell[-1] in "])}" and LIST_SYNTAX.fullmatch(syntax):
        with suppress(ValueError, SyntaxError), warnings.catch_warnings(action="ignore"):
            items = re.findall(QUOTED, cell.partition("dtype=")[0])
            return [ast.literal_eval(item) for item in items]
    raise _Unclear(cell, f"{cell!r} is not a whole list like the others. Write it as ['a', 'b'].")


def _separator(
    cells: list[str], vocabulary: list[str], row_per_tag: bool, plural: bool
) -> str | None:
    first = {mark: cell for cell in reversed(cells) for mark in MARKS if mark in cell}
    mark, *others = sorted(first, key=lambda mark: cells.index(first[mark])) or [""]
    if others:
        raise _Unclear(
            first[others[0]],
            f"{first[others[0]]!r} has {others[0]!r}, where the column also has {mark!r}. "
            "Use one throughout, or say which separates tags in columns.separator (--separator).",
        )
    tags = {cell: [*map(tag_key, cell.split(mark) if mark else [cell])] for cell in cells}
    alone = {tag for own in tags.values() for tag in own}
    pinned = set(map(tag_key, vocabulary))
    # Commas belong to tags if the file has another way to give several, or the vocabulary says so.
    belong = bool(mark) or row_per_tag or any("," in tag for tag in pinned)
    for cell, own in tags.items():
        for tag in own:
            if "," not in tag or tag in pinned:
                continue
            parts = [part.strip() for part in tag.split(",")]
            if (
                any(part in alone or part in pinned for part in parts if part)
                if belong
                else not plural or any(part.startswith(("& ", "and ")) for part in parts)
            ):
                raise _Unclear(
                    cell,
                    f"do the commas in {cell!r} separate tags? Set columns.separator "
                    f"(--separator) to ',' if so, or to {mark or ';'!r} to keep them in tags.",
                )
    return mark or (None if belong else ",")
