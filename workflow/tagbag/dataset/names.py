"""What clips and tags are called, and which spellings mean the same one."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from pathlib import Path

from tagbag.audio.folder import AUDIO_SUFFIXES, FEATURE_SUFFIXES
from tagbag.errors import TagbagError

CLIP_COLUMNS = (
    *("clip", "clip id", "clip name", "path", "file", "file name", "file path", "fname"),
    *("audio", "audio file", "audio path", "mp3 path", "track id", "song id", "id"),
    *("track", "song", "name"),
)
SUFFIXES = AUDIO_SUFFIXES + FEATURE_SUFFIXES


def tidy(text: str) -> str:
    """Compose accents and make all spacing single spaces."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def tag_key(tag: str) -> str:
    return tidy(unicodedata.normalize("NFKC", tag)).casefold()


def group_key(group: str) -> str:
    return tag_key(group).replace(" ", "")


def usual_spellings(counts: Mapping[str, int], key: Callable[[str], str]) -> dict[str, str]:
    """Map each spelling to the commonest with its key. Ties go by alphabet, not by position."""
    usual: dict[str, str] = {}
    for spelling in sorted(counts, key=lambda spelling: (-counts[spelling], spelling)):
        usual.setdefault(key(spelling), spelling)
    return {spelling: usual[key(spelling)] for spelling in counts}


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
        candidates = {cell: self.candidates(cell) for cell in dict.fromkeys(cells)}
        named = {found[0] for found in candidates.values() if found}
        resolved = {}
        for cell, found in candidates.items():
            # Audio is often converted after it was tagged, so another extension will do,
            # but not for a file that has a row of its own.
            if not found and named.issuperset(found := self.candidates(_stem(cell))):
                continue
            if len(found) > 1:
                first, second = (self.paths[at] for at in found[:2])
                raise TagbagError(
                    f"{source}: {cell!r} could be {first!r} or {second!r}. "
                    "Name the clip by its path, with the extension."
                )
            resolved[cell] = found[0]
        return resolved

    def knows(self, cell: str) -> bool:
        return bool(self.candidates(cell) or self.candidates(_stem(cell)))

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


def _stem(path: str) -> str:
    """Drop a known extension only: the end of ``blues.00042`` is part of its name."""
    lower = path.lower()
    if not lower.endswith(SUFFIXES):
        return path
    return path.rsplit(".", 2 if lower.endswith(".gz") else 1)[0].rstrip()
