"""Pooling and training on a data set whose instances are in shards."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from tagbag.atomic import read_json
from tagbag.classifiers import multitag
from tagbag.classifiers.bagging import Bagging
from tagbag.classifiers.multitag import Clips, Labels
from tagbag.classifiers.rows import State
from tagbag.dataset.splits import Splits
from tagbag.errors import TagbagError
from tagbag.features.pooling import Instances
from tagbag.jobs.job import Job
from tagbag.shards import read_shards
from tagbag.words.storage import read_codes

POOLED_AT_ONCE = 100_000  # clips x bags; 400 MB at 1,024 dims

Pooled = list[list[np.ndarray]]  # [clip][bag] -> (rows, dims), for one part


def _instances(part: dict[str, Any], book: str) -> Iterator[tuple[str, Instances]]:
    for shard in read_shards(part["files"]):
        if "words" in part:
            yield from read_codes(shard, book, part["words"]["atoms"])
        else:
            yield from ((name, shard.read(name)) for name in shard)


class StoredData:
    """The inputs that the ``tune``, ``train`` and ``export`` jobs have in common."""

    def __init__(self, job: Job) -> None:
        self.settings = job.settings
        self.splits = Splits.read(job.input("folds"))
        with np.load(job.input("labels")) as labels:
            self.Y, self.tags = labels["Y"], labels["tags"].tolist()
            self._inner = dict(zip(self.splits.train, labels["inner"], strict=True))
        self._chosen = {t["fold"]: t["chosen"] for t in map(read_json, job.inputs.get("tuned", []))}
        self.bagging = Bagging(**job.settings.get("bagging", {}))
        self._latest: dict[int, tuple[Any, Pooled, int]] = {}

    def _pool_part(
        self, part: dict[str, Any], book: str, bags: Sequence[int]
    ) -> tuple[Pooled, int]:
        """Return the pooled clips, and the most instances that one has."""
        contents = dict(zip(self.splits.names, self.splits.contents, strict=True))
        pooled, most = {}, 0
        for name, instances in _instances(part, book):
            if name in contents:
                pooled[name] = self.bagging.pool(instances, contents[name], part["pooling"], bags)
                most = max(most, instances.shape[0])
        if lost := contents.keys() - pooled.keys():
            raise TagbagError(
                f"The clip {min(lost)} could be read at first, but not when it was framed. "
                f"Delete {part['files'][0].rsplit('/', 3)[0]}/frame and run again."
            )
        if len({bags[0].shape[1] for bags in pooled.values()}) > 1:
            raise TagbagError("The extractor must return the same number of dims for every clip.")
        return [pooled[name] for name in self.splits.names], most

    def _pool(self, fold: str, bags: Sequence[int]) -> list[Pooled]:
        """Pool each part, unless the previous fold's result holds for this one too."""
        for index, part in enumerate(self.settings["parts"]):
            book = fold if fold in part.get("codebooks", {}) else ""
            if index not in self._latest or self._latest[index][0] != (book, bags):
                self._latest.pop(index, None)
                self._latest[index] = (book, bags), *self._pool_part(part, book, bags)
        latest = [self._latest[index] for index in range(len(self._latest))]
        self.bagging.check(max(most for *_, most in latest))
        return [pooled for _, pooled, _ in latest]

    def _labels(self, fold: str) -> Labels:
        return Labels(self.Y, np.array(self.splits.groups), self._inner[fold])

    def tune(self, fold: str) -> dict[str, Any]:
        train = self.splits.train[fold]
        clips = _select(self._pool(fold, [0]), train, 0)
        return multitag.tune(
            clips, self._labels(fold), np.array(train), self.settings["classifier"]
        )

    def fit_bags(self) -> Iterator[tuple[str, State, Clips | None]]:
        """Yield each fold's bags in order: the fold, the classifier, and its pooled test clips."""
        bags = range(*self.settings["bags"])
        step = max(1, POOLED_AT_ONCE // len(self.Y))
        for batch in (bags[at : at + step] for at in range(0, len(bags), step)):
            for fold in self.settings["folds"]:
                yield from self._fit_fold(fold, batch)

    def _fit_fold(self, fold: str, bags: range) -> Iterator[tuple[str, State, Clips | None]]:
        settings = self.settings["classifier"] | self._chosen.get(fold, {})
        train, test = np.array(self.splits.train[fold]), self.splits.test.get(fold)
        pooled, labels = self._pool(fold, bags), self._labels(fold)
        contents = [self.splits.contents[clip] for clip in train]
        for index, bag in enumerate(bags):
            drawn = train[self.bagging.clips(contents, bag)]
            state = multitag.fit(_select(pooled, drawn.tolist(), index), labels, drawn, settings)
            yield fold, state, _select(pooled, test, index) if test else None


def _select(parts: list[Pooled], clips: Sequence[int], bag: int) -> Clips:
    return Clips.join([[part[clip][bag] for part in parts] for clip in clips])
