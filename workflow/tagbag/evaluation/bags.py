"""From stored bags to the predictions of their first K."""

from collections.abc import Iterator

import numpy as np

from tagbag.classifiers.combining import combine
from tagbag.dataset.splits import Splits
from tagbag.evaluation.cell import Predictions


def averaged(
    bags: list[str], folds: str, labels: str, counts: list[int], method: str
) -> Iterator[Predictions]:
    """Yield the mean affinities of the first K bags, for each K in the rising ``counts``."""
    splits, stored = Splits.read(folds), np.load(labels)
    Y, sizes = stored["Y"], [len(clips) for clips in splits.test.values()]
    rows = np.concatenate(list(splits.test.values()))
    priors = np.repeat([Y[splits.train[fold]].mean(axis=0) for fold in splits.test], sizes, axis=0)
    total, fallen, K = np.zeros(priors.shape), np.zeros(len(sizes), int), 0
    for file in map(np.load, bags):
        for members, fallbacks in zip(file["members"], file["fallbacks"], strict=True):
            by_fold = np.split(members, np.cumsum(sizes)[:-1], axis=1)
            total += np.concatenate([combine(fold, method) for fold in by_fold])
            fallen += fallbacks
            if (K := K + 1) in counts:
                yield Predictions(
                    clips=np.array(splits.names)[rows],
                    folds=np.repeat(list(splits.test), sizes),
                    groups=np.array(splits.groups)[rows],
                    tags=stored["tags"],
                    truth=Y[rows],
                    affinity=total / K,
                    priors=priors,
                    prior_fallbacks=dict(zip(splits.test, fallen.tolist(), strict=True)),
                    probabilities=method != "rank",
                )
