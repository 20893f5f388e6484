"""Finding the clips in a folder."""

import os
from collections import Counter, deque
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from tagbag.errors import TagbagError

AUDIO_SUFFIXES = (
    *(".wav", ".wave", ".bwf", ".w64", ".rf64", ".aif", ".aiff", ".aifc", ".au", ".snd", ".caf"),
    *(".sph", ".voc", ".flac", ".wv", ".ape", ".tta", ".tak", ".shn", ".dsf", ".dff"),
    *(".ogg", ".oga", ".opus", ".spx", ".mp1", ".mp2", ".mp3", ".mpga", ".mpc", ".amr", ".ra"),
    *(".m4a", ".m4b", ".m4r", ".aac", ".ac3", ".eac3", ".dts", ".wma", ".mka", ".weba", ".oma"),
    *(".mp4", ".m4v", ".mov", ".3gp", ".3g2", ".mkv", ".webm", ".avi", ".wmv", ".asf", ".flv"),
    *(".ogv", ".mpg", ".mpeg", ".vob", ".ts", ".mts", ".m2ts", ".mxf", ".rm"),
)
FEATURE_SUFFIXES = (".npy", ".csv", ".tsv", ".csv.gz", ".tsv.gz", ".h5", ".hdf5", ".json")
SYSTEM_FOLDERS = {"__MACOSX", "$RECYCLE.BIN", "System Volume Information", "lost+found", "@eaDir"}


class Listing(NamedTuple):
    files: list[str]
    others: list[str]  # passed over for their suffixes


def list_folder(root: str | Path, suffixes: Iterable[str]) -> Listing:
    """Return what `find_files` does, and the files that it passes over."""
    endings = tuple(suffix.lower() for suffix in suffixes)
    listing = Listing([], [])
    for file in find_files(root):
        (listing.files if file.lower().endswith(endings) else listing.others).append(file)
    return listing


def count_by_suffix(files: Iterable[str]) -> str:
    """Return such as "12 .jpg, 2 .cue", for a message on the files that were passed over."""
    counts = Counter(os.path.splitext(file)[1].lower() or "without a suffix" for file in files)
    commonest = ", ".join(f"{count:,} {suffix}" for suffix, count in counts.most_common(5))
    return commonest + (", ..." if len(counts) > 5 else "")


def find_files(root: str | Path, suffixes: Iterable[str] = ("",)) -> list[str]:
    """Return the files under ``root``: all, or those with one of the suffixes, in any letter case.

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
