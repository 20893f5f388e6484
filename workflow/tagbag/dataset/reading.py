"""From a data set's settings to its clips, tags and fixed splits, without opening any audio."""

import os
from pathlib import Path

from tagbag.audio.folder import AUDIO_SUFFIXES, FEATURE_SUFFIXES, find_files
from tagbag.dataset.collection import Clip, Collection
from tagbag.dataset.folds_file import read_splits
from tagbag.dataset.names import ClipIndex, tag_key, tidy
from tagbag.dataset.tables import plain, read_text
from tagbag.dataset.tag_file import Labels, read_tags
from tagbag.errors import TagbagError

NO_FILE = "in the tag file, but no such clip was found"
NO_ROW = "not in the tag file"
NO_FOLD = "not in the folds file"
BAD_NAME = "its file name is not UTF-8"


def read_collection(settings: dict) -> Collection:
    """Read one entry of the configuration's ``datasets``.

    Parameters
    ----------
    settings : dict
        ``audio`` or ``precomputed``, and optionally ``tags``, ``columns``, ``folds`` and
        ``vocabulary``. Without ``tags`` every file is a clip with no tags.
    """
    precomputed = bool(settings.get("precomputed"))
    if precomputed == bool(settings.get("audio")):
        raise TagbagError("A data set needs either 'audio' or 'precomputed'. Give exactly one.")
    source = _path(settings["precomputed" if precomputed else "audio"])
    companions = {
        key: _path(settings[key])
        for key in ("tags", "folds", "vocabulary")
        if isinstance(settings.get(key), str | Path)
    }
    one_file = precomputed and source.is_file()
    root = source.parent if one_file else source
    paths = _rows(source, companions) if one_file else _files(source, precomputed, companions)
    skipped = [(_printable(path), BAD_NAME) for path in paths if _printable(path) != path]
    index = ClipIndex([path for path in paths if _printable(path) == path], root)
    if not index.paths:
        suffixes = FEATURE_SUFFIXES if precomputed else AUDIO_SUFFIXES
        cure = "Give it a row for each" if one_file else f"Files must end in {', '.join(suffixes)}"
        raise TagbagError(f"{source} holds no clips. {cure}.")

    vocabulary = _vocabulary(companions.get("vocabulary", settings.get("vocabulary")))
    if "tags" in companions:
        columns = settings.get("columns") or {}
        labels = read_tags(str(companions["tags"]), columns, index, vocabulary)
    else:
        labels = Labels(dict.fromkeys(range(len(index.paths)), ()), {}, [])
    skipped += [(cell, NO_FILE) for cell in labels.unmatched]
    skipped += [(name, NO_ROW) for at, name in enumerate(index.names) if at not in labels.tags]

    clips = [
        Clip(
            name=index.names[at],
            file=source.name if one_file else index.paths[at],
            row=index.paths[at] if one_file else None,
            group=labels.groups.get(at, ""),
            tags=labels.tags[at],
        )
        for at in sorted(labels.tags, key=index.names.__getitem__)
    ]
    splits = None
    if "folds" in companions:
        splits = read_splits(str(companions["folds"]), index, set(labels.tags))
        placed = set().union(*splits.values())
        skipped += [(clip.name, NO_FOLD) for clip in clips if clip.name not in placed]
        clips = [clip for clip in clips if clip.name in placed]
    return Collection(str(root), precomputed, clips, vocabulary, splits, sorted(skipped))


def _path(setting: str | Path) -> Path:
    return Path(os.path.expanduser(setting))


def _printable(path: str) -> str:
    return path.encode(errors="replace").decode()


def _files(root: Path, precomputed: bool, companions: dict[str, Path]) -> list[str]:
    if not precomputed:
        return find_files(root, AUDIO_SUFFIXES)
    # A tag file kept among the frames has their suffix, but is no clip.
    others = {os.path.relpath(path.resolve(), root.resolve()) for path in companions.values()}
    return [path for path in find_files(root, FEATURE_SUFFIXES) if path not in others]


def _rows(source: Path, companions: dict[str, Path]) -> list[str]:
    from tagbag.dataset.precomputed import list_rows  # brings NumPy, which audio does without

    if "tags" in companions and companions["tags"].resolve() == source.resolve():
        raise TagbagError(
            f"{source} is given as both features and tags, so the tags could be read as "
            "features. Split it into two files."
        )
    return list_rows(source)


def _vocabulary(setting: Path | list | None) -> list[str] | None:
    if setting is None:
        return None
    entries = read_text(setting).split("\n") if isinstance(setting, Path) else setting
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
        where = setting if isinstance(setting, Path) else "The vocabulary"
        raise TagbagError(f"{where} lists no tags. List some, or remove 'vocabulary'.")
    return list(tags.values())
