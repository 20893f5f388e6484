"""Where a data set's files are: in the config, or behind a download or the synthesiser."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tagbag.atomic import read_json
from tagbag.dataset.reading import read_collection
from tagbag.download.sources import SOURCES
from tagbag.errors import TagbagError, suggestion
from tagbag.planning.config import DEMO, Config, is_built_in
from tagbag.planning.datasets import DataSet
from tagbag.planning.store import Store, digest

DOWNLOADS = "resources/downloads"


class Pending(Exception):
    """Planning goes on once the job that writes ``result`` has run."""

    def __init__(self, result: str) -> None:
        self.stage, self.key = Path(result).parts[-3:-1]


class Unavailable(Exception):
    """A built-in data set cannot be had. The message says which file to put where."""


@dataclass(frozen=True)
class Found:
    data: DataSet
    stand_ins: list[str] = field(default_factory=list)


def _stamp(entry: dict[str, Any]) -> str:
    """Hash the names, sizes and times of the user's files that an adapter may read."""
    files = []
    for key in ("path", "tags", "folds", "vocabulary"):
        if isinstance(entry.get(key), str):
            path = Path(entry[key]).expanduser().absolute()
            files += [str(path)]
            files += [os.path.join(top, name) for top, _, names in os.walk(path) for name in names]
    stats = {file: os.stat(file) for file in files if os.path.isfile(file)}
    return digest(os.getcwd(), {file: (s.st_size, s.st_mtime_ns) for file, s in stats.items()})


def _spent(result: str) -> bool:
    """Tell whether an earlier run's attempt failed, or its files have since been deleted."""
    if not os.path.exists(result):
        return False
    settings = read_json(result).get("settings")
    paths = (settings[key] for key in ("audio", "precomputed", "tags") if key in settings)
    return not settings or not all(map(os.path.exists, paths))


class Sources:
    def __init__(self, config: Config, store: Store) -> None:
        self.config, self.store = config, store
        self._results: dict[str, str] = {}
        self._found: dict[str, Found] = {}

    def _first_unspent_attempt(self, name: str) -> str:
        entry = self.config.dataset(name)
        if "path" in entry and not Path(entry["path"]).expanduser().exists():
            raise TagbagError(
                f"{entry['path']} does not exist. Correct datasets.{name}.path, or remove it."
            )
        if name == DEMO:
            stage, modules = "synthesise", []
            settings = {"clips": entry.get("clips", 120), "seed": 0}
        else:
            stage, modules = "download", [f"tagbag.download.adapters.{SOURCES[name].adapter}"]
            settings = {"name": name, "options": entry, "stamp": _stamp(entry), "to": DOWNLOADS}
        attempt = 0
        while _spent(
            result := self.store.add(stage, settings | {"attempt": attempt}, modules=modules)
        ):
            attempt += 1
        return result

    def _built_in(self, name: str) -> tuple[dict[str, Any], list[str]]:
        if name not in self._results:
            self._results[name] = self._first_unspent_attempt(name)
        if not os.path.exists(result := self._results[name]):
            raise Pending(result)
        status = read_json(result)
        if "not_run" in status:
            raise Unavailable(status["not_run"])
        own = self.config.dataset(name) if name == DEMO else {}
        return status["settings"] | own, status["stand_ins"]

    def stages(self) -> set[str]:
        """Return the stages that have supplied data."""
        return {Path(result).parts[-3] for result in self._results.values()}

    def find(self, name: str) -> Found:
        """Open a data set by name or, for a corpus, a folder."""
        if name not in self._found:
            entry, stand_ins = self.config.dataset(name), list[str]()
            if is_built_in(name, entry):
                entry, stand_ins = self._built_in(name)
            elif not self.config.knows(name):
                if not Path(name).expanduser().is_dir():
                    known = [*self.config.settings["datasets"], *SOURCES]
                    raise TagbagError(
                        f"The corpus {name!r} is no data set or folder. {suggestion(name, known)}"
                    )
                entry = {"audio": name}
            collection = read_collection(entry)
            if self.store.root.resolve().is_relative_to(Path(collection.root).resolve()) and not (
                collection.precomputed
            ):
                raise TagbagError(
                    f"The results would be written into the audio folder {collection.root}. "
                    "Run from another folder, or name one with --directory."
                )
            data = DataSet(self.store, collection, entry, self.config.settings["seed"])
            self._found[name] = Found(data, stand_ins)
        return self._found[name]

    def corpus(self, choices: str | list[str | None] | None) -> tuple[DataSet | None, list[str]]:
        """Return the first corpus that can be had, and a sentence if it is not the first choice."""
        choices = choices if isinstance(choices, list) else [choices]
        reasons = []
        for choice in choices:
            try:
                data = self.find(choice).data if choice else None
            except Unavailable as reason:
                reasons.append(str(reason))
                continue
            if data and data.collection.precomputed:
                raise TagbagError(f"The corpus {choice} has no audio to learn a dictionary from.")
            used = choice or "each fold's training clips"
            note = f"The dictionary was learned on {used}, standing in for {choices[0]}."
            return data, [note] if reasons else []
        raise Unavailable("The dictionary's corpus cannot be had. " + "\n".join(reasons))
