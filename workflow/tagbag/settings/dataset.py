"""An entry of ``datasets``."""

from typing import Annotated, Any

from pydantic import ConfigDict, Field

from tagbag.settings.base import Settings


class Columns(Settings):
    """Which columns of the tag files to read. A number is a position, from 0."""

    model_config = ConfigDict(title="A data set's `columns`")

    clip: str | int | None = Field(None, description="The column that names the clip.")
    tags: str | int | tuple[str | int, ...] | None = Field(
        None, description="The column, or columns, of tags."
    )
    group: str | int | None = Field(
        None, description="The column whose clips stay in one fold; null for random folds."
    )
    separator: str | None = Field(
        None, description="What separates the tags within a cell; null never splits."
    )


class DataSetSettings(Settings):
    """The user's own data set, or options for a built-in one."""

    model_config = ConfigDict(title="A data set")

    audio: str | None = Field(None, description="A folder of audio files.")
    precomputed: str | None = Field(
        None,
        description="In place of `audio`, a folder of arrays or a table with a row a clip.",
    )
    tags: str | None = Field(None, description="The tag file. A dictionary corpus needs none.")
    columns: Columns = Field(
        default_factory=Columns, description="Which columns of the tag file to read."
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

    @property
    def has_labels(self) -> bool:
        return bool(self.tags)
