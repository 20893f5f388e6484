"""Pooling the clips of a data set whose instances are in shards."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from tagbag.classifiers.bagging import Bagging
from tagbag.classifiers.multitag import Labels, Learner
from tagbag.dataset.splits import Splits
from tagbag.errors import TagbagError
from tagbag.features.pooling import Instances
from tagbag.jobs.shards import reading, stored_codes, stored_frames, stored_pooled
from tagbag.kinds import read_kind
from tagbag.pipeline.bags import PooledClip, TrainingSet, share_of
from tagbag.settings.base import Settings


class Learning(Settings):
    """All of a recipe that is left once its instances are stored."""

    poolings: list[str]
    places: list[int]  # of each part's frames in its shards
    classifier: dict[str, Any]
    seed: int
    solver: str

    def learner(self) -> Learner:
        classifier = read_kind("classifier", self.classifier)
        return Learner.on(classifier, self.poolings, self.seed, self.solver)


def _codebooks(path: Path) -> int:
    """Return how many a shard has codes under, which is none if it has frames."""
    with reading(path) as file:
        return int(file.attrs.get("codebooks", 0))


class StoredClips:
    """``instances`` has the shards of the first part, then those of the second, and so on."""

    def __init__(self, instances: Sequence[Path], folds: Path, settings: Learning) -> None:
        self.settings, self.splits = settings, Splits.read(folds)
        count = len(instances) // len(settings.poolings)
        self._shards = [instances[at : at + count] for at in range(0, len(instances), count)]
        self._latest: dict[int, tuple[Any, dict[str, list[np.ndarray]], int]] = {}

    def _pool_part(self, part: int, book: int | None, bagging: Bagging, bags: range) -> None:
        contents = dict(zip(self.splits.names, self.splits.contents, strict=True))
        pooled, most, pooling = {}, 0, self.settings.poolings[part]
        shards = self._shards[part]
        self._latest.pop(part, None)
        stored: Iterable[tuple[str, Instances]] = ()
        if book is None:
            frames = stored_frames(shards, self.settings.places[part])
            stored = ((name, rows[:]) for name, rows in frames)
        elif pooling == "sum-sqrt" and bagging.kind != "intra":
            pooled = {name: [row] * len(bags) for name, row in stored_pooled(shards, book)}
        else:
            stored = stored_codes(shards, book)
        for name, instances in stored:
            if name in contents:
                pooled[name] = bagging.pool(instances, contents[name], pooling, bags)
                most = max(most, instances.shape[0])
        self._latest[part] = (book, bags), pooled, most

    def pool(
        self, fold: int, bagging: Bagging, bags: range, clips: Sequence[int] | None = None
    ) -> list[PooledClip]:
        """Pool all clips, or some, under the codebooks of the fold at this position.

        A part that has no codebook for each fold is pooled once for all of them.
        """
        for part, shards in enumerate(self._shards):
            book = {0: None, 1: 0}.get(_codebooks(shards[0]), fold)
            if part not in self._latest or self._latest[part][0] != (book, bags):
                self._pool_part(part, book, bagging, bags)
        latest = [self._latest[part] for part in range(len(self._shards))]
        bagging.check(max(most for *_, most in latest))
        names = self.splits.names if clips is None else [self.splits.names[at] for at in clips]
        try:
            return [[pooled[name] for _, pooled, _ in latest] for name in names]
        except KeyError as lost:
            raise TagbagError(
                f"The clip {lost} was usable at first, but gave no frames. If a degradation "
                "silenced it, use a milder one; else delete results/store/frames and run again."
            ) from None

    def training_set(self, labels: Path, fold: str, share: float) -> TrainingSet:
        """Return ``share`` of the training clips of the fold that has this name."""
        splits, stored = self.splits, np.load(labels)
        every = Labels(
            stored["Y"], stored["known"], *map(np.array, (splits.groups, splits.contents))
        )
        clips = share_of(every, splits.train[fold], share, self.settings.seed)
        return TrainingSet(self.settings.learner(), every, clips)
