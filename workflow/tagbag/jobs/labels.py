"""Store which clips have each tag, and on which it is known."""

from pathlib import Path

import numpy as np

from tagbag.atomic import read_json, replacing
from tagbag.dataset.collection import Collection
from tagbag.dataset.splits import Splits
from tagbag.dataset.splitting import labels_of


def run(listing: Path, folds: Path, labels: Path) -> None:
    found = labels_of(Collection.from_listing(read_json(listing)), Splits.read(folds))
    with replacing(labels) as scratch:
        np.savez(scratch, Y=found.Y, known=found.known, tags=found.tags)
