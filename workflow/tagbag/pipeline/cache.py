"""Named arrays by key, kept between commands in one SQLite file.

SQLite makes it safe under several processes and a kill. Every entry has a checksum, and any fault
is a miss, so a damaged or unwritable cache costs only time.
"""

import json
import math
import os
import sqlite3
import time
import warnings
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from platformdirs import user_cache_path

from tagbag.errors import TagbagError

FILE = "tagbag-features-1.sqlite"
GIGABYTES = 5.0
WAIT_SECONDS = 5.0  # for another process's write
RECENT_SECONDS = 3600  # an entry's time of use is no finer, so that most hits write nothing
BATCH = 500  # keys in a query
NO_ROOM = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN)

# The time of use has a table of its own, since changing a row rewrites its arrays.
SCHEMA = """
PRAGMA auto_vacuum = FULL;
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, checksum INTEGER, arrays BLOB);
CREATE TABLE IF NOT EXISTS uses (key TEXT PRIMARY KEY, time REAL, bytes INTEGER) WITHOUT ROWID;
COMMIT;
"""

Arrays = dict[str, np.ndarray]

_stuck: set[Path] = set()  # caches that another process holds, and that are not waited for again


@dataclass(frozen=True)
class Cache:
    """The cache in ``folder``, of at most ``limit`` bytes. It holds nothing open between calls."""

    folder: Path
    limit: int

    @classmethod
    def from_environment(cls) -> Self:
        """Return the cache that ``TAGBAG_CACHE`` and ``TAGBAG_CACHE_GB`` describe."""
        folder = os.environ.get("TAGBAG_CACHE") or user_cache_path("tagbag") / "features"
        size = os.environ.get("TAGBAG_CACHE_GB") or GIGABYTES
        with suppress(ValueError):
            if 0 <= float(size) < math.inf:
                return cls(Path(folder).expanduser().absolute(), int(float(size) * 1e9))
        raise TagbagError(f"TAGBAG_CACHE_GB is {size!r}. Give a number such as 0.5, or 0 for none.")

    @property
    def path(self) -> Path:
        return self.folder / FILE

    @property
    def size(self) -> int:
        """The bytes that it takes on disk."""
        return self.path.stat().st_size if self.path.is_file() else 0

    def get(self, keys: Iterable[str]) -> dict[str, Arrays]:
        """Return the entries that it has of those keys."""
        found: dict[str, Arrays] = {}
        if not (self.limit and os.path.isfile(self.path)):
            return found
        keys, stale, now = list(keys), [], time.time()
        with self._tolerating_faults(), closing(self._connect()) as database:
            for start in range(0, len(keys), BATCH):
                batch = keys[start : start + BATCH]
                query = (
                    "SELECT key, checksum, arrays, time > ? FROM entries JOIN uses USING (key) "
                    f"WHERE key IN ({','.join('?' * len(batch))})"
                )
                rows = database.execute(query, [now - RECENT_SECONDS, *batch]).fetchall()
                for key, checksum, data, recent in rows:
                    if isinstance(data, bytes) and checksum == _checksum(key, data):
                        found[key] = _unpack(data)
                        stale += [] if recent else [(now, key)]
            with database:
                database.executemany("UPDATE uses SET time = ? WHERE key = ?", stale)
        return found

    def put(self, entries: Mapping[str, Mapping[str, np.ndarray]]) -> None:
        """Store the entries, but for any that would take over a quarter of the cache."""
        packed = {
            key: _pack(arrays)
            for key, arrays in entries.items()
            if sum(array.nbytes for array in arrays.values()) < min(self.limit / 4, 5e8)
        }
        if not packed:
            return
        with self._tolerating_faults():
            self.folder.mkdir(parents=True, exist_ok=True)
            with closing(self._connect()) as database, database:
                for key, data in packed.items():
                    entry, use = (key, _checksum(key, data), data), (key, time.time(), len(data))
                    database.execute("REPLACE INTO entries VALUES (?, ?, ?)", entry)
                    database.execute("REPLACE INTO uses VALUES (?, ?, ?)", use)
                self._make_room(database)
            _stuck.discard(self.folder)

    def clear(self) -> None:
        """Delete its own files, and nothing else in the folder."""
        for name in (FILE, f"{FILE}-journal"):
            (self.folder / name).unlink(missing_ok=True)

    def _connect(self) -> sqlite3.Connection:
        database = sqlite3.connect(self.path, 0 if self.folder in _stuck else WAIT_SECONDS)
        try:
            database.execute("PRAGMA synchronous = OFF")  # a power cut may cost the cache
            if not database.execute("SELECT 1 FROM sqlite_master").fetchall():
                database.executescript(SCHEMA)
        except BaseException:
            database.close()
            raise
        return database

    def _make_room(self, database: sqlite3.Connection) -> None:
        """Drop the entries that are largest and longest unused, down to nine tenths of the limit.

        By age alone, the frames of a large library would push out its small, final results.
        """
        if _bytes_in_use(database) <= self.limit:
            return
        query = "SELECT key FROM uses ORDER BY (? - time) * bytes DESC"
        for key in database.execute(query, [time.time() + RECENT_SECONDS]).fetchall():
            database.execute("DELETE FROM entries WHERE key = ?", key)
            database.execute("DELETE FROM uses WHERE key = ?", key)
            if _bytes_in_use(database) <= 0.9 * self.limit:
                break

    @contextmanager
    def _tolerating_faults(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError, UnicodeDecodeError, MemoryError) as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code == sqlite3.SQLITE_BUSY:
                _stuck.add(self.folder)
            elif isinstance(error, OSError) or code in NO_ROOM or not self._permitted():
                message = f"The cache in {self.folder} cannot be written. Set TAGBAG_CACHE."
                warnings.warn(message, stacklevel=1)
            else:
                with suppress(OSError):
                    self.clear()

    def _permitted(self) -> bool:
        return os.access(self.folder, os.W_OK) and os.access(self.path, os.W_OK)


def _bytes_in_use(database: sqlite3.Connection) -> int:
    names = ("page_count", "freelist_count", "page_size")
    pages, free, size = (database.execute(f"PRAGMA {name}").fetchone()[0] for name in names)
    return (pages - free) * size


def _checksum(key: object, data: bytes) -> int:
    return zlib.crc32(data, zlib.crc32(str(key).encode()))


def _pack(arrays: Mapping[str, np.ndarray]) -> bytes:
    """Return a line of JSON and the arrays' bytes, which open far faster than an ``.npz``."""
    index = [(name, array.dtype.str, array.shape) for name, array in arrays.items()]
    return b"".join([json.dumps(index).encode(), b"\n", *(a.tobytes() for a in arrays.values())])


def _unpack(data: bytes) -> Arrays:
    at = data.index(b"\n") + 1
    index: Sequence[tuple[str, str, list[int]]] = json.loads(data[:at])
    arrays = {}
    for name, dtype, shape in index:
        arrays[name] = np.frombuffer(data, dtype, math.prod(shape), at).reshape(shape).copy()
        at += arrays[name].nbytes
    return arrays
