"""The list of files through which a shard's audio enters the workflow."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from tagbag.atomic import read_json


@dataclass(frozen=True)
class Manifest:
    root: str
    precomputed: bool
    clips: list[dict[str, Any]]  # name, file, row and hash
    middle_seconds: int | None = None  # of each clip of a corpus

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls(**read_json(path))
