"""From a data set's settings to its clips, tags and fixed splits, without decoding any audio."""

import os
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from tagbag.audio.folder import AUDIO_SUFFIXES, FEATURE_SUFFIXES, count_by_suffix, list_folder
from tagbag.dataset.collection import Clip, Collection, Reading
from tagbag.dataset.folds_file import read_splits
from tagbag.dataset.names import ClipIndex
from tagbag.dataset.sources import Family, Source, combine, read_folders
from tagbag.dataset.spelling import tag_key, tidy
from tagbag.dataset.tables import plain, read_text
from tagbag.dataset.tag_file import read_tag_files
from tagbag.errors import TagbagError
from tagbag.settings.dataset import DataSetSettings

NO_ROW = "not in the tag file"
NO_LABEL = "unlabelled"
NO_FOLD = "not in the folds file"
BAD_NAME = "its file name is not UTF-8"


def read_collection(settings: DataSetSettings) -> Collection:
    """Read one entry of the configuration's ``datasets``.

    Without a source of labels, every file is a clip with no tags.

    Raises
    ------
    TagbagError
        If a file is malformed, or could be read in two ways.
    """
    precomputed = bool(settings.precomputed)
    if precomputed == bool(settings.audio):
        raise TagbagError("A data set needs either 'audio' or 'precomputed'. Give exactly one.")
    place = _path(settings.audio or settings.precomputed or "")
    one_file = precomputed and place.is_file()
    root = place.parent if one_file else place
    paths, others = (_rows(place, settings), []) if one_file else _files(place, settings)
    if all(_printable(path) != path for path in paths):
        suffixes = FEATURE_SUFFIXES if precomputed else AUDIO_SUFFIXES
        cure = "Give it a row for each" if one_file else f"Files must end in {', '.join(suffixes)}"
        only = f", only {count_by_suffix(others)}" if others else ""
        raise TagbagError(f"{place} holds no clips{only}. {cure}.")
    found = label_clips(paths, settings, root)
    if one_file:
        clips = [replace(clip, file=place.name, row=clip.file) for clip in found.clips]
        return replace(found, clips=clips)
    features = _feature_names(root, found.clips) if precomputed else ()
    reading = replace(found.reading, passed_over=count_by_suffix(others))
    return replace(found, features=features, reading=reading)


def label_clips(paths: list[str], settings: DataSetSettings, root: Path = Path()) -> Collection:
    """Join the sources of labels to clips with these paths, which need not be files."""
    index = ClipIndex([path for path in paths if _printable(path) == path], root)
    vocabulary = _vocabulary(settings)
    sources = _sources(root, index, settings, vocabulary)
    listed = set().union(*(source.clips for source in sources))
    families = _families(sources, listed, settings, vocabulary) if sources else []
    labelled = _labelled(families, settings) if sources else set(range(len(index.paths)))
    clips = _clips(sorted(labelled, key=index.names.__getitem__), index, sources, families)

    skipped = {name: NO_LABEL if at in listed else NO_ROW for at, name in enumerate(index.names)}
    skipped |= {name: reason for source in sources for name, reason in source.skipped}
    skipped |= {_printable(path): BAD_NAME for path in paths if _printable(path) != path}
    splits = None
    if isinstance(settings.folds, str):
        splits = read_splits(str(_path(settings.folds)), index, labelled)
    placed = set().union(*splits.values()) if splits else {clip.name for clip in clips}
    skipped |= {clip.name: NO_FOLD for clip in clips}
    reading = Reading(
        sources=tuple(source.reading for source in sources),
        blank=settings.blank,
        unlabelled=len(index.paths) - len(clips),
        skipped=tuple(sorted(pair for pair in skipped.items() if pair[0] not in placed)),
    )
    return Collection(
        root=str(root),
        precomputed=bool(settings.precomputed),
        clips=clips,
        families=[tuple(sorted(family.positives)) for family in families],
        vocabulary=vocabulary,
        min_clips=settings.min_clips,
        splits=splits,
        reading=reading,
    )


def _path(setting: str) -> Path:
    return Path(os.path.expanduser(setting))


def _printable(path: str) -> str:
    return path.encode(errors="replace").decode()


def _files(root: Path, settings: DataSetSettings) -> tuple[list[str], list[str]]:
    """Return the clips' files and the others. A tag file that is kept among them is neither."""
    named = [
        one for one in (*settings.tags, settings.folds, settings.vocabulary) if type(one) is str
    ]
    own = {os.path.relpath(_path(path).resolve(), root.resolve()) for path in named}
    files, others = list_folder(root, FEATURE_SUFFIXES if settings.precomputed else AUDIO_SUFFIXES)
    return [path for path in files if path not in own], [path for path in others if path not in own]


def _rows(table: Path, settings: DataSetSettings) -> list[str]:
    from tagbag.dataset.precomputed import list_rows  # brings NumPy, which audio does without

    if any(_path(path).resolve() == table.resolve() for path in settings.tags):
        raise TagbagError(
            f"{table} is given as both features and tags, so the tags could be read as "
            "features. Split it into two files."
        )
    return list_rows(table)


def _feature_names(root: Path, clips: list[Clip]) -> tuple[str, ...]:
    from tagbag.dataset.precomputed import usual_columns

    return usual_columns([root / clip.file for clip in clips])


def _sources(
    root: Path, index: ClipIndex, settings: DataSetSettings, vocabulary: list[str] | None
) -> list[Source]:
    paths = list(dict.fromkeys(str(_path(path)) for path in settings.tags))
    sources = read_tag_files(paths, index, settings, vocabulary)
    if settings.folders:
        sources.append(read_folders(index.paths))
    if settings.metadata or (settings.folders and settings.columns.group and not paths):
        if settings.precomputed:
            raise TagbagError("Precomputed features have no `metadata`. Give a tag file.")
        from tagbag.dataset.metadata import read_metadata

        sources.append(read_metadata(str(root), index, settings, vocabulary))
    return sources


def _families(
    sources: list[Source], listed: set[int], settings: DataSetSettings, vocabulary: list[str] | None
) -> list[Family]:
    families = [family for source in sources for family in source.families]
    names = " and ".join(source.reading.name for source in sources)
    found = [tag for family in families for tag, clips in family.positives.items() if clips]
    if not found:
        cures = {
            "file": "Check columns.tags (--tag-column).",
            "folders": "Put each class's files in a folder of their own.",
            "metadata": f"No file has your own {' or '.join(settings.metadata)}.",
        }
        raise TagbagError(f"Reading {names} gives no clip a tag. {cures[sources[0].reading.kind]}")
    if settings.blank == "negative":
        everyone = frozenset(listed)
        families = [Family(family.positives, everyone) for family in families]
    if not (families := combine(families, vocabulary)):
        raise TagbagError(
            f"Reading {names} gives no tag of the vocabulary, but {min(found)!r} and the like. "
            "Check vocabulary and columns.tags."
        )
    return families


def _labelled(families: list[Family], settings: DataSetSettings) -> set[int]:
    """Return the clips on which a tag is known, not counting tags that are too rare to keep."""
    least = 0 if settings.vocabulary is not None else settings.min_clips
    kept = [one for one in families if max(map(len, one.positives.values())) >= least]
    return set().union(*(family.known for family in kept or families))


def _clips(
    order: list[int], index: ClipIndex, sources: list[Source], families: list[Family]
) -> list[Clip]:
    tags = defaultdict(list)
    for family in families:
        for tag, clips in family.positives.items():
            for clip in clips:
                tags[clip].append(tag)
    return [
        Clip(
            name=index.names[at],
            file=index.paths[at],
            groups=tuple(sorted({source.groups[at] for source in sources if at in source.groups})),
            tags=tuple(sorted(tags[at])),
            unknown=tuple(n for n, family in enumerate(families) if at not in family.known),
        )
        for at in order
    ]


def _vocabulary(settings: DataSetSettings) -> list[str] | None:
    if (setting := settings.vocabulary) is None:
        return None
    entries = read_text(_path(setting)).split("\n") if isinstance(setting, str) else setting
    tags: dict[str, str] = {}
    for entry in entries:
        if entry is None or isinstance(entry, bool):
            raise TagbagError(
                f"The vocabulary has {entry}, which is how YAML reads words such as no, on and "
                "null. Put that tag in quotes."
            )
        if tag := tidy(plain(str(entry))):
            tags.setdefault(tag_key(tag), tag)
    if not tags:
        where = setting if isinstance(setting, str) else "The vocabulary"
        raise TagbagError(f"{where} lists no tags. List some, or remove 'vocabulary'.")
    return list(tags.values())
