"""Labels from the audio files' own ID3, Vorbis and MP4 fields."""

import os
from collections.abc import Iterable
from typing import Any

from mediafile import MediaFile, UnreadableFileError

from tagbag.dataset.collection import SourceReading
from tagbag.dataset.names import ClipIndex
from tagbag.dataset.sources import Family, Source
from tagbag.dataset.spelling import tidy
from tagbag.dataset.tag_lists import split_cells
from tagbag.dataset.written_tags import FIELDS, RECORD, field_name, users_values
from tagbag.errors import TagbagError, UnusableClip, suggestion
from tagbag.settings.dataset import DataSetSettings

NO_METADATA = "its metadata cannot be read"


def read_metadata(
    root: str, index: ClipIndex, settings: DataSetSettings, vocabulary: list[str] | None
) -> Source:
    """Read ``settings.metadata``, a family a field, without the tags that tagbag wrote."""
    fields = list(dict.fromkeys(_known(name, "metadata") for name in settings.metadata))
    group = _group_field(settings)
    cells: dict[str, list[tuple[int, str]]] = {name: [] for name in fields}
    groups, skipped = {}, []
    for clip, path in enumerate(index.paths):
        try:
            media = MediaFile(os.path.join(root, path))
            own = {
                name: users_values(media, name, None if name in FIELDS else _values(media, name))
                for name in fields
            }
        except (UnreadableFileError, UnusableClip) as error:
            cause = str(error) if isinstance(error, UnusableClip) else NO_METADATA
            skipped.append((index.names[clip], cause))
            continue
        for name, values in own.items():
            cells[name] += [(clip, value.strip()) for value in values]
        if group and (artists := _values(media, group)):
            groups[clip] = artists[0]
    families = []
    for name, pairs in cells.items():
        owners = [clip for clip, _ in pairs]
        tags = split_cells(
            pairs,
            lambda at, name=name, owners=owners: f"{index.paths[owners[at]]}, field {name}",  # type: ignore[misc]
            settings.columns,
            vocabulary,
            plural=True,
        )
        families.append(Family.of(zip(owners, tags, strict=True)))
    clips = set(range(len(index.paths))) if fields else set()
    reading = SourceReading("metadata", "metadata", len(index.paths), tuple(fields), group)
    return Source(reading, clips, families, groups, skipped)


def _known(name: str, setting: str) -> str:
    known = sorted({*FIELDS, *MediaFile.fields()} - {RECORD, "art", "images"})
    if field_name(name) not in known:
        raise TagbagError(
            f"Audio files have no field {name!r} ({setting}). {suggestion(name, known)}"
        )
    return field_name(name)


def _group_field(settings: DataSetSettings) -> str | None:
    """``columns.group`` names a column if there is a tag file, and otherwise a field."""
    group = settings.columns.group
    if group is None:
        return None if settings.columns.given("group") else "artist"
    return "artist" if settings.tags else _known(str(group), "columns.group")


def _values(media: MediaFile, name: str) -> list[str]:
    value: Any = getattr(media, name, None)
    values: Iterable[Any] = value if isinstance(value, list) else [value]
    return [text for item in values if item is not None and (text := tidy(str(item)))]
