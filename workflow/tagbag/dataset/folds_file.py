"""A user's file of fixed folds or splits."""

import re

from tagbag.dataset.names import CLIP_COLUMNS, ClipIndex
from tagbag.dataset.spelling import tag_key
from tagbag.dataset.tables import NUMBER, Table, read_table
from tagbag.errors import TagbagError

FOLD_COLUMNS = ("fold", "folds", "fold id", "split")
ROLE_COLUMNS = ("role", "set", "subset", "partition")
ROLES = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("validation", "valid", "val", "dev"), "validation"),
    **dict.fromkeys(("test", "testing"), "test"),
}
ONLY_SPLIT = "1"


def read_splits(path: str, index: ClipIndex, labelled: set[int]) -> dict[str, dict[str, str]]:
    """Return fold -> clip name -> role, for those of the ``labelled`` clips that the file names."""
    table = read_table(path, header=None, names=CLIP_COLUMNS + FOLD_COLUMNS + ROLE_COLUMNS)
    clip = table.only(table.named(CLIP_COLUMNS) or [0])
    cells = table.column(clip)
    resolved = index.resolve(cells, path)
    rows = [at for at, cell in enumerate(cells) if resolved.get(cell) in labelled]
    if not rows:
        raise TagbagError(
            f"{path} names none of the data set's clips, such as "
            f"{index.names[min(labelled)]!r}. Check its clip column."
        )
    table, names = table.select(rows), [index.names[resolved[cells[at]]] for at in rows]
    fold, role = _columns(table)
    folds = [ONLY_SPLIT] * len(rows) if fold is None else _labels(table, fold)
    if role is None:
        homes = _assign(table, names, [ONLY_SPLIT] * len(rows), folds).get(ONLY_SPLIT, {})
        splits = {
            held_out: {
                name: "test" if home == held_out else "train" for name, home in homes.items()
            }
            for held_out in set(homes.values())
        }
    else:
        splits = _assign(table, names, folds, _roles(table, role))
    if not splits:
        raise TagbagError(f"{path} gives no clip a fold or a role. Fill in that column.")
    ordered = {label: dict(sorted(splits[label].items())) for label in sorted(splits, key=_natural)}
    for label, roles in ordered.items():
        if missing := {"train", "test"} - set(roles.values()):
            raise TagbagError(
                f"{path}: fold {label!r} has no {min(missing)} clips in the data set. "
                "Give two or more folds, or both train and test clips in each split."
            )
    return ordered


def _columns(table: Table) -> tuple[int | None, int | None]:
    """Return the fold column and the role column. One called "split" can be either."""
    if any(table.header):
        folds, roles = table.named(FOLD_COLUMNS), table.named(ROLE_COLUMNS)
    else:
        folds, roles = list(range(1, min(len(table.header), 3))), []
    by_content = [c for c in roles + folds if any(v.casefold() in ROLES for v in table.column(c))]
    roles = table.named(["role"]) or by_content
    folds = [column for column in folds if column not in roles]
    if not folds and not roles:
        raise TagbagError(
            f"{table.path} has no column called 'fold' or 'role'. "
            "Give it the header clip,fold or clip,role or clip,split,role."
        )
    return table.only(folds) if folds else None, table.only(roles) if roles else None


def _labels(table: Table, column: int) -> list[str]:
    """Spell each fold one way: a data frame with a gap saves 1 as 1.0."""
    labels = [tag_key(cell) for cell in table.column(column)]
    words = [at for at, label in enumerate(labels) if label and not NUMBER.fullmatch(label)]
    if not words:
        return [label and f"{float(label.replace(',', '.')):.12g}" for label in labels]
    if len(words) < sum(map(bool, labels)):
        raise TagbagError(
            f"{table.path}, line {table.lines[words[0]]}: fold {labels[words[0]]!r} is not a "
            "number like the others. Correct it, or empty the cell to leave the clip out."
        )
    return labels


def _natural(label: str) -> list[str]:
    return [part.zfill(12) if part.isdigit() else part for part in re.split(r"(\d+)", label)]


def _roles(table: Table, column: int) -> list[str]:
    cells = table.column(column)
    for line, cell in zip(table.lines, cells, strict=True):
        if cell and cell.casefold() not in ROLES:
            raise TagbagError(
                f"{table.path}, line {line}: {cell!r} is not a role. Use train, validation or test."
            )
    return [ROLES.get(cell.casefold(), "") for cell in cells]


def _assign(
    table: Table, names: list[str], splits: list[str], places: list[str]
) -> dict[str, dict[str, str]]:
    assigned: dict[str, dict[str, str]] = {}
    for line, name, split, place in zip(table.lines, names, splits, places, strict=True):
        if not place:
            continue
        if not split:
            raise TagbagError(f"{table.path}, line {line}: the split is empty. Fill it in.")
        if (earlier := assigned.setdefault(split, {}).setdefault(name, place)) != place:
            raise TagbagError(
                f"{table.path}, line {line}: {name!r} is in both {earlier!r} and {place!r}. "
                "Keep one of its rows."
            )
    return assigned
