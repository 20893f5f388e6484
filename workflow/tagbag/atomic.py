"""Writing a file so that it is either whole or not there, and reading JSON back."""

import json
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """Yield a scratch path with the same suffix, and move it over ``path`` on success."""
    path = Path(path)
    if path.is_char_device() or path.is_fifo():  # /dev/null must be written to, never replaced
        yield path
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    # What follows the last dot of a long title is no suffix, and may not fit in another name.
    scratch = path.with_name(f".partial-{uuid.uuid4().hex[:12]}{path.suffix[:16]}")
    try:
        yield scratch
        os.replace(scratch, path)
    finally:
        scratch.unlink(missing_ok=True)


def remove_leftovers(folder: Path) -> None:
    """Delete the scratch files of killed processes. Nothing else may be writing in ``folder``."""
    for scratch in folder.rglob(".partial-*"):
        scratch.unlink(missing_ok=True)


def write_text(path: str | Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="")


def write_json(path: str | Path, value: Any) -> None:
    write_text(path, json.dumps(value, indent=1) + "\n")


def read_json(path: str | Path) -> Any:
    return json.loads(Path(path).read_text(encoding="utf-8"))
