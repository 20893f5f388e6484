"""What clips are called, and which of them a table's cell means."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from tagbag.audio.folder import AUDIO_SUFFIXES, FEATURE_SUFFIXES
from tagbag.dataset.spelling import tidy
from tagbag.errors import TagbagError

CLIP_COLUMNS = (
    *("clip", "clip id", "clip name", "path", "file", "file name", "file path", "fname"),
    *("audio", "audio file", "audio path", "mp3 path", "track id", "song id", "id"),
    *("track", "song", "name"),
)
SUFFIXES = AUDIO_SUFFIXES + FEATURE_SUFFIXES
ABSOLUTE = re.compile(r"[/~]|\.\./|\w+:/")


class ClipIndex:
    """Finds the clip that a cell of a tag file or folds file means.

    Parameters
    ----------
    paths : list of str
        Files under ``root``, or the ids in a file that holds several clips.

    Attributes
    ----------
    names : list of str
        For each path, itself without its extension, unless that would be ambiguous.
    """

    def __init__(self, paths: list[str], root: str | Path) -> None:
        self.paths = paths
        self._root_names = {Path(root).absolute().name, Path(root).resolve().name}
        self._tidied = [_tidy_path(path) for path in paths]
        self._stems = [_stem(path) for path in self._tidied]
        uses = Counter(self._stems)
        uses.update(
            path for path, stem in zip(self._tidied, self._stems, strict=True) if path != stem
        )
        self.names = [
            stem if uses[stem] == 1 else path for path, stem in zip(paths, self._stems, strict=True)
        ]
        self._exact = {name: at for at, name in enumerate(self.names)}
        self._exact.update((path, at) for at, path in enumerate(paths))

    def resolve(self, cells: Iterable[str], source: str) -> dict[str, int]:
        """Map those cells that name a clip to its position in ``paths``."""
        resolved: dict[str, int] = {}
        left = [cell for cell in dict.fromkeys(cells) if cell]
        # Audio is often converted or moved after it was tagged. So another extension or another
        # start of the path will do, but not for a file that has a row of its own.
        for reading in (self.candidates, self._converted, self._moved):
            taken = set(resolved.values())
            if taken and reading == self._moved:  # a relative path starts where the others do
                left = [cell for cell in left if ABSOLUTE.match(_tidy_path(cell))]
            found = {cell: clips for cell in left if not taken.issuperset(clips := reading(cell))}
            claims: dict[int, str] = {}
            for cell, (clip, *others) in found.items():
                if others:
                    raise TagbagError(
                        f"{source}: {cell!r} could be {self.paths[clip]!r} or "
                        f"{self.paths[others[0]]!r}. Name the clip by its path, with the extension."
                    )
                rival = claims.setdefault(clip, cell)
                if reading == self._moved and _folder(rival) != _folder(cell):
                    raise TagbagError(
                        f"{source}: both {rival!r} and {cell!r} could be {self.paths[clip]!r}. "
                        "Name each clip by its path under the folder."
                    )
                resolved[cell] = clip
            left = [cell for cell in left if cell not in resolved]
        return resolved

    def meant(self, cell: str) -> list[int]:
        """Return the clips that a cell could mean, whatever the other cells say."""
        return self.candidates(cell) or self._converted(cell) or self._moved(cell)

    def _converted(self, cell: str) -> list[int]:
        return self.candidates(_stem(cell))

    def _moved(self, cell: str) -> list[int]:
        """Return the clips whose path is the end of the cell, or else ends with it."""
        parts = _tidy_path(cell).casefold().split("/")
        ends = ["/".join(parts[at:]) for at in range(len(parts))]
        for end in (*ends, *map(_stem, ends)):
            if found := self._ends.get("/" + end):
                return found
        return self._ends.get(ends[0]) or self._ends.get(_stem(ends[0]), [])

    @cached_property
    def _ends(self) -> dict[str, list[int]]:
        """Index by each end of a path. A whole path starts with a slash."""
        ends = defaultdict(list)
        for at, forms in enumerate(zip(self._tidied, self._stems, strict=True)):
            for form in {form.casefold() for form in forms}:
                parts = form.split("/")
                for end in ("/" + form, *("/".join(parts[n:]) for n in range(1, len(parts)))):
                    ends[end].append(at)
        return ends

    def candidates(self, cell: str) -> list[int]:
        """Return the clips that fit the strictest reading of a cell that any clip fits."""
        if cell in self._exact:
            return [self._exact[cell]]
        path = _tidy_path(cell)
        readings = [path]
        parts = path.split("/")
        readings += [
            "/".join(parts[at + 1 :]) for at, part in enumerate(parts) if part in self._root_names
        ]
        for reading in readings:
            if found := self._loose.get(reading) or self._caseless.get(reading.casefold()):
                return found
        return []

    @cached_property
    def _loose(self) -> dict[str, list[int]]:
        return self._lookup(self._tidied, self._stems)

    @cached_property
    def _caseless(self) -> dict[str, list[int]]:
        return self._lookup(*([key.casefold() for key in k] for k in (self._tidied, self._stems)))

    @staticmethod
    def _lookup(*forms: list[str]) -> dict[str, list[int]]:
        """Index by each form and then by its bare name. An earlier form hides a later one."""
        bare = ([key.rpartition("/")[2] for key in keys] for keys in forms)
        lookup: dict[str, list[int]] = {}
        for keys in reversed([*forms, *bare]):
            level = defaultdict(list)
            for at, key in enumerate(keys):
                level[key].append(at)
            lookup.update(level)
        return lookup


def _tidy_path(path: str) -> str:
    return tidy(path).replace("\\", "/").removeprefix("./")


def _folder(path: str) -> str:
    return _tidy_path(path).casefold().rpartition("/")[0]


def _stem(path: str) -> str:
    """Drop a known extension only: the end of ``blues.00042`` is part of its name."""
    lower = path.lower()
    if not lower.endswith(SUFFIXES):
        return path
    return path.rsplit(".", 2 if lower.endswith(".gz") else 1)[0].rstrip()
