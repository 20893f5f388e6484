"""A tag file to fill in, and a playlist of its songs to listen to meanwhile."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from mediafile import MediaFile, UnreadableFileError

from tagbag.atomic import replacing
from tagbag.dataset.cells import write_csv
from tagbag.dataset.tables import read_table
from tagbag.errors import TagbagError
from tagbag.library.playlists import playlist

COLUMNS = ["clip", "tags", "guesses", "artist"]
HEADING = "#EXTM3U\n#PLAYLIST:Songs to label"


def playlist_of(sheet: Path) -> Path:
    return sheet.with_suffix(".m3u")


def check_sheet(sheet: Path) -> None:
    """Refuse to replace anything but a sheet that was never filled in, and its playlist."""
    if sheet.suffix.lower() != ".csv":
        raise TagbagError(f"The sheet is a CSV file, so {sheet} should end in .csv.")
    if sheet.exists() and not _unfilled(sheet):
        raise TagbagError(f"{sheet} exists and may hold your labels. Choose another name.")
    songs = playlist_of(sheet)
    if songs.exists() and not songs.read_bytes().startswith(HEADING.encode()):
        raise TagbagError(f"The sheet's playlist would replace {songs}. Choose another name.")


def write_sheet(sheet: Path, guesses: Mapping[str, Sequence[str]], root: str | None) -> None:
    """Write a row for each path in ``guesses``: relative to ``root``, or else absolute."""
    artists = [_artist(path) for path in guesses]
    width = len(COLUMNS) if any(artists) else len(COLUMNS) - 1
    clips = (os.path.relpath(path, root) if root else os.path.abspath(path) for path in guesses)
    rows = zip(clips, guesses.values(), artists, strict=True)
    check_sheet(sheet)  # again, since the analysis may have taken hours
    write_csv(sheet, COLUMNS[:width], ([c, "", "; ".join(g), a][:width] for c, g, a in rows))
    with replacing(playlist_of(sheet)) as scratch:
        scratch.write_bytes(os.fsencode(playlist(guesses, HEADING)))


def _unfilled(sheet: Path) -> bool:
    with suppress(TagbagError):
        table = read_table(sheet, names=COLUMNS)
        return table.header in (COLUMNS, COLUMNS[:-1]) and not any(table.column(1))
    return False


def _artist(path: str) -> str:
    with suppress(UnreadableFileError):
        return str(MediaFile(path).artist or "")
    return ""
