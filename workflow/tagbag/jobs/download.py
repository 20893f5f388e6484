"""Find or fetch a built-in data set. One that cannot be had is recorded, and fails no run."""

from pathlib import Path
from typing import Any

from tagbag.atomic import write_json
from tagbag.download.obtain import obtain
from tagbag.errors import TagbagError

DOWNLOADS = Path("resources/downloads")


def run(dataset: str, key: str, options: dict[str, Any], source: Path) -> None:
    try:
        status = obtain(dataset, options, DOWNLOADS, source.parent)
    except TagbagError as error:
        print(error)
        status = {"not_run": str(error)}
    write_json(source, status | {"key": key})
