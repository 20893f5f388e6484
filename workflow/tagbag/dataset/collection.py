"""A data set as its files describe it, before any clip is opened."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Clip:
    name: str  # unique in its data set, and accepted again in a tag file or a folds file
    file: str  # under the collection's root, with forward slashes
    row: str | None = None  # which clip of a file that holds several
    group: str = ""  # empty: a group of its own
    tags: tuple[str, ...] = ()


@dataclass(frozen=True)
class Collection:
    root: str
    precomputed: bool
    clips: list[Clip]  # sorted by name
    vocabulary: list[str] | None  # pinned by the user; else chosen later by ``min_clips``
    splits: dict[str, dict[str, str]] | None  # fold -> clip name -> train, validation or test
    skipped: list[tuple[str, str]]  # (clip, reason): rows without a file, files without a row
