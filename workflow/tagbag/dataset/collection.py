"""A data set as its files describe it, before any clip is opened."""

from dataclasses import dataclass, field
from typing import Any, Literal, Self


@dataclass(frozen=True)
class Clip:
    name: str  # unique in its data set, and accepted again in a tag file or a folds file
    file: str  # under the collection's root, with forward slashes
    row: str | None = None  # which clip of a file that holds several
    groups: tuple[str, ...] = ()  # as each source spells it; without any, a group of its own
    tags: tuple[str, ...] = ()
    unknown: tuple[int, ...] = ()  # which of the collection's families


@dataclass(frozen=True)
class SourceReading:
    """How one source of labels was read."""

    kind: Literal["file", "folders", "metadata"]
    name: str
    clips: int  # that it names, with or without tags
    tags: tuple[str, ...] = ()  # the columns or fields
    group: str | None = None
    encoding: str | None = None  # or a workbook's sheet
    clip: str | None = None
    value: str | None = None  # the column that says whether a row's tag holds
    ignored: tuple[str, ...] = ()


@dataclass(frozen=True)
class Reading:
    """What to tell the user about the files. No result depends on it."""

    sources: tuple[SourceReading, ...] = ()
    blank: str = "unknown"
    unlabelled: int = 0
    skipped: tuple[tuple[str, str], ...] = ()  # (clip, reason), the unlabelled ones included
    passed_over: str = ""  # the files of other types, counted by suffix


@dataclass(frozen=True)
class Collection:
    """The labelled clips; in a corpus without labels, all the clips."""

    root: str
    precomputed: bool
    clips: list[Clip]  # sorted by name, with those that ``splits`` leaves out
    families: list[tuple[str, ...]] = field(default_factory=list)  # tags unknown on the same clips
    vocabulary: list[str] | None = None  # pinned by the user; else chosen by ``min_clips``
    min_clips: int = 1
    splits: dict[str, dict[str, str]] | None = None  # fold -> clip -> train, validation or test
    features: tuple[str, ...] = ()  # the names of precomputed columns, in the order to use
    reading: Reading = Reading()

    @property
    def placed(self) -> list[Clip]:
        """The clips that fixed splits use; without those, all."""
        if self.splits is None:
            return self.clips
        names = set().union(*self.splits.values())
        return [clip for clip in self.clips if clip.name in names]

    def listing(self) -> dict[str, Any]:
        """Return, as JSON can hold it, all that decides the folds and labels."""
        clips = [[c.name, c.groups, c.tags, c.unknown] for c in self.clips]
        kept = ("precomputed", "families", "vocabulary", "min_clips", "splits")
        return {"clips": clips, **{name: getattr(self, name) for name in kept}}

    @classmethod
    def from_listing(cls, listing: dict[str, Any]) -> Self:
        clips = [Clip(name, "", None, *map(tuple, rest)) for name, *rest in listing["clips"]]
        fields: dict[str, Any] = listing | {"clips": clips}
        return cls(root="", **fields)
