"""An audio file's way to the cache: from its stamp to its audio's hash, and on to its frames."""

import os
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache as once

import numpy as np

from tagbag.audio.identity import identify
from tagbag.features.base import Features
from tagbag.features.extraction import extract, listen
from tagbag.kinds import module_of
from tagbag.pipeline.cache import Arrays, Cache
from tagbag.provenance import made_by
from tagbag.settings.base import digest
from tagbag.stamps import Stamp, stamp

# A file system's clock may tick this slowly, and a second write within a tick keeps the stamp.
SETTLED_SECONDS = 2
MOST_BYTES = 64 << 20  # of one file's frames; more would have to be held in memory


def frames_key(features: Features, middle_seconds: int | None = None) -> str:
    """Hash all but the audio that decides a clip's frames: settings, code, libraries, weights."""
    code = made_by("tagbag.features.extraction", module_of("features", features.kind))
    return digest(features, features.fingerprint(), middle_seconds, code)


@once
def _identity_code() -> str:
    return digest(made_by("tagbag.audio.identity"))


def stamp_key(path: str, seen: Stamp | None) -> str:
    """Return the key of the hash of a file's audio, which no other state of the file has."""
    return f"{os.path.abspath(path)!a} {' '.join(map(str, seen or ()))} {_identity_code()}"


def known_contents(cache: Cache, paths: Iterable[str]) -> dict[str, str]:
    """Return the audio's hash for each file that is as the cache last saw it, reading none."""
    keys = {path: stamp_key(path, stamp(path)) for path in paths}
    found = cache.get(keys.values())
    return {path: found[key]["hash"].item().decode() for path, key in keys.items() if key in found}


class CachedFile:
    """What the cache holds for one file's audio, under whatever name and tags it came.

    Attributes
    ----------
    content : str
        The hash of its audio. Making one raises `UnusableClip` if it has none.
    """

    def __init__(self, cache: Cache, path: str) -> None:
        self.cache, self.path, self._seen = cache, path, stamp(path)
        if known := known_contents(cache, [path]):
            self.content = known[path]
            return
        settled = self._seen and abs(time.time() - self._seen.changed / 1e9) > SETTLED_SECONDS
        self.content = identify(path).hash
        if settled:
            self._put({stamp_key(path, self._seen): {"hash": np.array(self.content, "S")}})

    def get(self, key: str) -> Arrays | None:
        return self.cache.get([f"{self.content} {key}"]).get(f"{self.content} {key}")

    def put(self, entries: Mapping[str, Arrays]) -> None:
        self._put({f"{self.content} {key}": arrays for key, arrays in entries.items()})

    def frames(
        self, features: Sequence[Features], keys: Sequence[str], middle_seconds: int | None = None
    ) -> list[Iterable[np.ndarray]]:
        """Return the blocks of frames of each feature type, whose `frames_key` is in ``keys``.

        The file is decoded only for those that are not cached.
        """
        found = [self.get(key) for key in keys]
        lacking = [each for each, blocks in zip(features, found, strict=True) if blocks is None]
        heard = iter(listen(self.path, lacking, middle_seconds=middle_seconds) if lacking else ())
        return [
            self._keeping(key, extract(next(heard), each)) if blocks is None else blocks.values()
            for each, key, blocks in zip(features, keys, found, strict=True)
        ]

    def _keeping(self, key: str, blocks: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
        """Keep the blocks as they are cut, since that can change a sum's rounding."""
        kept: Arrays = {}
        size = 0
        for number, block in enumerate(map(np.ascontiguousarray, blocks)):
            if (size := size + block.nbytes) <= MOST_BYTES:
                kept[str(number)] = block.copy()
            yield block
        if size <= MOST_BYTES:
            self.put({key: kept})

    def _put(self, entries: Mapping[str, Arrays]) -> None:
        if stamp(self.path) == self._seen:  # or they may be of other audio than `content`
            self.cache.put(entries)


def known_entries(cache: Cache, contents: Mapping[str, str], key: str) -> dict[str, Arrays]:
    """Return what `CachedFile.get` would for many files at once, given their `known_contents`."""
    found = cache.get(f"{content} {key}" for content in contents.values())
    entries = ((path, found.get(f"{content} {key}")) for path, content in contents.items())
    return {path: arrays for path, arrays in entries if arrays is not None}
