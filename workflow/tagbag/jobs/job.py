"""What a job is told. The planner writes it as ``job.json`` in the job's folder."""

from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any, Self

from tagbag.atomic import read_json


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
        return cls(**read_json(path))

    def input(self, name: str) -> str:
        """Return the only file of the input called ``name``."""
        (path,) = self.inputs[name]
        return path

    @property
    def result(self) -> str:
        """The one output of a job in the store."""
        return self.outputs["result"]

    def run(self) -> None:
        import_module(f"tagbag.jobs.{self.stage}").run(self)
