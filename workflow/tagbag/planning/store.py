"""The store: what each key names, and the files through which settings and data enter it."""

import fcntl
import json
import re
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeVar

from tagbag.atomic import write_text
from tagbag.errors import TagbagError
from tagbag.jobs.records import SUFFIX, read_record
from tagbag.locations import ROOT
from tagbag.provenance import code_of, made_by
from tagbag.settings.base import digest

STORE = Path("results/store")
MANIFEST = f"{STORE}/manifests/{{shard}}.json"
LISTING = f"{STORE}/listings/{{listing}}.json"
EXTRAS = {"reference": ("spams", "liblinear"), "embeddings": ("torch", "transformers")}

Named = TypeVar("Named")


def as_json(value: Any) -> str:
    return json.dumps(value, default=lambda settings: settings.model_dump(mode="json"))


def environment_file(name: str) -> str:
    return str(ROOT / "envs" / f"{name}.yaml")


def key(word: str, *values: Any) -> str:
    """Return a wildcard value, such as ``texture-3f9a1c07b2e4``, that names all of ``values``."""
    return f"{re.sub(r'[^A-Za-z0-9.-]', '.', word)[:40]}-{digest(*values)}"


class Store:
    """``writes`` is false on a cluster's nodes, which only look keys up."""

    def __init__(self, *, conda: bool = False, writes: bool = True) -> None:
        self.conda, self.writes = conda, writes
        self._named: dict[str, Any] = {}
        self._written: set[str] = set()

    def __getitem__(self, name: str) -> Any:
        if name not in self._named:
            raise TagbagError(
                f"The config and the data give nothing called {name}. If either has changed "
                "during the run, run again."
            )
        return self._named[name]

    def name(self, name: str, record: Named) -> Named:
        """Let the rules find ``record`` by the wildcard value ``name``."""
        self._named[name] = record
        return record

    def made_by(self, job: str, *modules: str, environment: str = "core") -> dict[str, str]:
        """Return the hash of a job's code, with ``modules``, and the versions of its libraries."""
        modules = f"tagbag.jobs.{job}", *modules
        if not self.conda:
            if not all(map(find_spec, EXTRAS.get(environment, ()))):
                raise TagbagError(
                    f"This config needs the `{environment}` extra. From a clone, run "
                    f"`pip install '.[{environment}]'`; or add `--sdm conda`."
                )
            return made_by(*modules)
        code, libraries = code_of(*modules)
        pins = dict(re.findall(r"([\w-]+)==(\S+)", Path(environment_file(environment)).read_text()))
        return {"code": code, **{name: pins[name] for name in libraries if name in pins}}

    def write(self, path: str, content: Any) -> str:
        """Write a file that jobs read, unless it says this already."""
        if self.writes and path not in self._written:
            file, text = Path(path), as_json(content) + "\n"
            if not file.exists() or file.read_text(encoding="utf-8") != text:
                write_text(file, text)
            self._written.add(path)
        return path

    def request(self, job: str, content: dict[str, Any], name: str = "all", **how: Any) -> str:
        """Return the input that tells a job with fixed output names what to make.

        The file is named after all that decides the outputs. It is made newer than they are
        whenever they came from another request, so times alone show when they are stale.
        """
        content = content | {"made_by": self.made_by(job, **how)}
        # A folder each, since Snakemake remembers a folder as it first saw it.
        path = f"{STORE}/requests/{job}/{name}/{digest(content)}.json"
        if self.writes and path not in self._written:
            record = read_record(STORE / "published" / job / f"{name}{SUFFIX}")
            self.write(path, content)
            if not record or path not in record.inputs:
                Path(path).touch()
        return path

    def lock(self) -> None:
        """Hold the store until this process ends or, unlike with a lock file, is killed."""
        STORE.mkdir(parents=True, exist_ok=True)
        self._lock = open(STORE / ".lock", "w")  # noqa: SIM115
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise TagbagError(
                f"Another run is using {STORE}. Wait for it, or use another folder."
            ) from None
