"""What the rules ask of the plan.

A rule of the store learns all it needs from its job file. A job on a cluster node therefore reads
no data set and plans nothing.
"""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from tagbag.atomic import remove_leftovers
from tagbag.errors import TagbagError
from tagbag.jobs.job import Job
from tagbag.locations import PACKAGE, ROOT
from tagbag.planning.config import read_config, refuse_repeated_keys
from tagbag.planning.plan import Plan
from tagbag.planning.published import PUBLISHED
from tagbag.planning.sources import Pending, Unavailable
from tagbag.planning.store import STORE, Store

EXTRAS = {"reference": ("spams", "liblinear"), "embeddings": ("torch", "transformers")}

Wildcards = Any


def environment_of(job: Job) -> str:
    settings = job.settings
    if settings.get("extractor", {}).get("kind") == "embeddings":
        return "embeddings"
    sections = settings, settings.get("words", {}), settings.get("classifier", {})
    return "reference" if any(s.get("solver") == "reference" for s in sections) else "core"


class Rules:
    published = PUBLISHED

    def __init__(
        self,
        config: dict[str, Any],
        checkpoints: Any,
        *,
        files: list[str | Path],
        in_conda: bool,
        main_process: bool,
    ) -> None:
        self.checkpoints, self.store = checkpoints, Store(STORE)
        self._read = cache(Job.read)
        self._conda = in_conda
        # Written into the rules' command, these paths would rerun everything whenever they moved.
        os.environ["TAGBAG_PYTHON"] = "python" if in_conda else sys.executable
        os.environ["TAGBAG_JOB"] = str(PACKAGE / "jobs" / "__main__.py")
        # Else glibc hands freed arrays back, and a tenth of a job's time goes on new pages.
        os.environ.setdefault("MALLOC_MMAP_THRESHOLD_", str(32 << 20))
        os.environ.setdefault("MALLOC_TRIM_THRESHOLD_", str(128 << 20))
        if main_process:
            with self._planning():
                for file in files:
                    refuse_repeated_keys(Path(file))
                self.plan = Plan(read_config(config), self.store)
                self.plan.check()

    @contextmanager
    def _planning(self) -> Iterator[None]:
        """Stop on a user's mistake with its message alone; else save what was planned."""
        try:
            yield
            for extra in (
                set() if self._conda else set(map(environment_of, self.store.jobs.values()))
            ):
                if not all(map(find_spec, EXTRAS.get(extra, ()))):
                    raise TagbagError(
                        f"This config needs the `{extra}` extra. From a clone, run "
                        f"`pip install '.[{extra}]'`; or add `--sdm conda`."
                    )
            self.store.save()
        except (TagbagError, Unavailable, OSError) as error:
            sys.exit(f"tagbag: {error}")
        except Pending as pending:
            self.store.save()
            getattr(self.checkpoints, pending.stage).get(key=pending.key)

    def result(self, stage: str) -> str:
        return self.store.pattern(stage)

    def others(self, stage: str, *named: str) -> dict[str, str]:
        """Return a stage's published files, less those that its rule names itself."""
        return {key: path for key, path in PUBLISHED[stage].items() if key not in named}

    def log(self, stage: str) -> str:
        return self.store.pattern(stage, "log.txt")

    def benchmark(self, stage: str) -> str:
        return self.store.pattern(stage, "benchmark.tsv")

    def job(self, stage: str) -> Callable[[Wildcards], str]:
        """Return the function from a rule's wildcards to its job file."""

        def file(wildcards: Wildcards) -> str:
            if stage not in PUBLISHED:
                return self.store.pattern(stage, "job.json").format(key=wildcards.key)
            with self._planning():
                path: str = getattr(self.plan, stage)(**wildcards)
            return path

        return file

    def needs(self, stage: str, name: str) -> Callable[[Wildcards], list[str]]:
        return lambda wildcards: self._read(self.job(stage)(wildcards)).inputs.get(name, [])

    def environment(self, stage: str) -> Callable[[Wildcards], str]:
        def file(wildcards: Wildcards) -> str:
            job = self._read(self.job(stage)(wildcards))
            return str(ROOT / "envs" / f"{environment_of(job)}.yaml")

        return file

    def memory(self, stage: str) -> Callable[[Wildcards], int]:
        """Return the function that gives the megabytes of a job that holds a whole data set."""
        return lambda wildcards: self._read(self.job(stage)(wildcards)).context["mem_mb"]

    def targets(self, _: Wildcards) -> list[str]:
        with self._planning():
            jobs = self.plan.everything()
        return [path for job in jobs for path in self.store.jobs[job].outputs.values()]

    def start(self) -> None:
        with self._planning():
            self.store.lock()
        remove_leftovers(self.store.root.parent)

    def finish(self) -> None:
        for notice in self.plan.notices():
            print(notice, file=sys.stderr)
