"""Find or fetch a built-in data set. Only one that cannot be reached leaves the run going."""

from pathlib import Path
from typing import Any

from tagbag.atomic import write_json
from tagbag.download.fetch import Unreachable
from tagbag.download.obtain import obtain
from tagbag.download.sources import SOURCES
from tagbag.download.unpack import stamps_of

DOWNLOADS = Path("resources/downloads")


def downloaded(dataset: str) -> list[str]:
    """Return the stamps of the data set's files among the downloads, which a user may replace."""
    source = SOURCES[dataset]
    return stamps_of([DOWNLOADS / source.folder / name for name in source.file_names])


def run(dataset: str, key: str, options: dict[str, Any], source: Path) -> None:
    try:
        status = obtain(dataset, options, DOWNLOADS, source.parent)
    except Unreachable as error:
        print(error)
        status = {"not_run": str(error)}
    write_json(source, status | {"key": key, "downloaded": downloaded(dataset)})
