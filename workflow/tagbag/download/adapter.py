"""What an adapter's ``prepare`` is given, and the files that it writes."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tagbag.atomic import write_text
from tagbag.dataset.tables import read_text, write_csv

Entry = tuple[dict[str, Any], list[str]]  # a data set's settings, and sentences on its stand-ins


@dataclass(frozen=True)
class Raw:
    name: str
    files: dict[str, list[Path]]  # by the roles that the source's parts hold
    overrides: dict[str, Any]  # the user's data set keys, which are applied afterwards
    prepared: Path
    encoding: str | None = None  # the user's, for the published label files

    def text(self, role: str) -> str:
        return read_text(self.files[role][0], self.encoding)

    def lines(self, role: str) -> list[str]:
        # Not splitlines(), which also splits at characters that occur in titles.
        return [line for line in self.text(role).split("\n") if line.strip()]

    def rows(self, role: str) -> list[list[str]]:
        """Return the cells of a tab-separated file that has no quoting."""
        return [[cell.strip() for cell in line.split("\t")] for line in self.lines(role)]

    def root(self, role: str, depth: int = 0) -> str:
        """Return the folder that holds all the role's files, at least ``depth`` folders down."""
        return os.path.commonpath({file.parents[depth] for file in self.files[role]})

    def write_tags(
        self, tags: Mapping[str, Iterable[str]], groups: Mapping[str, str] | None = None
    ) -> dict[str, Any]:
        """Write a row per (clip, tag), and return the settings that read them."""
        path = self.prepared / "tags.csv"
        rows = (
            (clip, tag, (groups or {}).get(clip, ""))
            for clip, own in tags.items()
            for tag in sorted(own) or [""]  # a clip without tags is still in the data set
        )
        write_csv(path, ["clip", "tag", "artist"], rows)
        group = "artist" if groups else None
        columns = {"clip": "clip", "tags": ["tag"], "group": group, "separator": None}
        return {"tags": str(path), "columns": columns}

    def write_split(self, roles: Mapping[str, str]) -> dict[str, Any]:
        """Write one fixed split. As in the literature, its validation clips do not train."""
        path = self.prepared / "folds.csv"
        write_csv(path, ["clip", "role"], (row for row in roles.items() if row[1] != "validation"))
        return {"folds": str(path)}

    def write_vocabulary(self, tags: Iterable[str]) -> dict[str, Any]:
        path = self.prepared / "vocabulary.txt"
        write_text(path, "".join(f"{tag}\n" for tag in tags))
        return {"vocabulary": str(path)}

    @property
    def chooses_tags(self) -> bool:
        """Whether the user's own choice of tags will replace the adapter's."""
        return any(self.overrides.get(key) is not None for key in ("vocabulary", "min_clips"))


def commonest(tags_of_clips: Iterable[Iterable[str]], count: int) -> list[str]:
    """Return the ``count`` tags that are on most clips; ties go by the alphabet."""
    clips = Counter(tag for tags in tags_of_clips for tag in tags)
    return sorted(clips, key=lambda tag: (-clips[tag], tag))[:count]
