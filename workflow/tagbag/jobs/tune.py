"""Choose the classifier's ``auto`` settings on non-bagged training clips, in one fold or each."""

from pathlib import Path

from tagbag.atomic import read_json, write_json
from tagbag.classifiers.bagging import Bagging
from tagbag.classifiers.base import Chosen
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
    found = []
    for at, name in clips.splits.of_job(fold).items():
        pooled = clips.pool(at, Bagging(), range(1))
        values = clips.training_set(labels, name, share).choose(pooled)
        found.append({"fold": name, "chosen": values})
    write_json(chosen, found)


def read_chosen(paths: list[Path]) -> dict[str, Chosen]:
    """Return what was chosen, by the name of the fold."""
    return {each["fold"]: each["chosen"] for path in paths for each in read_json(path)}
