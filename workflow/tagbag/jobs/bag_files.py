"""A range of bags in a file: what they say of each fold's test clips, and their classifiers."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from tagbag.atomic import replacing

Arrays = Mapping[str, np.ndarray]


def write_bags(path: Path, folds: Sequence[Arrays], states: Sequence[Sequence[Arrays]]) -> None:
    """``folds`` has the fields of each fold's `Tested`, and ``states`` is by fold and bag."""
    arrays: dict[str, Any] = {
        f"{fold}/{name}": array for fold, each in enumerate(folds) for name, array in each.items()
    }
    for fold, bags in enumerate(states):
        for bag, state in enumerate(bags):
            arrays |= {f"state/{fold}/{bag}/{name}": array for name, array in state.items()}
    with replacing(path) as scratch:
        np.savez(scratch, allow_pickle=False, **arrays)


def read_tested(paths: Sequence[Path], fold: int, count: int) -> tuple[np.ndarray, ...]:
    """Return the members and fallbacks of a fold's first ``count`` bags, and its priors."""
    files = [np.load(path) for path in paths]
    by_bag = ([file[f"{fold}/{name}"] for file in files] for name in ("members", "fallbacks"))
    return *(np.concatenate(each)[:count] for each in by_bag), files[0][f"{fold}/priors"]


def read_states(paths: Sequence[Path], fold: int) -> list[dict[str, np.ndarray]]:
    states: dict[tuple[Path, str], dict[str, np.ndarray]] = {}
    for path in paths:
        with np.load(path) as file:
            for key in (key for key in file if key.startswith(f"state/{fold}/")):
                *_, bag, name = key.split("/")
                states.setdefault((path, bag), {})[name] = file[key]
    return list(states.values())
