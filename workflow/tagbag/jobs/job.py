"""What a job is told. The planner writes it as ``job.json`` in the job's folder."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self


@dataclass(frozen=True)
class Job:
    """One run of ``tagbag.jobs.<stage>.run``.

    ``settings`` and ``inputs`` decide the result, and so the job's key. ``context`` holds what
    does not, such as where the audio folder is today.
    """

    stage: str
    settings: dict[str, Any]
    inputs: dict[str, list[str]]
    outputs: dict[str, str]
    context: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def read(cls, path: str | Path) -> Self:
        return cls(**json.loads(Path(path).read_text(encoding="utf-8")))

    def input(self, name: str) -> str:
        """Return the only file of the input called ``name``."""
        (path,) = self.inputs[name]
        return path
