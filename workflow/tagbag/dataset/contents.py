"""Hashes of files' contents."""

import hashlib
import json
import os
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tagbag.atomic import read_json, write_text


class Content(NamedTuple):
    hash: str
    size: int


def content_hash(path: str | Path) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:24]


def file_contents(root: str, files: list[str], cache: Path) -> dict[str, Content]:
    """Hash the files under ``root`` whose size or times differ from those noted in ``cache``.

    The time of the last status change catches a copy that keeps the size and the modification time.
    """
    known = read_json(cache) if cache.exists() else {}
    current: dict[str, list[Any]] = {}
    for file in dict.fromkeys(files):
        path = os.path.join(root, file)
        try:
            status = os.stat(path)
            stamp = [status.st_size, status.st_mtime_ns, status.st_ctime_ns]
            unchanged = file in known and known[file][0] == stamp
            current[file] = [stamp, known[file][1] if unchanged else content_hash(path)]
        except OSError:
            current[file] = [[0], f"unreadable {file}"]  # the job that opens it gives the cause
    if current != known:
        write_text(cache, json.dumps(current))
    return {file: Content(content, stamp[0]) for file, (stamp, content) in current.items()}


def values_hash(values: np.ndarray) -> str:
    """Hash a precomputed clip, which may share its file with others."""
    return hashlib.sha256(np.ascontiguousarray(values, float).data).hexdigest()[:24]
