"""predictions.npz: every cell's out-of-fold affinities."""

import json
import zipfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from tagbag.atomic import replacing
from tagbag.evaluation.cell import load_affinity, load_baseline
from tagbag.evaluation.grid import CLEAN, NO_BAGGING
from tagbag.evaluation.request import Request
from tagbag.evaluation.variants import in_order

_TEST_SET = ("clips", "folds", "groups", "tags", "truth", "known")


def _arrays(request: Request) -> Iterator[tuple[str, np.ndarray]]:
    yield "variants", np.array([json.dumps(each.sweep) for each in request.variants], dtype=str)
    for index, variant in enumerate(request.variants):
        cells = in_order([cell for cell in variant.cells if cell.in_grid])
        for cell in cells:
            folder = f"{index}/"
            if cell.test != CLEAN:
                folder += f"test-{cell.test}/"
            elif cell.train_share != cells[0].train_share:
                folder += f"share-{cell.train_share}/"
            if cell is cells[0] or cell.test in request.test_on:
                predictions = load_baseline(cell.path).predictions
                yield from ((folder + name, getattr(predictions, name)) for name in _TEST_SET)
            name = f"{cell.bagging}-K{cell.K}-q{cell.q}-r{cell.repeat}"
            affinity = load_affinity(cell.path, cell.K or 1)
            yield folder + ("none" if cell.point == NO_BAGGING else name), affinity


def write_predictions(path: str | Path, request: Request) -> None:
    """Write one npz file, holding one cell at a time."""
    with replacing(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        for name, array in _arrays(request):
            # A bare ZipInfo has a fixed date, so the same scores give the same bytes.
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as file:
                np.save(file, array, allow_pickle=False)
