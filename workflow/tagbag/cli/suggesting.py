"""``tagbag suggest``."""

import os
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from tagbag.cli import label_options as labels
from tagbag.cli.listening import PATHS, Cores, Listening, ModelName, Trust, Whole
from tagbag.cli.printing import counted, visible
from tagbag.errors import TagbagError


def _tag_files(paths: list[str], suffixes: tuple[str, ...]) -> list[str]:
    """Tell tag files from music. Beside features, which are tables too, a folder comes first."""
    from tagbag.library.playlists import SUFFIXES

    tables = (".csv", ".tsv", ".csv.gz", ".tsv.gz")
    music = tuple(suffix for suffix in (*suffixes, *SUFFIXES) if suffix not in tables)
    named = (
        path for path in paths[".csv" in suffixes :] if path != "-" and not os.path.isdir(path)
    )
    return [path for path in named if not path.lower().endswith(music)]


def suggest(
    model: ModelName,
    paths: Annotated[
        list[str],
        Argument(metavar="PATH... [TAG_FILE]...", help=f"Music ({PATHS}), and your tag files."),
    ],
    sheet: Annotated[Path, Option("--output", "-o", metavar="SHEET", help="A CSV file to write.")],
    top: Annotated[int, Option(min=1, help="How many songs to suggest.")] = 20,
    folders: labels.Folders = False,
    metadata: labels.Metadata = None,
    blank: labels.Blank = "unknown",
    encoding: labels.Encoding = None,
    clip_column: labels.ClipColumn = None,
    tag_column: labels.TagColumn = None,
    group_column: labels.GroupColumn = None,
    ignore_column: labels.IgnoreColumn = None,
    separator: labels.Separator = None,
    min_clips: labels.MinClips = 1,
    whole: Whole = False,
    cores: Cores = None,
    trust_code: Trust = False,
) -> None:
    """Choose the songs to label next, and write them as a tag file and a playlist.

    They are typical songs of the styles that your labels cover least. Give the tag files and label
    options that you give `train`, and labelled songs are left out. Fill in the sheet's `tags`
    column, and add the sheet to both commands. Its `guesses` are never read as labels.
    """
    options = dict(locals())
    from tagbag.library.sheet import check_sheet, playlist_of, write_sheet
    from tagbag.library.suggestions import common_folder, labelled_files, suggestions
    from tagbag.settings.dataset import DataSetSettings

    check_sheet(sheet)
    listening = Listening(model, cores, trust_code, whole)
    tagger = listening.model
    tag_files = _tag_files(paths, tagger.suffixes)
    if not (music := [path for path in paths if path not in tag_files]):
        raise TagbagError(f"{paths[0]} is no folder, playlist or audio file. Say which music.")
    files = listening.files(music)
    root = common_folder([*filter(os.path.isdir, music), *map(os.path.dirname, files)])
    keys = labels.label_keys(**options, tag_files=[*map(Path, tag_files)])
    settings = DataSetSettings.read(keys | {"audio": root, "min_clips": min_clips}, "suggest")
    labelled = labelled_files(files, settings, root) if settings.has_labels else set()
    if not (songs := suggestions(listening.tagged(files), labelled, top)):
        raise TagbagError("No song is left to label.")
    guesses = {song.path: list(tagger.believed(song.probabilities)) for song in songs}
    write_sheet(sheet, guesses, root if len(music) == 1 and os.path.isdir(music[0]) else None)
    print(visible(f"Wrote {sheet} and {playlist_of(sheet)}: {counted(len(songs), 'song')}."))
    if settings.has_labels:
        print(f"Left out {counted(len(labelled), 'labelled file')}.")
    else:
        print("No labels were given, so no song was left out as labelled.")
    raise Exit(listening.status)
