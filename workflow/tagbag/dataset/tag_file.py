"""A tag file in any of its three shapes, joined to the clips that it names."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import chain, compress

from tagbag.dataset.names import CLIP_COLUMNS, ClipIndex, group_key, tag_key, tidy, usual_spellings
from tagbag.dataset.tables import Table, column_key, plain, read_table
from tagbag.dataset.tag_lists import split_cells
from tagbag.errors import TagbagError

TAG_COLUMNS = ("tags", "tag", "tag name", "tag list", "labels", "label", "keywords")
TOPIC_COLUMNS = ("genres", "genre", "moods", "mood", "instruments", "instrument", "class")
GROUP_COLUMNS = ("artist", "artists", "artist id", "artist name", "performer", "group")
VERDICT_COLUMNS = ("value", "present", "relevant", "label")
FLAGS = {
    **dict.fromkeys(("1", "+1", "true", "t", "yes", "y", "x", "✓"), True),
    **dict.fromkeys(("0", "false", "f", "no", "n", "-", ""), False),
}


@dataclass(frozen=True)
class Labels:
    """Tags and groups by position in the index. Every clip with a row is a key of ``tags``."""

    tags: dict[int, tuple[str, ...]]
    groups: dict[int, str]
    unmatched: list[str]


def read_tags(path: str, columns: dict, index: ClipIndex, vocabulary: list[str] | None) -> Labels:
    """Read a tag file, given the data set's ``columns`` setting."""
    wanted = columns.get("tags")
    wanted = wanted if isinstance(wanted, list) else [] if wanted is None else [wanted]
    table = _open(path, columns, wanted)
    clip = _clip_column(table, columns, index)
    cells = table.column(clip)
    resolved = index.resolve(cells, path)
    if not resolved:
        example = next(filter(None, cells), None)
        raise TagbagError(
            f"{path} names none of the clips: it has {example!r} where they are called "
            f"{index.paths[0]!r} and the like. Check the folder and columns.clip."
            if example
            else f"{path} names no clips. Give it a row for each clip."
        )
    _refuse_nameless(table, cells)
    table = table.select([at for at, cell in enumerate(cells) if cell in resolved])
    owners = [resolved[cell] for cell in cells if cell in resolved]

    group = _group_column(table, columns, clip)
    found: dict[int, set[str]] = {owner: set() for owner in owners}
    if wanted:
        chosen = [table.index(column, "columns.tags") for column in wanted]
        listed, flagged = _sort_columns(table, chosen)
    else:
        listed, flagged = _find_columns(table, {clip, group})
    counted = [True] * len(owners) if wanted or flagged else _verdicts(table, listed)
    for column in listed:
        rows = zip(owners, split_cells(table, column, owners, columns, vocabulary), strict=True)
        for owner, tags in compress(rows, counted):
            found[owner].update(tags)
    for column, flags in flagged.items():
        tag = tidy(table.header[column])
        for owner in compress(owners, flags):
            found[owner].add(tag)
    return Labels(
        _respell(found, vocabulary, path),
        {} if group is None else _groups(table, group, owners, index),
        sorted(set(cells) - resolved.keys() - {""}),
    )


def _open(path: str, columns: dict, wanted: list) -> Table:
    given = [c for c in (columns.get("clip"), columns.get("group"), *wanted) if c is not None]
    names = [column for column in given if isinstance(column, str)]
    if given and wanted and not names:
        return read_table(path, header=False)
    if isinstance(columns.get("clip"), str):
        return read_table(path, names=[columns["clip"]])
    return read_table(path, names=[*CLIP_COLUMNS, *TAG_COLUMNS, *names])


def _clip_column(table: Table, columns: dict, index: ClipIndex) -> int:
    if columns.get("clip") is not None:
        return table.index(columns["clip"], "columns.clip")
    named = table.named(CLIP_COLUMNS) or ([0] if not table.header[0] else [])
    if not named:
        raise TagbagError(
            f"{table.path} has no column called 'clip': its first row is "
            f"{', '.join(table.header[:6])}. Set columns.clip and columns.tags to column names, "
            "or to positions from 0 if there is no header."
        )

    def matches(column: int) -> int:
        sample = table.rows[:: len(table.rows) // 500 + 1]
        return sum(map(index.knows, {plain(row[column]) for row in sample}))

    if len(named) > 1 and not table.named(["clip"]):
        named.sort(key=matches, reverse=True)
    return table.only(named)


def _refuse_nameless(table: Table, cells: list[str]) -> None:
    """Stop at an empty clip cell amid the rows, as merged cells leave; below them it is a note."""
    last = max(at for at, cell in enumerate(cells) if cell)
    if "" in cells[:last]:
        raise TagbagError(
            f"{table.path}, line {table.lines[cells.index('')]}: the clip cell is empty. "
            "Name the clip on every row."
        )


def _group_column(table: Table, columns: dict, clip: int) -> int | None:
    if "group" in columns:
        return None if columns["group"] is None else table.index(columns["group"], "columns.group")
    named = [column for column in table.named(GROUP_COLUMNS) if column != clip]
    # Among 0/1 columns, one called "group" is a tag.
    listing = table.named(TAG_COLUMNS + TOPIC_COLUMNS)
    wanted = columns.get("tags")
    if not isinstance(wanted, str | int) and all(
        _flags(table, column) is not None for column in listing
    ):
        named = [
            column
            for column in named
            if column_key(table.header[column]) == "artist" or _flags(table, column) is None
        ]
    return table.only(named) if named else None


def _flag(cell: str) -> bool | None:
    word = cell.strip().casefold()
    if word in FLAGS:
        return FLAGS[word]
    try:
        return {0.0: False, 1.0: True}.get(float(word.replace(",", ".")))
    except ValueError:
        return None


def _flags(table: Table, column: int) -> list[bool] | None:
    """Return a 0/1 column as booleans, or None if it is another kind of column."""
    cells = table.columns[column]
    meaning = {cell: _flag(cell) for cell in set(cells)}
    if None in meaning.values():
        return None
    return list(map({cell for cell in meaning if meaning[cell]}.__contains__, cells))


def _flag_columns(table: Table, columns: list[int]) -> dict[int, list[bool]]:
    """Return the 0/1 columns. One that is nearly so has a mistake, and must not just vanish."""
    flagged = {}
    for column in columns:
        if (flags := _flags(table, column)) is not None:
            flagged[column] = flags
            continue
        cells = table.column(column)
        others = {cell for cell in set(cells) if _flag(cell) is None}
        odd = [at for at, cell in enumerate(cells) if cell in others]
        if odd and 2 * len(odd) <= sum(map(bool, cells)):
            raise TagbagError(
                f"{table.path}, line {table.lines[odd[0]]}: {cells[odd[0]]!r} under "
                f"{table.header[column]!r} is neither 0 nor 1. Correct it, or list the "
                "columns that are tags in columns.tags."
            )
    return flagged


def _sort_columns(table: Table, chosen: list[int]) -> tuple[list[int], dict[int, list[bool]]]:
    """Part the user's tag columns into those that name tags and those that are one."""
    naming = table.named(TAG_COLUMNS + TOPIC_COLUMNS) if len(chosen) == 1 else []
    flagged = _flag_columns(table, [c for c in chosen if table.header[c] and c not in naming])
    return [column for column in chosen if column not in flagged], flagged


def _find_columns(table: Table, taken: set) -> tuple[list[int], dict[int, list[bool]]]:
    free = [column for column, name in enumerate(table.header) if name and column not in taken]
    named = [column for column in table.named(TAG_COLUMNS) if column in free]
    if named and (len(free) == 1 or _flags(table, named[0]) is None):
        name = column_key(table.header[named[0]])
        return [column for column in named if column_key(table.header[column]) == name], {}
    numbered = [c for c in free if column_key(table.header[c]).rstrip("0123456789") == "tag"]
    topics = [c for c in numbered or table.named(TOPIC_COLUMNS) if _flags(table, c) is None]
    flagged = _flag_columns(table, [column for column in free if column not in topics])
    if topics and (numbered or sum(map(any, flagged.values())) < 2):
        return topics, {}
    if not flagged:
        raise TagbagError(
            f"{table.path} has no column called 'tag' or 'tags', and no 0/1 columns. "
            f"Set columns.tags to one or more of: {', '.join(filter(None, table.header[:20]))}."
        )
    return [], flagged


def _verdicts(table: Table, listed: list[int]) -> list[bool]:
    """Tell which rows count: a file of (clip, tag, value) also lists the pairs that do not hold."""
    for column in table.named(VERDICT_COLUMNS):
        if column not in listed and (flags := _flags(table, column)) and any(flags):
            return flags
    return [True] * len(table.rows)


def _respell(
    found: dict[int, set[str]], vocabulary: list[str] | None, path: str
) -> dict[int, tuple[str, ...]]:
    counts = Counter(chain.from_iterable(found.values()))
    if vocabulary is None:
        usual = usual_spellings(counts, tag_key)
    else:
        pinned = {tag_key(tag): tag for tag in vocabulary}
        usual = {tag: pinned[tag_key(tag)] for tag in counts if tag_key(tag) in pinned}
    if not usual:
        raise TagbagError(
            f"{path} gives no clip a tag. Check columns.tags."
            if not counts
            else f"{path} has no tag of the vocabulary; it has {min(counts)!r} and the like. "
            "Check vocabulary and columns.tags."
        )
    return {
        owner: tuple(sorted({usual[tag] for tag in tags if tag in usual}))
        for owner, tags in found.items()
    }


def _groups(table: Table, column: int, owners: list[int], index: ClipIndex) -> dict[int, str]:
    cells = table.column(column)
    pairs = {(o, tidy(cell)) for o, cell in set(zip(owners, cells, strict=True)) if cell}
    usual = usual_spellings(Counter(group for _, group in pairs), group_key)
    groups = defaultdict(set)
    for owner, group in pairs:
        groups[owner].add(usual[group])
    for owner in sorted(groups):
        if len(groups[owner]) > 1:
            first, second, *_ = sorted(groups[owner])
            raise TagbagError(
                f"{table.path} puts {index.names[owner]!r} in two groups, {first!r} and "
                f"{second!r}. Keep one, or set columns.group to another column or null."
            )
    return {owner: names.pop() for owner, names in groups.items()}
