"""The options that say where a folder's labels are, for every command that reads them."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

AudioDir = Annotated[Path, Argument(help="A folder of music, searched at every depth.")]
TagFiles = Annotated[
    list[Path] | None,
    Argument(metavar="[TAG_FILE]...", help="Tables with the columns clip, tags and artist."),
]
Folders = Annotated[bool, Option("--folders", help="Take each top folder's name for a tag.")]
Metadata = Annotated[
    list[str] | None, Option(metavar="FIELDS", help="The files' own fields to read: genre,mood.")
]
Blank = Annotated[
    str,
    Option(metavar="unknown|negative", help="What it means that a clip has no tag in a column."),
]
Encoding = Annotated[
    str | None, Option(help="Of the tag files, if not UTF-8, UTF-16 or Windows-1252.")
]
ClipColumn = Annotated[str | None, Option(help="The column of file names.")]
TagColumn = Annotated[list[str] | None, Option(help="A column of tags; may repeat.")]
GroupColumn = Annotated[str | None, Option(help="The column of artists, or `none` to ignore them.")]
IgnoreColumn = Annotated[list[str] | None, Option(help="A column to pass over; may repeat.")]
Separator = Annotated[str | None, Option(help="What separates the tags in a cell.")]
MinClips = Annotated[int, Option(help="Leave out tags on fewer clips than this.")]


def _column(name: str) -> str | int:
    return int(name) if name.isdecimal() else name


def label_keys(
    *,
    tag_files: list[Path] | None,
    folders: bool,
    metadata: list[str] | None,
    blank: str,
    encoding: str | None,
    clip_column: str | None,
    tag_column: list[str] | None,
    group_column: str | None,
    ignore_column: list[str] | None,
    separator: str | None,
    **_: Any,
) -> dict[str, Any]:
    """Turn a command's ``locals()`` into those keys of a data set that describe its labels."""
    columns: dict[str, Any] = {
        "clip": _column(clip_column) if clip_column else None,
        "tags": [*map(_column, tag_column or [])],
        "ignore": [*map(_column, ignore_column or [])],
    }
    if separator:
        columns["separator"] = separator
    if group_column:
        none = group_column.lower() in ("none", "null")
        columns["group"] = None if none else _column(group_column)
    return {
        "tags": tag_files or [],
        "folders": folders,
        "metadata": [name for names in metadata or [] for name in names.split(",") if name.strip()],
        "blank": blank,
        "encoding": encoding,
        "columns": columns,
    }
