"""The hashes of a data set's files, noted so that each file is read once."""

import hashlib
import json
import os
import sys
from functools import partial
from itertools import chain
from typing import NamedTuple

from tagbag.atomic import read_json, write_text
from tagbag.errors import UnusableClip
from tagbag.planning.store import STORE
from tagbag.provenance import made_by
from tagbag.settings.base import digest
from tagbag.stamps import stamp

READERS, FILES_PER_TASK = 4, 64
SHARED_BYTES, ANNOUNCED_BYTES = 5e8, 2e9
FEATURE_BYTES_PER_SECOND = 16_000  # precomputed features have no length but their size


class Content(NamedTuple):
    hash: str
    seconds: float


def _content(root: str, precomputed: bool, file: str) -> Content:
    path = os.path.join(root, file)
    try:
        if precomputed:
            with open(path, "rb") as opened:
                hashed = hashlib.file_digest(opened, "sha256").hexdigest()[:24]
            return Content(hashed, os.path.getsize(path) / FEATURE_BYTES_PER_SECOND)
        from tagbag.audio.identity import identify

        return Content(*identify(path))
    except (UnusableClip, PermissionError, FileNotFoundError) as cause:
        return Content(f"unusable {digest(file, str(cause))}", 0)  # `inspect` reports it


def _contents(root: str, precomputed: bool, files: list[str]) -> list[Content]:
    return [_content(root, precomputed, file) for file in files]


def file_contents(root: str, files: list[str], *, precomputed: bool) -> dict[str, Content]:
    """Identify the files under ``root``, reading only those that were written since last time."""
    cache = STORE / "hashes" / f"{digest(root, precomputed, made_by('tagbag.audio.identity'))}.json"
    noted = read_json(cache) if cache.exists() else {}
    stamps = {file: list(stamp(os.path.join(root, file)) or [0]) for file in files}
    if new := [file for file in stamps if noted.get(file, [None])[0] != stamps[file]]:
        from tagbag.parallel import in_parallel

        if (size := sum(stamps[file][0] for file in new)) > ANNOUNCED_BYTES:
            print(
                f"Reading {len(new):,} new files, {size / 1e9:.0f} GB, in {root}.", file=sys.stderr
            )
        cores = min(READERS, os.cpu_count() or 1) if size > SHARED_BYTES else 1
        tasks = [new[at : at + FILES_PER_TASK] for at in range(0, len(new), FILES_PER_TASK)]
        found = chain.from_iterable(
            in_parallel(partial(_contents, root, precomputed), tasks, cores)
        )
        noted |= {file: [stamps[file], *content] for file, content in zip(new, found, strict=True)}
        write_text(cache, json.dumps(noted))
    return {file: Content(*noted[file][1:]) for file in stamps}
