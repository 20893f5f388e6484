"""The jobs that take one recipe on one data set from frames to trained bags."""

from dataclasses import asdict, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from tagbag.classifiers.bagging import Bagging
from tagbag.dataset.splits import EVERYTHING
from tagbag.errors import TagbagError
from tagbag.features.pretrained import fingerprint
from tagbag.kinds import MODULES
from tagbag.planning.code import plugin_hash
from tagbag.planning.config import Variant
from tagbag.planning.datasets import DataSet
from tagbag.planning.recipes import Part
from tagbag.planning.sources import Sources
from tagbag.planning.store import RESULTS

# A dictionary learns from some tens of thousands of stacks, so a large corpus is not all decoded.
CORPUS_CLIPS, CORPUS_SECONDS = 1000, 30_000
BYTES_PER_POOLED_VALUE = 48  # bags, scaled copies and inner folds, or a kernel's features


def frames(
    data: DataSet, shards: list[list[dict[str, Any]]], extractor: dict[str, Any], **more: Any
) -> list[str]:
    """Add a framing job for each shard, and return their results."""
    kind = extractor["kind"]
    if kind == "plugin":
        more["stamp"] = plugin_hash(extractor["function"])
    if kind == "embeddings":
        more["stamp"] = fingerprint(extractor)
    return [
        data.store.add(
            "frame",
            {"extractor": extractor, **more, "clips": shard},
            modules=[MODULES["extractor"][kind]],
            context=data.context,
        )
        for shard in shards
    ]


class System:
    def __init__(self, data: DataSet, variant: Variant, solver: str, sources: Sources) -> None:
        self.data, self.variant, self.solver, self.store = data, variant, solver, data.store
        self.recipe = variant.recipe
        self.classifier = self.recipe.classifier(solver)
        self.stand_ins: list[str] = []
        self._corpora = []
        for part in self.recipe.parts:
            corpus, notes = sources.corpus(part.words["corpus"] if part.words else None)
            self._corpora.append(corpus)
            self.stand_ins += notes
        self._modules = [MODULES["classifier"][self.classifier["kind"]]]
        if "solver" in self.classifier:
            self._modules.append(MODULES["svm"][solver])
        self._features: dict[bool, tuple[list[dict[str, Any]], dict[str, list[str]]]] = {}

    def _corpus_frames(self, corpus: DataSet, part: Part) -> list[str]:
        ours = {clip["hash"] for clip in self.data.listing}
        outside = sorted(
            (c for c in corpus.listing if c["hash"] not in ours), key=lambda c: c["hash"]
        )
        if not outside:
            raise TagbagError(
                f"The corpus {corpus.collection.root} has only clips of the data set itself, which "
                "would leak test clips. Use `corpus: null` for each fold's training clips."
            )
        outside = outside[:CORPUS_CLIPS]
        seconds = CORPUS_SECONDS // 2 ** (len(outside) - 1).bit_length()
        return frames(corpus, corpus.sharded(outside), part.extractor, middle_seconds=seconds)

    def _codebooks(
        self, part: Part, corpus: DataSet | None, framed: list[str], folds: list[str]
    ) -> dict[str, str]:
        """Return the codebook of each fold or, under the name "", the one that serves all."""
        settings = {k: v for k, v in self._words(part).items() if k != "share"}
        settings["solver"] = (part.words or {})["learner"] or self.solver
        modules = [MODULES["learner"][settings["solver"]]]
        if corpus:
            inputs = {"frames": self._corpus_frames(corpus, part)}
            return {"": self.store.add("dictionary", settings, inputs, modules=modules)}
        inputs = {"frames": framed, "folds": [self.data.folds]}
        return {
            fold: self.store.add("dictionary", settings | {"fold": fold}, inputs, modules=modules)
            for fold in folds
        }

    def _words(self, part: Part) -> dict[str, Any]:
        settings = {k: v for k, v in (part.words or {}).items() if k not in ("corpus", "learner")}
        return settings | {"seed": self.variant.seed, "solver": self.solver}

    def _plan_features(self, folds: list[str]) -> tuple[list[dict[str, Any]], dict[str, list[str]]]:
        parts: list[dict[str, Any]] = []
        inputs: dict[str, list[str]] = {"frames": [], "codes": []}
        for part, corpus in zip(self.recipe.parts, self._corpora, strict=True):
            files = frames(self.data, self.data.shards, part.extractor)
            described: dict[str, Any] = {"extractor": part.extractor, "pooling": part.pooling}
            if part.words:
                books = self._codebooks(part, corpus, files, folds)
                described |= {"words": self._words(part), "codebooks": books}
                files = [
                    self.store.add(
                        "encode",
                        {"words": self._words(part), "codebooks": books},
                        {"frames": [file], "codebooks": list(books.values())},
                        modules=[MODULES["lasso"][self.solver]],
                    )
                    for file in files
                ]
            inputs["codes" if part.words else "frames"] += files
            parts.append(described | {"files": files})
        return parts, inputs | {"folds": [self.data.folds], "labels": [self.labels]}

    @cached_property
    def labels(self) -> str:
        return self.data.labels(self.variant.seed)

    def _job(
        self, folds: list[str], **settings: Any
    ) -> tuple[dict[str, Any], dict[str, list[str]]]:
        """Return the settings and inputs of a job that pools and trains in ``folds``."""
        whole = folds == [EVERYTHING]
        if whole not in self._features:
            self._features[whole] = self._plan_features(folds if whole else self.data.fold_names)
        parts, inputs = self._features[whole]
        return {"classifier": self.classifier, "folds": folds, **settings, "parts": parts}, inputs

    def _add(
        self, stage: str, settings: dict[str, Any], inputs: dict[str, list[str]], **more: Any
    ) -> str:
        """Add a job that holds all the pooled clips, and say how much memory it needs."""
        dims = max(1024, sum(part.words["atoms"] for part in self.recipe.parts if part.words))
        megabytes = 700 + BYTES_PER_POOLED_VALUE * len(self.data.listing) * dims // 10**6
        return self.store.add(
            stage, settings, inputs, modules=self._modules, context={"mem_mb": megabytes}, **more
        )

    def _tune(self, fold: str) -> str:
        return self._add("tune", *self._job([fold]))

    @cached_property
    def tuned(self) -> list[str]:
        """What each fold's training clips choose, where anything is left to choose."""
        return (
            [*map(self._tune, self.data.fold_names)] if "auto" in self.classifier.values() else []
        )

    def bagging(self, kind: str, q: float, repeat: int = 0, **changes: Any) -> Bagging:
        bagging = replace(
            Bagging(kind, q, self.variant.replace, self.variant.seed, repeat), **changes
        )
        extractors = [part.extractor for part in self.recipe.parts]
        single = all(extractor.get("segmentation") is False for extractor in extractors) or all(
            clip.row is not None and not clip.file.lower().endswith((".h5", ".hdf5"))
            for clip in self.data.collection.clips
        )
        bagging.check(most_instances=1 if single else 2)
        return bagging

    def bags(self, bagging: Bagging, count: int) -> list[str]:
        """Return files that hold the first ``count`` bags, training only those not yet stored."""
        settings, inputs = self._job(self.data.fold_names, bagging=asdict(bagging))
        inputs = inputs | {"tuned": self.tuned}
        family = self.store.key("train", settings, inputs, self._modules)
        stored = Path(self.store.root, "train").glob(f"{family}-*/{RESULTS['train']}")
        ranges = sorted(path.parent.name.split("-") for path in stored)
        ends = {int(first): int(last) for _, first, last in ranges}
        ends |= self.store.bag_ranges.setdefault(family, {})
        files, first = [], 0
        while first < count:
            last = self.store.bag_ranges[family][first] = ends.get(first, count)
            key = f"{family}-{first}-{last}"
            files.append(self._add("train", {"bags": [first, last], **settings}, inputs, key=key))
            first = last
        return files

    def cells(self, bagging: Bagging, counts: list[int]) -> str:
        """Add the job that scores the first K bags for each K in ``counts``."""
        inputs = {
            "bags": self.bags(bagging, max(counts)),
            "folds": [self.data.folds],
            "labels": [self.labels],
        }
        return self.store.add("evaluate", {"K": counts, "combine": self.recipe.combine}, inputs)

    def model(self, bagging: Bagging, count: int, recipe: str) -> str:
        """Add the job that trains on all clips and writes a model file."""
        combine = self.recipe.combine
        settings, inputs = self._job(
            [EVERYTHING], bagging=asdict(bagging), bags=[0, count], combine=combine, recipe=recipe
        )
        books = [path for part in settings["parts"] for path in part.get("codebooks", {}).values()]
        tuned = [self._tune(EVERYTHING)] if "auto" in self.classifier.values() else []
        inputs = inputs | {"codebooks": books, "tuned": tuned}
        return self._add("export", settings, inputs)
