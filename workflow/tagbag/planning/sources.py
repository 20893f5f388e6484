"""Where a data set's files are: in the config, or behind a download or the synthesiser."""

import os
from pathlib import Path
from typing import Any

from tagbag.atomic import read_json
from tagbag.audio.folder import find_files
from tagbag.dataset.collection import Collection
from tagbag.dataset.reading import read_collection
from tagbag.download.sources import SOURCES
from tagbag.errors import TagbagError, suggestion
from tagbag.jobs.download import downloaded
from tagbag.planning.datasets import DataSet
from tagbag.planning.experiments import DEMO, entry_of, is_built_in, is_precomputed
from tagbag.planning.store import STORE, Store
from tagbag.settings.base import digest
from tagbag.settings.config import Config
from tagbag.settings.dataset import DataSetSettings
from tagbag.stamps import Stamp, stamp

DOWNLOADED = f"{STORE}/sources/{{dataset}}/source.json"
SYNTHESISED = f"{STORE}/synthetic/{{dataset}}/source.json"


class Unavailable(Exception):
    """A built-in data set cannot be had. The message says which file to put where."""


def _source_file(name: str) -> Path:
    return Path((SYNTHESISED if name == DEMO else DOWNLOADED).format(dataset=name))


def _paths(entry: dict[str, Any], *keys: str) -> list[Path]:
    """Return what the keys name on disk. A vocabulary can be a list of tags, and folds a number."""
    values = [entry.get(key) for key in keys]
    values += entry["tags"] if isinstance(entry.get("tags"), list) else [entry.get("tags")]
    return [Path(value).expanduser() for value in values if isinstance(value, str)]


def _users_files(options: dict[str, Any]) -> dict[str, Stamp | None]:
    """Return the stamps of the user's files that an adapter may read."""
    return {
        str(path / name): stamp(path / name)
        for path in _paths(options, "path", "folds", "vocabulary")
        for name in (find_files(path) if path.is_dir() else [""])
    }


def _still_holds(status: dict[str, Any], name: str, key: str) -> bool:
    """Tell whether an earlier run got the data set under these settings, and from these files."""
    if status["key"] != key or "not_run" in status:
        return False
    # An archive may be deleted once it is unpacked.
    replaced = name != DEMO and not set(downloaded(name)) <= set(status["downloaded"])
    needed = _paths(status["settings"], "audio", "precomputed", "folds", "vocabulary")
    return not replaced and all(map(Path.exists, needed))


class Sources:
    def __init__(self, config: Config, store: Store) -> None:
        self.config, self.store = config, store
        self.keys: dict[str, str] = {}  # of each built-in data set in use
        self.awaited: set[str] = set()  # those that were pending when they were asked for
        self._found: dict[str, DataSet] = {}

    def options(self, name: str) -> dict[str, Any]:
        return entry_of(self.config, name).model_dump(mode="json", exclude_unset=True)

    def _key(self, name: str) -> str:
        entry = entry_of(self.config, name)
        if name == DEMO:
            return digest(entry.clips, self.store.made_by("synthesise"))
        if entry.path and not Path(entry.path).expanduser().exists():
            raise TagbagError(
                f"{entry.path} does not exist. Correct datasets.{name}.path, or remove it."
            )
        code = self.store.made_by("download", SOURCES[name].prepare.__module__)
        return digest(self.options(name), _users_files(self.options(name)), os.getcwd(), code)

    def has_arrived(self, name: str) -> bool:
        return _source_file(name).exists()

    def _built_in(self, name: str) -> DataSet:
        source = _source_file(name)
        if name not in self.keys:
            self.keys[name] = self._key(name)
            stale = source.exists() and not _still_holds(read_json(source), name, self.keys[name])
            if stale and self.store.writes:
                source.unlink()  # its absence is what makes Snakemake fetch, or try again
        if not source.exists():
            self.awaited.add(name)
            empty = Collection("", is_precomputed(self.config, name), [])
            entry = entry_of(self.config, name)
            return DataSet(self.store, empty, entry, self.config.seed, name, pending=True)
        status = read_json(source)
        if "not_run" in status:
            raise Unavailable(status["not_run"])
        own = self.options(name) if name == DEMO else {}
        settings = DataSetSettings.read(status["settings"] | own, f"datasets.{name}")
        return self._opened(settings, name, status["stand_ins"])

    def _opened(self, settings: DataSetSettings, *origin: Any) -> DataSet:
        collection = read_collection(settings)
        root = Path(collection.root).resolve()
        if STORE.resolve().is_relative_to(root) and not collection.precomputed:
            raise TagbagError(
                f"The results would be written into the audio folder {collection.root}. "
                "Run from another folder, or name one with --directory."
            )
        return DataSet(self.store, collection, settings, self.config.seed, *origin)

    def find(self, name: str) -> DataSet:
        """Open a data set by name or, for a corpus, a folder."""
        if name not in self._found or self._found[name].pending:
            if is_built_in(self.config, name):
                self._found[name] = self._built_in(name)
            elif name in self.config.datasets:
                self._found[name] = self._opened(self.config.datasets[name])
            elif Path(name).expanduser().is_dir():
                self._found[name] = self._opened(DataSetSettings(audio=name))
            else:
                known = [*self.config.datasets, *SOURCES]
                raise TagbagError(
                    f"The corpus {name!r} is no data set or folder. {suggestion(name, known)}"
                )
        return self._found[name]

    def find_or_pending(self, name: str) -> DataSet:
        """Like ``find``, for rules that Snakemake reads once more before a dead link drops them."""
        try:
            return self.find(name)
        except Unavailable:
            return self._found[name]

    def corpus(self, choices: tuple[str | None, ...]) -> tuple[DataSet | None, list[str]]:
        """Return the first corpus that can be had, and a sentence if it is not the first choice."""
        reasons, awaited = [], set(self.awaited)
        for choice in choices:
            try:
                data = self.find(choice) if choice else None
            except Unavailable as reason:
                reasons.append(str(reason))
                continue
            if data and data.collection.precomputed:
                raise TagbagError(f"The corpus {choice} has no audio to learn a dictionary from.")
            if data and data.pending and awaited:
                # No corpus is fetched for a data set that may yet turn out to be out of reach.
                self.awaited = awaited
                return None, []
            used = choice or "each fold's training clips"
            note = f"The dictionary was learned on {used}, standing in for {choices[0]}."
            return data, [note] if reasons else []
        raise Unavailable("The dictionary's corpus cannot be had. " + "\n".join(reasons))
