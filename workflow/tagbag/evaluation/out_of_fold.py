"""From each fold's bags to the predictions that are scored."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tagbag.combining import affinity
from tagbag.dataset.splits import Splits
from tagbag.evaluation.predictions import Predictions


class Tested(NamedTuple):
    """What one fold's classifiers say of its test clips."""

    members: np.ndarray  # (bags, members, clips, tags) probabilities
    fallbacks: np.ndarray  # (bags,) tags that had too few positives, and got their prior
    priors: np.ndarray  # (tags,) in the training clips

    def first(self, K: int) -> "Tested":
        return Tested(self.members[:K], self.fallbacks[:K], self.priors)


def out_of_fold(
    splits: Splits,
    tags: Sequence[str],
    Y: np.ndarray,
    known: np.ndarray,
    folds: Sequence[Tested],
    method: str,
) -> Predictions:
    """Average each fold's bags. ``folds`` follows ``splits.test``, and the labels its clips."""
    rows = np.concatenate(list(splits.test.values()))
    sizes = [len(clips) for clips in splits.test.values()]
    fallbacks = [int(fold.fallbacks.sum()) for fold in folds]
    return Predictions(
        clips=np.array(splits.names)[rows],
        folds=np.repeat(list(splits.test), sizes),
        groups=np.array(splits.groups)[rows],
        tags=np.array(tags),
        truth=Y[rows],
        known=known[rows],
        # As they are stored, so that the stored affinities give these scores again.
        affinity=np.concatenate(
            [affinity(fold.members, method) for fold in folds], dtype=np.float32
        ),
        priors=np.repeat([fold.priors for fold in folds], sizes, axis=0),
        prior_fallbacks=dict(zip(splits.test, fallbacks, strict=True)),
        probabilities=method != "rank",
    )
