"""Apply the baseline's stored classifiers to other test clips: degraded, or another data set's."""

from pathlib import Path

import numpy as np

from tagbag.classifiers.bagging import Bagging
from tagbag.evaluation.out_of_fold import Tested
from tagbag.jobs.bag_files import read_states, read_tested, write_bags
from tagbag.jobs.stored_clips import Learning, StoredClips
from tagbag.jobs.tune import read_chosen
from tagbag.pipeline.bags import members


def run(
    trained: list[Path],
    instances: list[Path],
    folds: Path,
    labels: Path,
    chosen: list[Path],
    test_instances: list[Path],
    test_folds: Path,
    test_labels: Path,
    settings: Learning,
    bags: Path,
) -> None:
    """No file can hold an outside classifier, so that one is fitted again from ``instances``."""
    test, classifier = (
        StoredClips(test_instances, test_folds, settings),
        settings.learner().classifier,
    )
    clips = StoredClips(instances, folds, settings) if instances else None
    tuned = read_chosen(chosen)
    columns = np.isin(np.load(labels)["tags"], np.load(test_labels)["tags"])
    tested, once = {}, (Bagging(), range(1))
    for fold, (name, test_clips) in enumerate(test.splits.test.items()):
        if clips:
            training = clips.training_set(labels, name, 1)
            states = list(training.fit(clips.pool(fold, *once), *once, tuned.get(name, {})))
        else:
            states = read_states(trained, fold)
        found = members(classifier, states, test.pool(fold, *once, test_clips))
        fallbacks = np.array([np.sum(~states[0]["learned"][columns])])
        priors = read_tested(trained, fold).priors[columns]
        tested[fold] = Tested(found[..., columns].astype("f4"), fallbacks, priors)
    write_bags(bags, tested, {})
