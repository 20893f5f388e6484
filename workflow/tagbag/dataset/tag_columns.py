"""What each column of a tag file is: what the user named it for, or the only reading that fits."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache

from tagbag.dataset.names import CLIP_COLUMNS, ClipIndex
from tagbag.dataset.spelling import lead_artist_key
from tagbag.dataset.tables import NUMBER, Table, column_key, plain
from tagbag.errors import TagbagError
from tagbag.settings.dataset import Columns

TAG_COLUMNS = ("tags", "tag", "tag name", "tag list", "labels", "label", "keywords")
TOPIC_COLUMNS = ("genres", "genre", "moods", "mood", "instruments", "instrument", "class")
VALUE_COLUMNS = ("value", "present", "relevant", "label")
GROUP_COLUMN = re.compile(
    r"(album|track|main|primary|lead|contributing)?(artist|performer)s?(name|id|mbid)?(s|\(s\))?"
    r"|group|band|singer"
)
# Never tags, even where they hold only 0 and 1.
BOOKKEEPING = ("fold", "split", "index", "unnamed: 0", "guesses")
# Not tags, unless they hold only 0 and 1.
DESCRIPTIVE = (
    *(*CLIP_COLUMNS, "title", "album", "album id", "year", "date", "url", "set", "subset", "role"),
    *("duration", "length", "seconds", "start", "end", "offset"),
    *("note", "notes", "comment", "comments", "remarks", "description"),
)
MARKS = {
    **dict.fromkeys(("true", "t", "yes", "y", "x", "✓", "✔"), True),
    **dict.fromkeys(("false", "f", "no", "n", "-"), False),
    **dict.fromkeys(("", "na", "n/a", "#n/a", "<na>", "nan", "null"), None),
}


@dataclass(frozen=True)
class TagColumns:
    lists: list[list[int]]  # columns whose cells name tags, by family
    flags: list[int]  # 0/1 columns, each of which is a tag
    value: int | None = None  # says whether the row's tag holds


@lru_cache(maxsize=256)
def flag(cell: str) -> bool | str | None:
    """Return yes, no or None for an empty cell; or else the cell, which is none of these."""
    word = cell.strip().casefold().replace("\N{MINUS SIGN}", "-")
    if NUMBER.fullmatch(word):
        return {1.0: True, 0.0: False, -1.0: False}.get(float(word.replace(",", ".")), cell)
    return MARKS.get(word, cell)


def _meanings(table: Table, column: int) -> set[bool | str | None]:
    return set(map(flag, set(table.columns[column]))) - {None}


def _is_flags(table: Table, column: int) -> bool:
    listing = column_key(table.header[column]) in ("tag", "tags")  # even if they are x and y
    return not listing and _meanings(table, column) <= {True, False}


def _names(table: Table, columns: list[int]) -> str:
    more = f" and {len(columns) - 8} more" if len(columns) > 8 else ""
    return ", ".join(repr(table.title(column)) for column in columns[:8]) + more


def clip_column(table: Table, columns: Columns, index: ClipIndex, ignored: set[int]) -> int:
    if columns.clip is not None:
        return table.index(columns.clip, "columns.clip")
    named = table.named(["clip"]) or table.named(CLIP_COLUMNS) or [0] * (not table.header[0])
    if not (named := [column for column in named if column not in ignored]):
        raise TagbagError(
            f"{table.path} has no column called 'clip': its first row is "
            f"{', '.join(table.header[:6])}. Set columns.clip (--clip-column) and columns.tags "
            "(--tag-column) to column names, or to positions from 0 if there is no header."
        )
    if len(named) == 1:
        return named[0]
    sample = table.rows[:: len(table.rows) // 500 + 1]
    meant = {at: [set(index.meant(plain(row[at]))) for row in sample] for at in named}
    named.sort(key=lambda at: -sum(len(clips) == 1 for clips in meant[at]))
    for other in named[1:]:
        pairs = zip(meant[named[0]], meant[other], strict=True)
        if any(one and two and one.isdisjoint(two) for one, two in pairs):
            raise TagbagError(
                f"{table.path}: {_names(table, [named[0], other])} both name clips, but not the "
                "same ones. Choose in columns.clip (--clip-column)."
            )
    return table.only(named)


def group_column(table: Table, columns: Columns, taken: set[int]) -> int | None:
    if columns.given("group"):
        return None if columns.group is None else table.index(columns.group, "columns.group")
    # Among 0/1 columns, one called "group" or "singer" is a tag.
    listing = not all(_is_flags(table, at) for at in table.named(TAG_COLUMNS + TOPIC_COLUMNS))
    named = [
        at
        for at, key in enumerate(map(column_key, table.header))
        if at not in taken and GROUP_COLUMN.fullmatch(key) and any(table.column(at))
        if "artist" in key or (listing and key == "group") or not _is_flags(table, at)
    ]
    named.sort(key=lambda at: -sum(map(bool, table.column(at))))
    for other in named[1:]:
        cells = set(zip(table.column(named[0]), table.column(other), strict=True))
        pairs = {(lead_artist_key(one), lead_artist_key(two)) for one, two in cells if two}
        if any(len(set(side)) < len(pairs) for side in zip(*pairs, strict=True)):
            raise TagbagError(
                f"{table.path}: {_names(table, sorted(named))} could each be the artist, and they "
                "group the clips differently. Choose in columns.group (--group-column)."
            )
    return named[0] if named else None


def tag_columns(table: Table, chosen: list[int], taken: set[int], owners: list[int]) -> TagColumns:
    """Sort the ``chosen`` columns by kind, or without any find them among those not ``taken``."""
    free = [at for at, name in enumerate(table.header) if name and at not in taken]
    free = [at for at in free if at not in table.named(BOOKKEEPING)]
    naming = [at for at in chosen or free if _is_naming(table, at)]
    lists = [at for at in chosen or naming if not _is_flags(table, at)]
    others = [at for at in free if at not in chosen]
    value = _value_column(table, lists, others, owners, named=bool(chosen))
    if chosen:
        flags = [at for at in chosen if table.header[at] and _is_flags(table, at)]
        for column in sorted({*chosen} - {*flags} - {*naming}):
            if table.header[column] and _is_miscoded(table, column, beside_flags=bool(flags)):
                raise _not_a_flag(table, column)
    else:
        flags = [at for at in free if at != value and _is_flags(table, at)]
        flags = [at for at in flags if _meanings(table, at)]
        chosen = _only_reading(table, lists, flags, free) or naming
        if not chosen:
            raise TagbagError(
                f"{table.path} has no column called 'tag' or 'tags', and no 0/1 columns. "
                f"Set columns.tags (--tag-column) to one or more of: {_names(table, free)}."
            )
    if len(chosen) == 1 and chosen == table.named(TAG_COLUMNS):
        flags = []  # the classes are called 0 and 1
    for column in (*flags, *([] if value is None else [value])):
        _check_one_no(table, column)
    families = defaultdict(list)
    for column in chosen:
        if column not in flags:
            families[_stem(table, column) or column].append(column)
    return TagColumns(list(families.values()), [at for at in chosen if at in flags], value)


def _stem(table: Table, column: int) -> str:
    """Return what ``tag1``, ``Tag 2`` and a data frame's ``tag.1`` have in common."""
    return column_key(table.header[column]).rstrip("0123456789.#")


def is_plural(table: Table, column: int) -> bool:
    return column_key(table.header[column]).endswith(("s", "list"))


def _is_naming(table: Table, column: int) -> bool:
    return _stem(table, column) in map(column_key, TAG_COLUMNS + TOPIC_COLUMNS)


def _only_reading(table: Table, lists: list[int], flags: list[int], free: list[int]) -> list[int]:
    readings = defaultdict(list)
    for column in lists:
        topic = _stem(table, column) in TOPIC_COLUMNS
        readings["topics" if topic else _stem(table, column)].append(column)
    if any(len(set(map(flag, table.columns[at]))) > 1 for at in flags) or (flags and not lists):
        readings["flags"] = flags
    # Neither 0/1 columns nor one called "label" say that they are the tags.
    if list(readings) in (["flags"], ["label"]):
        rest = [
            at for at in free if not _is_flags(table, at) and at not in table.named(DESCRIPTIVE)
        ]
        rest = [at for at in rest if not GROUP_COLUMN.fullmatch(column_key(table.header[at]))]
        numeric = [at for at in rest if _is_miscoded(table, at, beside_flags=True)]
        if numeric and "flags" in readings:
            raise _not_a_flag(table, numeric[0])
        rest = [at for at in rest if at not in (*numeric, *lists)]
        readings |= {"others": rest} if rest else {}
    if len(readings) > 1:
        candidates = ", or in ".join(_names(table, found) for found in readings.values())
        raise TagbagError(
            f"{table.path}: the tags could be in {candidates}. Name those to use in columns.tags "
            "(--tag-column), or the others in columns.ignore (--ignore-column)."
        )
    return next(iter(readings.values()), [])


def _is_miscoded(table: Table, column: int, *, beside_flags: bool) -> bool:
    """Tell a 0/1 column with a mistake, or with counts or scores, from a column of words."""
    cells = [cell for cell in table.column(column) if flag(cell) is not None]
    odd = [cell for cell in cells if isinstance(flag(cell), str)]
    return 2 * len(odd) <= len(cells) or (beside_flags and all(map(NUMBER.fullmatch, odd)))


def _not_a_flag(table: Table, column: int) -> TagbagError:
    cells = table.column(column)
    at = next(at for at, cell in enumerate(cells) if isinstance(flag(cell), str))
    return TagbagError(
        f"{table.path}, line {table.lines[at]}: {cells[at]!r} under {table.header[column]!r} is "
        "neither 0 nor 1. Correct it, or put that column in columns.ignore (--ignore-column)."
    )


def _check_one_no(table: Table, column: int) -> None:
    noes = [cell.strip() for cell in set(table.columns[column]) if flag(cell) is False]
    if len({no[0] in "-\N{MINUS SIGN}" for no in noes if no[-1].isdigit()}) > 1:
        raise TagbagError(
            f"{table.path}: {table.header[column]!r} has both 0 and -1. Write one of them for "
            "no, and leave the cell empty where it is unknown."
        )


def _value_column(
    table: Table, lists: list[int], free: list[int], owners: list[int], *, named: bool
) -> int | None:
    """Find the column of a (clip, tag, value) file, which also lists pairs that do not hold."""
    if not (lists := [at for at in lists if at not in table.named(["label"])] or lists):
        return None
    found = []
    for column in free if len(lists) == 1 else []:
        key, meanings = column_key(table.header[column]), _meanings(table, column)
        words = [str(one).strip() for one in meanings if isinstance(one, str)]
        if column in lists or not meanings or column in table.named(DESCRIPTIVE):
            continue
        per_row = len(set(zip(owners, table.columns[column], strict=True))) > len(set(owners))
        numeric = all(map(NUMBER.fullmatch, words))
        if key == "label":  # as likely a record label, or the class itself
            fits = per_row and _is_miscoded(table, column, beside_flags=True)
        else:
            fits = key in VALUE_COLUMNS and (per_row or not is_plural(table, lists[0]))
        if fits:
            if words:
                raise _not_a_flag(table, column)
            found.append(column)
        elif per_row and numeric and not named:
            lowest = min((float(word.replace(",", ".")) for word in words), default=1)
            if False in meanings or lowest < 1:
                raise TagbagError(
                    f"{table.path}: does {table.header[column]!r} say whether a row's tag holds? "
                    "If so, make it 0 or 1 and call it 'value'. If not, put it in columns.ignore "
                    "(--ignore-column)."
                )
    if len(found) > 1:
        raise TagbagError(
            f"{table.path}: {_names(table, found)} could each say whether a row's tag holds. "
            "Put all but one in columns.ignore (--ignore-column)."
        )
    return found[0] if found else None
