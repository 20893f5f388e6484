"""Leave out the unusable clips, join the copies, and split the rest."""

from pathlib import Path

from tagbag.atomic import read_json, write_json
from tagbag.dataset.collection import Collection
from tagbag.dataset.manifest import read_inspected
from tagbag.dataset.splitting import make_splits


def run(listing: Path, clips: list[Path], folds: Path) -> None:
    asked = read_json(listing)
    collection = Collection.from_listing(asked.pop("collection"))
    write_json(folds, vars(make_splits(collection, read_inspected(clips), **asked)))
