"""The list through which a shard's clips enter the workflow, and what opening each shows."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self, TypedDict

from tagbag.atomic import read_json


class Listed(TypedDict):
    name: str
    file: str
    row: str | None
    hash: str


@dataclass(frozen=True)
class Manifest:
    root: str
    precomputed: bool
    clips: list[Listed]
    middle_seconds: int | None = None  # of each clip of a corpus
    features: tuple[str, ...] = ()  # the names of precomputed columns, in the order to use

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls(**read_json(path))


@dataclass(frozen=True)
class Inspected:
    name: str
    content: str = ""  # the hash of its audio or its features, whatever the file's metadata
    dims: int | None = None  # of precomputed features
    fingerprint: str = ""
    reason: str = ""  # why it cannot be used


def read_inspected(paths: list[Path]) -> list[Inspected]:
    return [Inspected(**clip) for path in paths for clip in read_json(path)]
