"""The store: a folder for each job, named after a hash of what determines the job's result."""

import fcntl
import hashlib
import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from tagbag.atomic import write_text
from tagbag.errors import TagbagError
from tagbag.jobs.job import Job
from tagbag.planning.code import code_hash

STORE = "results/store"

# The one file that each stage writes into its job's folder.
RESULTS = {
    "synthesise": "source.json",
    "download": "source.json",
    "inspect": "clips.json",
    "folds": "folds.json",
    "labels": "labels.npz",
    "frame": "frames.shard",
    "dictionary": "codebook.npz",
    "encode": "codes.shard",
    "tune": "chosen.json",
    "train": "bags.npz",
    "evaluate": "cells.json",
    "export": "model.tagbag",
}


def job_file(result: str) -> str:
    return str(Path(result).with_name("job.json"))


def digest(*values: Any) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:16]


class Store:
    """Collects jobs, each after those that it needs."""

    def __init__(self, root: str | Path, fewest_shards: int = 2) -> None:
        self.root, self.fewest_shards = Path(root), fewest_shards
        self.jobs: dict[str, Job] = {}  # by the path of their job.json
        self.bag_ranges: dict[str, dict[int, int]] = {}  # per family of train jobs: first to last
        self._saved: set[str] = set()

    def pattern(self, stage: str, file: str | None = None) -> str:
        return f"{self.root}/{stage}/{{key}}/{file or RESULTS[stage]}"

    def key(
        self, stage: str, settings: Any, inputs: Mapping[str, list[str]], modules: Iterable[str]
    ) -> str:
        return digest(settings, inputs, code_hash(f"tagbag.jobs.{stage}", *modules))

    def add(
        self,
        stage: str,
        settings: dict[str, Any],
        inputs: dict[str, list[str]] | None = None,
        *,
        modules: Iterable[str] = (),
        context: dict[str, Any] | None = None,
        key: str | None = None,
    ) -> str:
        """Add a job and return the path of its result. ``modules`` are those it loads by name."""
        inputs = inputs or {}
        folder = f"{self.root}/{stage}/{key or self.key(stage, settings, inputs, modules)}"
        result = f"{folder}/{RESULTS[stage]}"
        job = Job(stage, settings, inputs, {"result": result}, context or {})
        self.jobs[f"{folder}/job.json"] = job
        return result

    def add_published(
        self,
        stage: str,
        settings: dict[str, Any],
        inputs: dict[str, list[str]],
        outputs: dict[str, str],
    ) -> str:
        """Add a job whose outputs have fixed names outside the store. Return its job file."""
        path = f"{self.root}/{stage}/{self.key(stage, [settings, outputs], inputs, ())}/job.json"
        self.jobs[path] = Job(stage, settings, inputs, outputs)
        return path

    def needed(self, files: Iterable[str]) -> dict[str, Job]:
        """Return these jobs and all that lead to them, in the order in which they were added."""
        makers = {out: file for file, job in self.jobs.items() for out in job.outputs.values()}
        found, pending = set(), list(files)
        while pending:
            if (file := pending.pop()) not in found:
                found.add(file)
                pending += [makers[p] for paths in self.jobs[file].inputs.values() for p in paths]
        return {file: job for file, job in self.jobs.items() if file in found}

    def lock(self) -> None:
        """Hold the store until this process ends or, unlike with a lock file, is killed."""
        self._lock = open(self.root / ".lock", "w")  # noqa: SIM115
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise TagbagError(
                f"Another run is using {self.root}. Wait for it, or use another folder."
            ) from None

    def save(self) -> None:
        """Write the job files that are new or changed."""
        for name in self.jobs.keys() - self._saved:
            path, text = Path(name), json.dumps(vars(self.jobs[name])) + "\n"
            if not path.exists() or path.read_text(encoding="utf-8") != text:
                write_text(path, text)
            self._saved.add(name)
