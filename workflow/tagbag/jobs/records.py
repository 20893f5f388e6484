"""The record that each finished job leaves in the store, and the graph that the records form."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from tagbag.atomic import read_json

SUFFIX = ".job.json"


@dataclass(frozen=True)
class Record:
    path: Path
    rule: str
    inputs: list[str]
    outputs: list[str]


def read_record(path: Path) -> Record | None:
    """A job that did not finish has none, or the empty file that Snakemake leaves for a log."""
    if not (path.is_file() and path.stat().st_size):
        return None
    job = read_json(path)
    return Record(path, job["rule"], job["inputs"], job["outputs"])


def read_records(store: Path) -> list[Record]:
    return list(filter(None, map(read_record, sorted(store.rglob(f"*{SUFFIX}")))))


def makers(records: Iterable[Record], files: Iterable[str]) -> dict[str, Record]:
    """Return the job that made each of ``files``, and each of the files that lead to them."""
    every = {output: record for record in records for output in record.outputs}
    found, pending = {}, list(files)
    while pending:
        if (file := pending.pop()) in every and file not in found:
            found[file] = every[file]
            pending += every[file].inputs
    return found
