"""Training a bag at a time on pooled clips, and the bags' probabilities for other clips.

The workflow's jobs, `Tagger`, the commands and the bagging estimators all learn through this.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from tagbag.classifiers import multitag
from tagbag.classifiers.bagging import Bagging
from tagbag.classifiers.base import Chosen, Classifier
from tagbag.classifiers.multitag import Clips, Labels, Learner
from tagbag.classifiers.rows import State
from tagbag.dataset.folds import INNER_FOLDS, assign_folds, merge_groups
from tagbag.draws import choose
from tagbag.errors import TagbagError

PooledClip = Sequence[Sequence[np.ndarray]]  # [part][bag] -> (rows, dims)


def joined(pooled: Sequence[PooledClip], bag: int) -> Clips:
    """Return the clips' rows in the ``bag``-th of the bags that were pooled."""
    try:
        return Clips.join([[part[bag] for part in clip] for clip in pooled])
    except ValueError:
        raise TagbagError("The features must have the same dims for every clip.") from None


def in_order_of_content(
    contents: Sequence[str], Y: np.ndarray, groups: Sequence[Any] | None
) -> tuple[list[int], Labels]:
    """Return the clips' order, and their labels in it. NaN in ``Y`` is unknown.

    Clips that are unknown for every tag are left out.
    """
    Y = np.asarray(Y, float)
    order = [at for at in np.argsort(contents, kind="stable") if not np.isnan(Y[at]).all()]
    if not order:
        raise TagbagError("No clip has a known label.")
    names = [""] * len(Y) if groups is None else [*map(group_name, groups)]
    ordered = [contents[at] for at in order]
    merged = merge_groups([names[at] for at in order], ordered)
    return order, Labels(Y[order] > 0, ~np.isnan(Y[order]), merged, np.array(ordered))


def group_name(group: Any) -> str:
    """A clip whose group is missing, as None or NaN, is a group of its own."""
    return "" if group is None or group != group else str(group)


def share_of(labels: Labels, clips: Sequence[int], share: float, seed: int) -> np.ndarray:
    """Return whole groups of ``clips``, as near to ``share`` of them as can be.

    The groups are taken in one random order, so a smaller share lies within a larger.
    """
    _, group, sizes = np.unique(labels.groups[clips], return_inverse=True, return_counts=True)
    order = choose((seed, "train share"), [0], len(sizes), len(sizes))[0]
    count = 1 + np.abs(np.cumsum(sizes[order]) - share * len(clips)).argmin()
    return np.asarray(clips)[np.isin(group, order[:count])]


class TrainingSet:
    """Some clips of a data set, with their inner folds.

    ``pooled`` always has all the clips of the data set, in the order of ``labels``.
    """

    def __init__(self, learner: Learner, labels: Labels, clips: Sequence[int] | np.ndarray):
        self.learner, self.clips, self.labels = learner, np.asarray(clips), labels.of(clips)
        own = self.labels
        self.inner = assign_folds(own.Y, own.groups, INNER_FOLDS, learner.seed, own.known)

    def choose(self, pooled: Sequence[PooledClip]) -> Chosen:
        """Choose C and its like, on clips that were pooled without bagging."""
        if not self.learner.classifier.needs_tuning:
            return {}
        clips = joined([pooled[clip] for clip in self.clips], 0)
        return self.learner.choose(clips, self.labels, self.inner)

    def fit(
        self, pooled: Sequence[PooledClip], bagging: Bagging, bags: range, chosen: Chosen
    ) -> Iterator[State]:
        """Yield a classifier for each of ``bags``, which are those that were pooled."""
        contents = self.labels.contents.tolist()
        for index, bag in enumerate(bags):
            drawn = bagging.clips(contents, bag)
            clips = joined([pooled[clip] for clip in self.clips[drawn].tolist()], index)
            yield self.learner.fit(clips, self.labels, self.inner, drawn, chosen)

    def held_out(
        self, pooled: Sequence[PooledClip], bagging: Bagging, bags: range, chosen: Chosen
    ) -> np.ndarray:
        """Return `members` for these clips, each from classifiers trained on the other inner folds.

        Where all the clips are one group, nothing can be held out, and each gets the priors.
        """
        own, folds = [pooled[clip] for clip in self.clips], np.unique(self.inner)
        if len(folds) == 1:
            return np.broadcast_to(self.labels.priors, (len(bags), 2, *self.labels.Y.shape))
        found = []
        for held in (self.inner == fold for fold in folds):
            rest = TrainingSet(self.learner, self.labels, np.flatnonzero(~held))
            states = list(rest.fit(own, bagging, bags, chosen))
            tested = [own[clip] for clip in np.flatnonzero(held)]
            found.append(members(self.learner.classifier, states, tested))
        by_fold = np.argsort(self.inner, kind="stable")
        return np.concatenate(found, axis=2)[:, :, np.argsort(by_fold)]


def members(
    classifier: Classifier, states: Sequence[State], pooled: Sequence[PooledClip]
) -> np.ndarray:
    """Return (bags, members, clips, tags) probabilities. Classifier k sees each clip's draw k."""
    return np.array(
        [multitag.predict(classifier, state, joined(pooled, k)) for k, state in enumerate(states)]
    )
