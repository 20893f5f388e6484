"""What can be known about a pretrained model without importing torch."""

import hashlib
from pathlib import Path
from typing import Any


def fingerprint(settings: dict[str, Any]) -> str:
    """Return a stamp of a local model's file names, sizes and times; "" for a model on the hub."""
    folder = Path(settings["model"]).expanduser()
    if not folder.is_dir():
        return ""
    stamp = hashlib.sha256()
    for file in sorted(folder.rglob("*")):
        name = file.relative_to(folder)
        # Git, the hub's client and Python keep records here that change while the model does not.
        if file.is_file() and not any(part.startswith((".", "__pycache__")) for part in name.parts):
            status = file.stat()
            stamp.update(repr((name.as_posix(), status.st_size, status.st_mtime_ns)).encode())
    return stamp.hexdigest()[:16]
