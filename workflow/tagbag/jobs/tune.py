"""Choose the classifier's ``auto`` settings on one fold's non-bagged training clips."""

from pathlib import Path

from tagbag.atomic import read_json, write_json
from tagbag.classifiers.bagging import Bagging
from tagbag.classifiers.base import Chosen
from tagbag.dataset.splits import EVERYTHING
from tagbag.jobs.stored_clips import Learning, StoredClips


def run(
    instances: list[Path],
    folds: Path,
    labels: Path,
    settings: Learning,
    share: float,
    fold: str,
    chosen: Path,
) -> None:
    clips = StoredClips(instances, folds, settings)
    name = clips.splits.named(fold)
    pooled = clips.pool(0 if fold == EVERYTHING else int(fold), Bagging(), range(1))
    found = clips.training_set(labels, name, share).choose(pooled)
    write_json(chosen, {"fold": name, "chosen": found})


def read_chosen(paths: list[Path]) -> dict[str, Chosen]:
    """Return what was chosen, by the name of the fold."""
    return {each["fold"]: each["chosen"] for each in map(read_json, paths)}
