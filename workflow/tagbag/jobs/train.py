"""Train a range of bags in every fold, and store their probabilities for the test clips."""

from pathlib import Path
from typing import Any

import numpy as np

from tagbag.atomic import read_json
from tagbag.classifiers.bagging import Bagging
from tagbag.classifiers.multitag import predict
from tagbag.classifiers.rows import State
from tagbag.dataset.splits import EVERYTHING
from tagbag.jobs.bag_files import write_bags
from tagbag.jobs.stored_clips import Learning, StoredClips
from tagbag.pipeline.bags import joined

POOLED_AT_ONCE = 100_000  # clips x bags; 400 MB at 1,024 dims


def run(
    instances: list[Path],
    folds: Path,
    labels: Path,
    chosen: list[Path],
    settings: Learning,
    whole: bool,
    share: float,
    bagging: dict[str, Any],
    span: list[int],
    bags: Path,
) -> None:
    """With ``whole`` the one fold is all the clips, which are tested on its inner folds.

    Its classifiers are kept, and so are the baseline's, which a condition may test again.
    """
    clips, draws = StoredClips(instances, folds, settings), Bagging(**bagging)
    names = [EVERYTHING] if whole else list(clips.splits.test)
    tuned = {each["fold"]: each["chosen"] for each in map(read_json, chosen)}
    sets = [clips.training_set(labels, name, share) for name in names]
    classifier = sets[0].learner.classifier
    keep = classifier.storable and (whole or (draws.kind == "none" and share == 1))
    members: list[list[np.ndarray]] = [[] for _ in names]
    fallbacks: list[list[int]] = [[] for _ in names]
    states: list[list[State]] = [[] for _ in names]
    wanted, step = range(*span), max(1, POOLED_AT_ONCE // len(clips.splits.names))
    for batch in (wanted[at : at + step] for at in range(0, len(wanted), step)):
        for fold, (name, training) in enumerate(zip(names, sets, strict=True)):
            pooled = clips.pool(fold, draws, batch)
            test = [pooled[clip] for clip in clips.splits.test.get(name, [])]
            asked = pooled, draws, batch, tuned.get(name, {})
            members[fold] += list(training.held_out(*asked)) if whole and keep else []
            for bag, state in enumerate(training.fit(*asked)):
                members[fold] += [predict(classifier, state, joined(test, bag))] if test else []
                fallbacks[fold].append(np.sum(~state["learned"]))
                states[fold] += [state] if keep else []
    tested = [
        {
            "members": np.array(found, "f4"),
            "fallbacks": np.array(fallen),
            "priors": each.labels.priors,
        }
        for found, fallen, each in zip(members, fallbacks, sets, strict=True)
    ]
    write_bags(bags, tested, states)
