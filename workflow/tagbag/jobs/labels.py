"""Store the tag matrix."""

from pathlib import Path

import numpy as np

from tagbag.atomic import read_json, replacing
from tagbag.dataset.labels import tag_matrix
from tagbag.dataset.splits import Splits


def run(listing: Path, folds: Path, labels: Path) -> None:
    Y, tags, dropped = tag_matrix(Splits.read(folds).names, read_json(listing))
    with replacing(labels) as scratch:
        np.savez(scratch, Y=Y, known=np.ones_like(Y), tags=tags, dropped=np.array(dropped, str))
