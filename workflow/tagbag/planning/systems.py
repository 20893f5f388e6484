"""The keys of a system, which is one recipe on one data set, and of the tests that it is put to."""

from dataclasses import dataclass
from typing import Any

from tagbag.classifiers.bagging import Bagging
from tagbag.dataset.spelling import lead_artist_key
from tagbag.dataset.splits import EACH, EVERYTHING
from tagbag.kinds import module_of
from tagbag.planning.datasets import DataSet
from tagbag.planning.experiments import Variant
from tagbag.planning.sources import Sources
from tagbag.planning.store import LISTING, key
from tagbag.planning.streams import Coding, Framing, coding, environment_of, framings
from tagbag.settings.words import WordsInUse

CLEAN = "clean"
BYTES_PER_POOLED_VALUE = 48  # bags, scaled copies and inner folds, or a kernel's features
# Bags are trained in fixed ranges, so that a larger K trains only new ones. For the SVM on a small
# data set, starting a job costs as much as ten bags, and a range has the paper's largest K.
BAGS_PER_JOB, CHEAP_BAGS_PER_JOB, FEW_CLIPS = 5, 15, 2000
QUICK_CLASSIFIERS = ("svm", "kernel", "logistic")  # on few clips, a fold is less than a job's start


def draw_wildcards(bagging: Bagging) -> dict[str, Any]:
    replace = "with" if bagging.replace else "without"
    return {"bagging": bagging.kind, "q": bagging.q, "replace": replace, "repeat": bagging.repeat}


def bagging_of(wildcards: Any, seed: int) -> Bagging:
    replace, repeat = wildcards.replace == "with", int(wildcards.repeat)
    return Bagging(wildcards.bagging, float(wildcards.q), replace, seed, repeat)


class System:
    """Trained in each fold of ``data`` or, if ``whole``, once on all its clips."""

    def __init__(
        self, data: DataSet, variant: Variant, solver: str, sources: Sources, *, whole: bool = False
    ) -> None:
        self.data, self.variant, self.whole = data, variant, whole
        self.classifier = classifier = variant.recipe.classifier
        self.folds = [EVERYTHING] if whole else [*map(str, range(data.fold_count))]
        self.stand_ins: list[str] = []
        self.streams: list[Framing | Coding] = []
        parts = variant.recipe.parts
        for part, framing in zip(parts, framings(parts, data), strict=True):
            if not part.words:
                self.streams.append(framing)
                continue
            corpus, notes = sources.corpus(part.corpus)
            self.stand_ins += notes
            words = WordsInUse(words=part.words, seed=variant.seed, solver=solver)
            self.streams.append(coding(part, framing, data, corpus, self.folds, words))
        solver = solver if classifier.uses_solver else "fast"
        self.environment = environment_of(solver)
        # Members are combined when they are scored, so a sweep of `combine` trains once.
        self.settings = {
            "poolings": variant.recipe.poolings,
            "places": [each.place if isinstance(each, Framing) else 0 for each in self.streams],
            "classifier": classifier.model_dump(mode="json", exclude={"combine"}),
            "seed": variant.seed,
            "solver": solver,
        }
        modules = ["tagbag.jobs.tune", module_of("classifier", classifier.kind)]
        modules += [module_of("svm", solver)] if classifier.uses_solver else []
        self.made_by = data.store.made_by("train", *modules, environment=self.environment)
        if fingerprint := classifier.fingerprint():
            self.made_by = self.made_by | {"outside": fingerprint}
        inputs = [each.key for each in self.streams], data.shards, data.labels, self.folds
        self.key = key(classifier.kind, self.settings, inputs, self.made_by)
        data.store.name(self.key, self)

    @property
    def mem_mb(self) -> int:
        """What a job needs that holds all the pooled clips."""
        atoms = sum(part.words.atoms for part in self.variant.recipe.parts if part.words)
        return 700 + BYTES_PER_POOLED_VALUE * len(self.data.listing) * max(1024, atoms) // 10**6

    @property
    def _quick(self) -> bool:
        small = self.environment == "core" and len(self.data.listing) <= FEW_CLIPS
        return small and self.classifier.kind in QUICK_CLASSIFIERS

    def bag_ranges(self, K: int) -> list[str]:
        """Return the ranges, such as ``5-10``, that hold the first K bags."""
        size = CHEAP_BAGS_PER_JOB if self._quick and self.classifier.kind == "svm" else BAGS_PER_JOB
        size = 1 if K == 1 else size
        return [f"{first}-{first + size}" for first in range(0, K, size)]

    def folds_by_job(self, bagging: str) -> list[str]:
        """A grid has jobs enough for all cores. A slow baseline gets one for each fold."""
        return self.folds if self.whole or (bagging == "none" and not self._quick) else [EACH]

    @property
    def tuned_folds(self) -> list[str]:
        """The `fold` of each job that tunes."""
        return self.folds_by_job("none") if self.classifier.needs_tuning else []

    def bagging(self, kind: str, q: float, repeat: int = 0, replace: bool | None = None) -> Bagging:
        replace = self.variant.replace if replace is None else replace
        bagging = Bagging(kind, q, replace, self.variant.seed, repeat)
        rows_of_a_table = not self.data.pending and all(
            clip.row is not None and not clip.file.lower().endswith((".h5", ".hdf5"))
            for clip in self.data.collection.clips
        )
        single = all(part.features.one_instance for part in self.variant.recipe.parts)
        bagging.check(most_instances=1 if single or rows_of_a_table else 2)
        return bagging


@dataclass(frozen=True)
class Test:
    """The clips on which a system is scored: ``data``'s, clean or degraded."""

    key: str
    name: str  # clean, a degradation or a data set
    data: DataSet
    degradation: str = CLEAN
    trained_on: DataSet | None = None  # where that is another data set


def degraded(data: DataSet, name: str) -> Test:
    """Return the test on each fold's own clips. The name ``clean`` leaves them as they are."""
    if name == CLEAN:
        return Test(CLEAN, CLEAN, data)
    test = Test(key(name, data.labels, data.store.made_by("predict")), name, data, name)
    return data.store.name(test.key, test)


def transfer(trained_on: DataSet, other: DataSet, name: str) -> Test:
    """Return the test on another data set."""
    store = other.store
    artists = {lead_artist_key(one) for clip in trained_on.collection.placed for one in clip.groups}
    familiar = [
        clip.name
        for clip in other.collection.clips
        if not artists.isdisjoint(map(lead_artist_key, clip.groups))
    ]
    code = store.made_by("transfer_set", "tagbag.jobs.predict")
    test_key = key(name, name, trained_on.labels, other.labels, familiar, code)
    store.write(LISTING.format(listing=test_key), {"name": name, "familiar": familiar})
    return store.name(test_key, Test(test_key, name, other, trained_on=trained_on))
