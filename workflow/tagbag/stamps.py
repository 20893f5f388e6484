"""Telling that a file has changed, without reading it."""

import os
from typing import NamedTuple


class Stamp(NamedTuple):
    size: int  # bytes
    modified: int  # nanoseconds
    changed: int  # nanoseconds; catches a copy that keeps the size and the modification time


def stamp(path: str | os.PathLike[str]) -> Stamp | None:
    """Return what differs after any write to the file, or None if there is no such file."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return Stamp(status.st_size, status.st_mtime_ns, status.st_ctime_ns)
