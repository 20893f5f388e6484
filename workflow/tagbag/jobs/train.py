"""Train a range of bags in one fold or in each, and store what they say of the test clips."""

from pathlib import Path
from typing import Any

import numpy as np

from tagbag.classifiers.bagging import Bagging
from tagbag.classifiers.multitag import predict
from tagbag.classifiers.rows import State
from tagbag.dataset.splits import EVERYTHING
from tagbag.evaluation.out_of_fold import Tested
from tagbag.jobs.bag_files import write_bags
from tagbag.jobs.stored_clips import Learning, StoredClips
from tagbag.jobs.tune import read_chosen
from tagbag.pipeline.bags import joined

POOLED_AT_ONCE = 100_000  # clips x bags; 400 MB at 1,024 dims


def run(
    instances: list[Path],
    folds: Path,
    labels: Path,
    chosen: list[Path],
    settings: Learning,
    share: float,
    fold: str,
    bagging: dict[str, Any],
    span: list[int],
    bags: Path,
) -> None:
    """The fold `EVERYTHING` is all the clips, which are tested on its inner folds.

    Its classifiers are kept, and so are the baseline's, which a condition may test again.
    """
    clips, draws = StoredClips(instances, folds, settings), Bagging(**bagging)
    names, tuned, whole = clips.splits.of_job(fold), read_chosen(chosen), fold == EVERYTHING
    sets = {at: clips.training_set(labels, name, share) for at, name in names.items()}
    classifier = settings.learner().classifier
    keep = classifier.storable and (whole or (draws.kind == "none" and share == 1))
    members: dict[int, list[np.ndarray]] = {at: [] for at in names}
    fallbacks: dict[int, list[int]] = {at: [] for at in names}
    states: dict[int, list[State]] = {at: [] for at in names}
    wanted, step = range(*span), max(1, POOLED_AT_ONCE // len(clips.splits.names))
    for batch in (wanted[at : at + step] for at in range(0, len(wanted), step)):
        for at, training in sets.items():
            pooled = clips.pool(at, draws, batch)
            test = [pooled[clip] for clip in clips.splits.test.get(names[at], [])]
            asked = pooled, draws, batch, tuned.get(names[at], {})
            members[at] += list(training.held_out(*asked)) if whole and keep else []
            for bag, state in enumerate(training.fit(*asked)):
                members[at] += [predict(classifier, state, joined(test, bag))] if test else []
                fallbacks[at].append(np.sum(~state["learned"]))
                states[at] += [state] if keep else []
    tested = {
        at: Tested(np.array(members[at], "f4"), np.array(fallbacks[at]), training.labels.priors)
        for at, training in sets.items()
    }
    write_bags(bags, tested, states)
