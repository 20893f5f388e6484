"""Make the demo's synthetic collection."""

import shutil
from pathlib import Path

from tagbag.atomic import write_json
from tagbag.dataset.synthetic import synthesise


def run(key: str, clips: int, source: Path) -> None:
    folder = source.parent
    shutil.rmtree(folder / "audio", ignore_errors=True)
    synthesise(folder, clips=clips, seed=0)
    settings = {"audio": str(folder / "audio"), "tags": str(folder / "tags.csv")}
    write_json(source, {"settings": settings, "stand_ins": [], "key": key})
