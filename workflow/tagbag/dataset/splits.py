"""Each fold's training and test clips."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from tagbag.atomic import read_json

EVERYTHING = "ALL"  # the fold of a model that is trained on all clips
EACH = "EACH"  # in place of a fold's position, for a job that takes them all in turn


@dataclass(frozen=True)
class Splits:
    """Clips are in order of content, so that nothing depends on their names."""

    names: list[str]
    contents: list[str]
    groups: list[int]
    train: dict[str, list[int]]
    test: dict[str, list[int]]
    skipped: list[tuple[str, str]]
    copies: dict[str, str] = field(default_factory=dict)  # a file with the same audio -> its clip
    near_copies: int = 0  # clips that are another clip's recording
    outside: list[str] = field(default_factory=list)  # usable, but in none of the fixed splits

    @classmethod
    def read(cls, path: str | Path) -> Self:
        return cls(**read_json(path))

    def named(self, position: str) -> str:
        """Return the name of the fold that a file's name gives by its position."""
        return position if position == EVERYTHING else list(self.test)[int(position)]

    def of_job(self, fold: str) -> dict[int, str]:
        """Return by position the names of the folds that a job's ``fold`` stands for."""
        if fold == EACH:
            return dict(enumerate(self.test))
        return {0 if fold == EVERYTHING else int(fold): self.named(fold)}

    def table(self) -> tuple[list[str], list[tuple[str, ...]]]:
        """Return the header and rows of a file that gives these folds again."""
        files = {name: [name] for name in self.names}
        for copy, name in self.copies.items():
            files.get(name, []).append(copy)
        rows = sorted(
            (file, fold, role)
            for fold in self.test
            for role, clips in (("train", self.train[fold]), ("test", self.test[fold]))
            for clip in clips
            for file in files[self.names[clip]]
        )
        tested = sorted(clip for clips in self.test.values() for clip in clips)
        sizes = {len(self.train[fold]) + len(clips) for fold, clips in self.test.items()}
        if tested == list(range(len(self.names))) and sizes == {len(tested)}:
            return ["clip", "fold"], [(file, fold) for file, fold, role in rows if role == "test"]
        return ["clip", "split", "role"], [*rows]
