"""The fields of an audio file that hold tags, and which of their tags ``--write`` put there.

Each write is recorded in the file itself, in the field ``TAGBAG_WROTE``, so the record follows the
file when it is moved or copied. A tag that the file already had is never recorded.
"""

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from mediafile import (
    ASFStorageStyle,
    ListMediaField,
    ListStorageStyle,
    MediaFile,
    MP3ListDescStorageStyle,
    MP3ListStorageStyle,
    MP4ListStorageStyle,
)
from pydantic import BaseModel, TypeAdapter, ValidationError

from tagbag.errors import UnusableClip

RECORD = "TAGBAG_WROTE"
ALIASES = {"genres": "genre", "moods": "mood", "comment": "comments"}
SEPARATORS = ";,/"  # what people and tag editors join a field's values with


class Write(BaseModel, frozen=True):
    """The tags that one command added to one field."""

    time: str  # ISO 8601 in UTC, the same for all the files of a command
    field: str
    tags: tuple[str, ...]


class _DescribedFrame(MP3ListDescStorageStyle):
    """Edits an ID3 frame in place, which keeps its language and the frames in other languages."""

    def store(self, mutagen_file: Any, values: list[str]) -> None:
        for frame in mutagen_file.tags.getall(self.key):
            if frame.desc.lower() == self.description.lower():
                frame.text, frame.encoding = values, 3  # UTF-8
                return
        super().store(mutagen_file, values)


def _own_name(name: str) -> tuple[Any, ...]:
    return (
        _DescribedFrame(name),
        MP4ListStorageStyle(f"----:com.apple.iTunes:{name}"),
        ListStorageStyle(name),
    )


# Where each format keeps a field: the first place that has values counts, and the last is the
# standard one. mediafile has no mood, and gives only the first value of a comment or a grouping.
FIELDS = {
    "genre": MediaFile.__dict__["genres"],
    "mood": ListMediaField(
        *_own_name("MOOD"), MP3ListStorageStyle("TMOO"), ASFStorageStyle("WM/Mood")
    ),
    "grouping": ListMediaField(
        MP3ListStorageStyle("TIT1"),
        MP4ListStorageStyle("\xa9grp"),
        ListStorageStyle("GROUPING"),
        ASFStorageStyle("WM/ContentGroupDescription"),
    ),
    "comments": ListMediaField(
        _DescribedFrame(key="COMM", id3_lang="eng"),
        MP4ListStorageStyle("\xa9cmt"),
        ListStorageStyle("DESCRIPTION"),
        ListStorageStyle("COMMENT"),
        ASFStorageStyle("WM/Comments"),
    ),
    RECORD: ListMediaField(*_own_name(RECORD)),
}
_WRITES = TypeAdapter(list[Write])


def field_name(name: str) -> str:
    """Return the usual spelling of a field's name."""
    name = name.strip().lower()
    return ALIASES.get(name, name)


def read_field(media: MediaFile, field: str) -> list[str]:
    """Return all the values of one of `FIELDS`, whoever wrote them."""
    return list(FIELDS[field].__get__(media) or [])


def read_writes(media: MediaFile) -> list[Write]:
    """Return the file's record, oldest first."""
    with suppress(ValidationError):
        return _WRITES.validate_json("".join(read_field(media, RECORD)) or "[]")
    raise UnusableClip(
        f"its field {RECORD} is damaged, so tagbag's tags cannot be told from yours. "
        "Check the tags and delete that field"
    )


def record_of(writes: list[Write]) -> list[str]:
    """Return the values of the field `RECORD` that `read_writes` reads as ``writes``."""
    return [_WRITES.dump_json(writes).decode()] if writes else []


def without(values: Iterable[str], tags: Iterable[str]) -> list[str]:
    """Take each tag out of a field's values once, also where it is joined to others."""
    values = list(values)
    for tag in reversed(list(tags)):
        name, joint = re.escape(tag), f"[{SEPARATORS}]"
        alone = rf"\A\s*{name}\s*\Z"
        later = rf"\A(.*){joint}\s*{name}(?=\s*(?:{joint}|\Z))"
        first = rf"\A\s*{name}\s*{joint}\s*"
        for pattern, kept in ((alone, ""), (later, r"\1"), (first, "")):
            regex = re.compile(pattern, re.IGNORECASE | re.DOTALL)
            if found := [at for at, value in enumerate(values) if regex.match(value)]:
                rest = regex.sub(kept, values[found[-1]], count=1)
                values[found[-1] : found[-1] + 1] = [rest] if rest else []
                break
    return values


def users_values(media: MediaFile, field: str, values: Iterable[str] | None = None) -> list[str]:
    """Return a field's values without the tags that ``--write`` added.

    ``values`` are the field's, unsplit, if the caller has read them; any field may then be named.
    """
    field = field_name(field)
    written = [tag for write in read_writes(media) if write.field == field for tag in write.tags]
    return without(read_field(media, field) if values is None else values, written)
