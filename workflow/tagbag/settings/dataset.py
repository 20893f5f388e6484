"""An entry of ``datasets``."""

import os
from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field, field_validator

from tagbag.settings.base import AnyCase, Settings, Several


class Columns(Settings):
    """Which columns of the tag files to read. A number is a position, from 0."""

    model_config = ConfigDict(title="A data set's `columns`")

    clip: str | int | None = Field(None, description="The column that names the clip.")
    tags: Several[str | int] = Field((), description="The column, or columns, of tags.")
    group: str | int | None = Field(
        None, description="The column whose clips stay in one fold; null for random folds."
    )
    separator: str | None = Field(
        None, description="What separates the tags within a cell; null never splits."
    )
    ignore: Several[str | int] = Field((), description="Columns to pass over.")


class DataSetSettings(Settings):
    """The user's own data set, or options for a built-in one."""

    model_config = ConfigDict(title="A data set")

    audio: str | None = Field(None, description="A folder of audio files.")
    precomputed: str | None = Field(
        None,
        description="In place of `audio`, a folder of arrays or a table with a row a clip.",
    )
    tags: Several[str] = Field(
        (), description="The tag file, or several. A dictionary corpus needs none."
    )
    folders: bool = Field(
        False, description="Take the name of each folder directly under `audio` for a tag."
    )
    metadata: Several[str] = Field(
        (), description="Fields of the audio files' own tags to read, such as genre and mood."
    )
    blank: AnyCase[Literal["unknown", "negative"]] = Field(
        "unknown", description="What it means that a clip has no tag in a column, field or folder."
    )
    encoding: str | None = Field(
        None, description="The tag files' encoding, if not UTF-8, UTF-16 or Windows-1252."
    )
    columns: Columns = Field(
        default_factory=Columns, description="Which columns of the tag files to read."
    )
    min_clips: int = Field(2, ge=1, description="Keep the tags that are on this many clips.")
    vocabulary: tuple[Any, ...] | str | None = Field(
        None, description="In place of `min_clips`, the tags to keep, or a file with one a line."
    )
    folds: Annotated[int, Field(ge=2, le=100)] | str = Field(
        5, description="The number of folds, or a file of fixed splits."
    )
    path: str | None = Field(None, description="Your own copy of a built-in data set.")
    mirror: str | None = Field(
        None, description="A base URL that replaces a built-in data set's hosts."
    )
    checksums: dict[str, str] = Field(
        {}, description="File name to hash, in place of a built-in data set's own."
    )
    clips: int = Field(
        120, ge=24, le=100_000, description="How many clips the synthetic `demo` data set has."
    )

    @field_validator("audio", "precomputed", "tags", "vocabulary", "folds", mode="before")
    @classmethod
    def _paths_as_text(cls, value: Any) -> Any:
        if isinstance(value, list | tuple):
            return [cls._paths_as_text(item) for item in value]
        return os.fspath(value) if isinstance(value, os.PathLike) else value

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str | None) -> str | None:
        try:
            "a".encode(name or "utf-8")
        except LookupError:
            raise ValueError(f"{name!r} is no encoding. Try such as cp1251 or shift_jis.") from None
        return name

    @property
    def has_labels(self) -> bool:
        return bool(self.tags or self.folders or self.metadata)
