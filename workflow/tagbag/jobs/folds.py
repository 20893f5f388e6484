"""Leave out the unusable clips, and split the rest."""

from pathlib import Path

from tagbag.atomic import read_json, write_json
from tagbag.dataset.splits import make_splits


def run(listing: Path, clips: list[Path], folds: Path) -> None:
    inspected = [clip for path in clips for clip in read_json(path)]
    write_json(folds, vars(make_splits(inspected, read_json(listing))))
