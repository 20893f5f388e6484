"""Finding the clips in a folder."""

import os
from collections import deque
from collections.abc import Iterable
from pathlib import Path

from tagbag.errors import TagbagError

AUDIO_SUFFIXES = (
    *(".wav", ".wave", ".w64", ".rf64", ".aif", ".aiff", ".aifc", ".au", ".snd", ".caf"),
    *(".flac", ".wv", ".ape", ".ogg", ".oga", ".opus", ".mp2", ".mp3"),
    *(".m4a", ".mp4", ".aac", ".wma", ".mka", ".webm"),
)
FEATURE_SUFFIXES = (".npy", ".csv", ".tsv", ".csv.gz", ".tsv.gz", ".h5", ".hdf5", ".json")
SYSTEM_FOLDERS = {"__MACOSX", "$RECYCLE.BIN", "System Volume Information", "lost+found", "@eaDir"}


def find_files(root: str | Path, suffixes: Iterable[str]) -> list[str]:
    """Return the files under ``root`` with one of the suffixes, in any letter case.

    Hidden files and folders are left out, though a title such as ``...And Justice`` is not taken
    for one. Links to folders are followed, and each folder is listed once: under its own name
    if it has one below ``root``.

    Returns
    -------
    list of str
        Sorted paths relative to ``root``, with forward slashes.
    """
    endings = tuple(suffix.lower() for suffix in suffixes)
    found = []
    visited = set()
    pending = deque([""])
    while pending:
        prefix = pending.popleft()
        folder = os.path.join(root, prefix)
        try:
            if (real := os.path.realpath(folder)) in visited:
                continue
            visited.add(real)
            with os.scandir(folder) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError as error:
            raise TagbagError(
                f"Cannot list the folder {folder}: {error.strerror}. "
                "Check its path and permissions."
            ) from None
        for entry in entries:
            name = entry.name
            if (name[0] == "." and not name.startswith("..")) or name in SYSTEM_FOLDERS:
                continue
            if not (os.path.isdir(entry) if entry.is_symlink() else entry.is_dir()):
                if name.lower().endswith(endings):
                    found.append(prefix + name)
            elif not entry.is_symlink():
                pending.appendleft(f"{prefix}{name}/")
            elif not Path(real).is_relative_to(os.path.realpath(entry)):
                # A link to a parent would pull in everything that lies beside the root.
                pending.append(f"{prefix}{name}/")
    return sorted(found)
