"""Tag files in any of their shapes, joined to the clips that they name."""

from collections import defaultdict
from itertools import compress

from tagbag.dataset.collection import SourceReading
from tagbag.dataset.names import CLIP_COLUMNS, ClipIndex
from tagbag.dataset.sources import Family, Source
from tagbag.dataset.spelling import lead_artist_key, tag_key, tidy
from tagbag.dataset.tables import Table, read_table
from tagbag.dataset.tag_columns import (
    TAG_COLUMNS,
    TagColumns,
    clip_column,
    flag,
    group_column,
    is_plural,
    tag_columns,
)
from tagbag.dataset.tag_lists import split_cells
from tagbag.errors import TagbagError
from tagbag.settings.dataset import Columns, DataSetSettings

NO_FILE = "in the tag file, but no such clip was found"


def read_tag_files(
    paths: list[str], index: ClipIndex, settings: DataSetSettings, vocabulary: list[str] | None
) -> list[Source]:
    """Read each file with those of ``settings.columns`` that it has."""
    tables = [_open(path, settings) for path in paths]
    return [_read(one, _own(settings.columns, one, tables), index, vocabulary) for one in tables]


def clip_cells(path: str, settings: DataSetSettings) -> list[str]:
    """Return what a tag file calls its clips, in the order of its rows."""
    table = _open(path, settings)
    clip = clip_column(table, settings.columns, ClipIndex([], "."), set())
    return [cell for cell in dict.fromkeys(table.column(clip)) if cell]


def _open(path: str, settings: DataSetSettings) -> Table:
    columns = settings.columns
    names = [name for name in (columns.clip, columns.group, *columns.tags) if isinstance(name, str)]
    alone = isinstance(columns.clip, str) and len(settings.tags) == 1
    marks = [str(columns.clip)] if alone else [*CLIP_COLUMNS, *TAG_COLUMNS, *names]
    header = bool(names or not columns.tags)
    return read_table(path, header=header, names=marks, encoding=settings.encoding, ragged=True)


def _own(columns: Columns, table: Table, tables: list[Table]) -> Columns:
    """Leave out the names that are meant for another file. One that no file has is a mistake."""

    def applies(name: object) -> bool:
        if not isinstance(name, str) or table.named([name]):
            return True
        return not any(other.named([name]) for other in tables)

    own = columns.model_dump(exclude_unset=True)
    own |= {key: [*filter(applies, getattr(columns, key))] for key in ("tags", "ignore")}
    return Columns(**{key: name for key, name in own.items() if applies(name)})


def _read(table: Table, columns: Columns, index: ClipIndex, vocabulary: list[str] | None) -> Source:
    ignored = {table.index(name, "columns.ignore") for name in columns.ignore}
    chosen = [table.index(name, "columns.tags") for name in columns.tags]
    clip = clip_column(table, columns, index, ignored)
    cells = table.column(clip)
    resolved = index.resolve(cells, table.path)
    _check_clips(table, cells, resolved, index)
    whole, table = table, table.select([at for at, cell in enumerate(cells) if cell in resolved])
    owners = [resolved[cell] for cell in cells if cell in resolved]

    group = group_column(table, columns, {clip, *ignored, *chosen})
    taken = {clip, *ignored, *([] if group is None else [group])}
    try:
        found = _with_overflow(whole, tag_columns(table, chosen, taken, owners), clip)
    except TagbagError as error:
        raise whole.overlong or error from None
    families = []
    for family in found.lists:
        listed = [_split(table, column, owners, columns, vocabulary) for column in family]
        tags = [[tag for cell in row for tag in cell] for row in zip(*listed, strict=True)]
        if found.value is None:
            families.append(Family.of(zip(owners, tags, strict=True)))
        else:
            families += _judged(owners, tags, table.columns[found.value])
    families += _flagged(table, found.flags, owners, families)

    used = [*(column for family in found.lists for column in family), *found.flags]
    rest = set(range(len(table.header))) - {clip, group, found.value, *used}
    headed = any(table.header)
    reading = SourceReading(
        kind="file",
        name=table.path,
        clips=len(set(owners)),
        tags=tuple(table.title(at) for at in sorted(used) if table.header[at] or at in chosen),
        group=None if group is None else table.title(group),
        encoding=table.encoding,
        clip=table.title(clip),
        value=None if found.value is None else table.title(found.value),
        ignored=tuple(
            table.title(at)
            for at in sorted(rest)
            if table.header[at] or not headed or any(table.column(at))
        ),
    )
    groups = {} if group is None else _groups(table, group, owners, index)
    skipped = [(cell, NO_FILE) for cell in set(cells) - resolved.keys() - {""}]
    return Source(reading, set(owners), families, groups, skipped)


def _check_clips(
    table: Table, cells: list[str], resolved: dict[str, int], index: ClipIndex
) -> None:
    if not any(cells):
        raise TagbagError(f"{table.path} names no clips. Give it a row for each clip.")
    if not resolved:
        raise TagbagError(
            f"{table.path} names none of the clips: it has {next(filter(None, cells))!r} where "
            f"they are called {index.paths[0]!r} and the like. Check the folder and columns.clip "
            "(--clip-column)."
        )
    # Merged cells leave an empty clip cell amid the rows. Below them it is a note.
    last = max(at for at, cell in enumerate(cells) if cell)
    if "" in cells[:last]:
        raise TagbagError(
            f"{table.path}, line {table.lines[cells.index('')]}: the clip cell is empty. "
            "Name the clip on every row."
        )


def _with_overflow(table: Table, found: TagColumns, clip: int) -> TagColumns:
    """Add the cells after the last header to its tags, as MTG-Jamendo's files mean them."""
    last = max((at for at, name in enumerate(table.header) if name), default=len(table.header))
    continued = any(last in family for family in found.lists)
    # A comma without quotes in an artist or a title would also push cells past the header.
    if table.overlong and not (continued and (table.separator != "," or clip == last - 1)):
        raise table.overlong
    more = list(range(last + 1, len(table.header)))
    lists = [family + more if last in family else family for family in found.lists]
    return TagColumns(lists, found.flags, found.value)


def _split(
    table: Table, column: int, owners: list[int], columns: Columns, vocabulary: list[str] | None
) -> list[list[str]]:
    return split_cells(
        list(zip(owners, table.column(column), strict=True)),
        lambda at: f"{table.path}, line {table.lines[at]}",
        columns,
        vocabulary,
        plural=is_plural(table, column),
    )


def _judged(owners: list[int], tags: list[list[str]], values: tuple[str, ...]) -> list[Family]:
    """Read (clip, tag, value) rows. Where a file lists its noes, a pair it lacks is unknown."""
    rows = list(zip(owners, tags, map(flag, values), strict=True))
    held = Family.of((clip, own) for clip, own, value in rows if value)
    if False not in map(flag, values):
        return [Family(held.positives, frozenset(clip for clip, own, _ in rows if own))]
    known = Family.of((clip, map(tag_key, own)) for clip, own, value in rows if value is not None)
    return [
        Family({tag: clips}, frozenset(known.positives[tag_key(tag)]))
        for tag, clips in held.positives.items()
    ]


def _flagged(
    table: Table, flags: list[int], owners: list[int], others: list[Family]
) -> list[Family]:
    """Read 0/1 columns. In one without zeros an empty cell is a no, unless its row is empty."""
    everyone = frozenset(owners)
    families = []
    crossed: dict[str, set[int]] = {}
    for column in flags:
        meaning = {cell: flag(cell) for cell in set(table.columns[column])}
        values = list(map(meaning.__getitem__, table.columns[column]))
        positives = {tidy(table.header[column]): set(compress(owners, values))}
        if False not in meaning.values():
            crossed |= positives
        elif None in meaning.values():
            filled = compress(owners, (value is not None for value in values))
            families.append(Family(positives, frozenset(filled)))
        else:
            families.append(Family(positives, everyone))
    known = {family.known for family in (*families, *others)}
    return [*families, Family(crossed, frozenset().union(*known, *crossed.values()))]


def _groups(table: Table, column: int, owners: list[int], index: ClipIndex) -> dict[int, str]:
    spellings = defaultdict(set)
    for owner, cell in zip(owners, table.column(column), strict=True):
        if cell:
            spellings[owner].add(cell)
    for owner, names in sorted(spellings.items()):
        if len(names) > 1 and len(leads := {lead_artist_key(n): n for n in sorted(names)}) > 1:
            first, second, *_ = leads.values()
            raise TagbagError(
                f"{table.path} puts {index.names[owner]!r} in two groups, {first!r} and "
                f"{second!r}. Keep one, or set columns.group to another column or null."
            )
    return {owner: tidy(min(names)) for owner, names in spellings.items()}
