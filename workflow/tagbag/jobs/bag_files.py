"""A range of bags in a file: what they say of each fold's test clips, and their classifiers."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from tagbag.atomic import replacing
from tagbag.evaluation.out_of_fold import Tested

Arrays = Mapping[str, np.ndarray]


def write_bags(
    path: Path, folds: Mapping[int, Tested], states: Mapping[int, Sequence[Arrays]]
) -> None:
    """Both are by the position of the fold."""
    arrays: dict[str, Any] = {
        f"{fold}/{name}": array
        for fold, each in folds.items()
        for name, array in each._asdict().items()
    }
    for fold, bags in states.items():
        for bag, state in enumerate(bags):
            arrays |= {f"state/{fold}/{bag}/{name}": array for name, array in state.items()}
    with replacing(path) as scratch:
        np.savez(scratch, allow_pickle=False, **arrays)


def read_tested(paths: Sequence[Path], fold: int) -> Tested:
    """Join what successive ranges of bags say of one fold."""
    files = [file for file in map(np.load, paths) if f"{fold}/priors" in file]
    members, fallbacks = (
        np.concatenate([file[f"{fold}/{name}"] for file in files])
        for name in ("members", "fallbacks")
    )
    return Tested(members, fallbacks, files[0][f"{fold}/priors"])


def read_states(paths: Sequence[Path], fold: int) -> list[dict[str, np.ndarray]]:
    states: dict[tuple[Path, str], dict[str, np.ndarray]] = {}
    for path in paths:
        with np.load(path) as file:
            for key in (key for key in file if key.startswith(f"state/{fold}/")):
                *_, bag, name = key.split("/")
                states.setdefault((path, bag), {})[name] = file[key]
    return list(states.values())
