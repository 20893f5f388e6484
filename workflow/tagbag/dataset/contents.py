"""Hashes of files' contents."""

import hashlib
import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tagbag.atomic import read_json, write_text

READERS, SMALL_BYTES = 4, 100_000
ANNOUNCED_BYTES = 2e9


class Content(NamedTuple):
    hash: str
    size: int


def content_hash(path: str | Path) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:24]


def _stamp(path: str) -> list[int]:
    try:
        status = os.stat(path)
    except OSError:
        return [0]
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns]


def file_contents(root: str, files: list[str], cache: Path) -> dict[str, Content]:
    """Hash the files under ``root`` whose size or times differ from those noted in ``cache``.

    The time of the last status change catches a copy that keeps the size and the modification time.
    """
    known = read_json(cache) if cache.exists() else {}
    stamps = {file: _stamp(os.path.join(root, file)) for file in dict.fromkeys(files)}
    current = {file: known[file] for file in stamps if known.get(file, [None])[0] == stamps[file]}
    new = [file for file in stamps if file not in current]
    if (size := sum(stamps[file][0] for file in new)) > ANNOUNCED_BYTES:
        print(f"Hashing {len(new):,} new files, {size / 1e9:.0f} GB, in {root}.", file=sys.stderr)

    def entry(file: str) -> list[Any]:
        try:
            return [stamps[file], content_hash(os.path.join(root, file))]
        except OSError:
            return [[0], f"unreadable {file}"]  # the job that opens it gives the cause

    # On small files, threads would only wait for each other.
    with ThreadPoolExecutor(READERS) as pool:
        spread = pool.map if size > SMALL_BYTES * len(new) else map
        current |= zip(new, spread(entry, new), strict=True)
    if current != known:
        write_text(cache, json.dumps(current))
    return {file: Content(content, stamp[0]) for file, (stamp, content) in current.items()}


def values_hash(values: np.ndarray) -> str:
    """Hash a precomputed clip, which may share its file with others."""
    return hashlib.sha256(np.ascontiguousarray(values, float).data).hexdigest()[:24]
