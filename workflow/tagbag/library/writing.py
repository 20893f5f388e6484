"""Adding a model's tags to a field of the user's files, and taking them out again."""

from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from pathlib import Path

from mediafile import MediaFile

from tagbag.dataset.written_tags import (
    RECORD,
    Write,
    field_name,
    read_field,
    read_writes,
    record_of,
    without,
)
from tagbag.errors import TagbagError, suggestion
from tagbag.library.editing import OtherFormat, Values, check_editable, edit, open_media
from tagbag.library.locks import locked
from tagbag.stamps import stamp

# What a field's tags are joined with. None: a value for each. Players show only the first value of
# a grouping or a comment.
JOINTS = {"genre": None, "mood": None, "grouping": "; ", "comments": "; "}

Plan = Callable[[MediaFile], tuple[list[Write], Values]]


def writable_field(name: str) -> str:
    """Return the usual spelling of a field that tags may be added to."""
    if (field := field_name(name)) not in JOINTS:
        raise TagbagError(f"Tags cannot be written to {name!r}. {suggestion(name, JOINTS)}")
    return field


def now() -> str:
    """Return the time that names one command's writes."""
    return datetime.now(UTC).isoformat(timespec="milliseconds")


def add_tags(path: str, write: Write, *, apply: bool) -> list[Write]:
    """Add those of the tags that the field lacks, in any letter case, and record them.

    Returns what was added, or without ``apply`` would be. `UnusableClip` leaves the file as it was.
    """

    def plan(media: MediaFile) -> tuple[list[Write], Values]:
        old = read_field(media, write.field)
        new = tuple(tag for tag in write.tags if without(old, [tag]) == old)
        if not new:
            return [], {}
        added = Write(time=write.time, field=write.field, tags=new)
        record = record_of([*read_writes(media), added])
        return [added], {write.field: _extended(old, new, JOINTS[write.field]), RECORD: record}

    return _carry_out(path, plan, apply)


def recorded_writes(path: str) -> list[Write]:
    """Return what has been added to a file, oldest first."""
    try:
        return read_writes(open_media(path))
    except OtherFormat:
        return []


def remove_tags(path: str, time: str | None, *, apply: bool) -> list[Write]:
    """Undo the file's writes of one ``time``, or all of them, and return them."""

    def plan(media: MediaFile) -> tuple[list[Write], Values]:
        writes = read_writes(media)
        undone = [write for write in writes if time in (None, write.time) and write.field in JOINTS]
        values = {RECORD: record_of([write for write in writes if write not in undone])}
        for write in reversed(undone):
            old = values.get(write.field, read_field(media, write.field))
            values[write.field] = without(old, write.tags)
        return undone, values

    return _carry_out(path, plan, apply)


def _extended(values: list[str], tags: Iterable[str], joint: str | None) -> list[str]:
    values = [value for value in values if value]
    return [joint.join([*values[:1], *tags]), *values[1:]] if joint else [*values, *tags]


def _carry_out(path: str, plan: Plan, apply: bool) -> list[Write]:
    with locked(Path(path).resolve().parent):
        seen, media = stamp(path), open_media(path)
        writes, values = plan(media)
        if writes:
            check_editable(media)
            if apply:
                edit(media, values, seen)
    return writes
