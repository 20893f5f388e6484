"""Turning the name of a built-in data set into an ordinary data set entry."""

import csv
from pathlib import Path
from typing import Any

from tagbag.download.adapter import Raw
from tagbag.download.fetch import Unreachable, local_faults, plain_digest
from tagbag.download.gather import Downloads
from tagbag.download.source import Source
from tagbag.download.sources import SOURCES
from tagbag.errors import TagbagError, suggestion
from tagbag.settings.dataset import DataSetSettings

SOURCE_KEYS = ("path", "mirror", "checksums")  # the other keys describe the data set itself


def obtain(name: str, options: dict[str, Any], downloads: Path, prepared: Path) -> dict[str, Any]:
    """Find or fetch a data set, and describe it as ``read_collection`` wants.

    ``options`` is the user's entry for ``name``. ``downloads`` is shared by all data sets, and
    ``prepared`` is this one's own. Returns ``settings``, with absolute paths, and ``stand_ins``:
    sentences on whatever differs from the original's protocol. Raises ``Unreachable`` if the
    data cannot be had, and a plain ``TagbagError`` for any other fault.
    """
    source = _checked(name, options)
    own = Path(options["path"]).expanduser().absolute() if options.get("path") else None
    if own and not own.exists():
        raise TagbagError(f"{own} does not exist. Correct `path` of the data set {name}.")
    if not own and not source.parts:
        raise Unreachable(
            f"{name} has no public audio. If you own a copy, name its folder in the config:\n"
            f"datasets: {{{name}: {{path: FOLDER}}}}"
        )
    folder = Path(downloads).absolute() / source.folder
    store = Downloads(source, folder, options.get("mirror"), options.get("checksums") or {})
    overrides = {key: value for key, value in options.items() if key not in SOURCE_KEYS}
    # What an adapter writes is UTF-8, so `encoding` goes on only with the user's own tag file.
    encoding = overrides.pop("encoding", None) if source.parts and "tags" not in overrides else None
    with local_faults(folder):
        found = store.gather(own)
    try:
        with local_faults(prepared):
            settings, stand_ins = source.prepare(
                Raw(name, found, overrides, Path(prepared).absolute(), encoding)
            )
    except TagbagError:
        raise
    except (ValueError, LookupError, csv.Error) as error:
        raise TagbagError(
            f"The label files of {name} are not laid out as published ({error!r}).\n"
            f"Put good copies in {own or folder}."
        ) from error
    settings["blank"] = "negative"  # as in every published protocol
    changed = [
        key
        for key, value in overrides.items()
        if value != settings.get(key) and key not in (*source.unpublished, "encoding")
    ]
    if changed:
        stand_ins.append(f"The config changes the protocol of {name}: {', '.join(changed)}.")
    return {"settings": _overridden(settings, overrides), "stand_ins": stand_ins}


def _checked(name: str, options: dict[str, Any]) -> Source:
    if name not in SOURCES:
        raise TagbagError(f"{name!r} is not a built-in data set. {suggestion(name, SOURCES)}")
    DataSetSettings.read(options, f"datasets.{name}")
    files = SOURCES[name].file_names
    for file, checksum in (options.get("checksums") or {}).items():
        if file not in files:
            cure = suggestion(file, files) if files else "Remove `checksums`."
            raise TagbagError(f"{name} has no file {file!r} to check. {cure}")
        plain_digest(checksum)
    return SOURCES[name]


def _overridden(settings: dict[str, Any], overrides: dict[str, Any]) -> dict[str, Any]:
    """Apply the user's keys, and drop those of the adapter that would defeat them."""
    rivals = {
        "audio": "precomputed",
        "precomputed": "audio",
        "min_clips": "vocabulary",
        "vocabulary": "min_clips",
        "tags": "columns",
    }
    dropped = {rivals.get(key) for key, value in overrides.items() if value is not None}
    kept = {key: value for key, value in settings.items() if key not in dropped}
    merged = kept | overrides
    if "columns" in kept:
        merged["columns"] = kept["columns"] | (overrides.get("columns") or {})
    return merged
