"""M3U playlists, and lists of paths on standard input."""

import os
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote

from tagbag.dataset.tables import read_text
from tagbag.errors import TagbagError

SUFFIXES = (".m3u", ".m3u8")


def read_playlist(path: str) -> list[str]:
    """Return a playlist's files. Relative ones start from the playlist's folder."""
    folder = os.path.dirname(path)
    try:
        data = Path(path).read_bytes()
    except OSError as error:
        raise TagbagError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    # A line is a file name's own bytes, unless a player on Windows wrote it in its own encoding.
    files = _entries(os.fsdecode(data).splitlines(), folder)
    if re.search("[\0\udc80-\udcff]", os.fsdecode(data)) and not all(map(os.path.exists, files)):
        as_text = _entries(read_text(path).split("\n"), folder)
        files = max(as_text, files, key=lambda paths: sum(map(os.path.exists, paths)))
    if not files:
        raise TagbagError(f"The playlist {path} names no files.")
    return files


def read_list(data: bytes) -> list[str]:
    """Return the paths in a playlist's text, or in the output of ``find`` or ``find -print0``."""
    if b"\0" in data:
        return [os.fsdecode(name) for name in data.split(b"\0") if name]
    return _entries(os.fsdecode(data).splitlines(), "")


def playlist(paths: Iterable[str], heading: str = "#EXTM3U") -> str:
    """Return a playlist's text. Its paths are absolute, so it can be saved anywhere."""
    files = [Path(os.path.abspath(path)) for path in paths]
    lines = (str(file) if len(f"{file}.".splitlines()) == 1 else file.as_uri() for file in files)
    return "".join(f"{line}\n" for line in (heading, *lines))


def _entries(lines: Iterable[str], folder: str) -> list[str]:
    files = []
    for line in (line.lstrip("\ufeff") for line in lines):
        file = _locate(line, folder)
        if line.strip() and (not line.lstrip().startswith("#") or os.path.isfile(file)):
            files.append(file)
    return files


def _locate(line: str, folder: str) -> str:
    """Return the file that a line names, as it stands or as other systems spell it."""
    if os.path.exists(exact := os.path.join(folder, line)):
        return exact
    name = line.strip()
    if address := re.fullmatch("file://(?:localhost)?(/.*)", name, re.IGNORECASE):
        name = unquote(address[1], errors="surrogateescape")
    slashed = name.strip('"').replace("\\", "/")
    forms = (unicodedata.normalize(form, slashed) for form in ("NFC", "NFD"))
    paths = [os.path.join(folder, spelling) for spelling in (name, slashed, *forms)]
    return next(filter(os.path.exists, paths), paths[0])
