"""Training one model from a folder, with a cross-validation that says what to expect of it."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from tagbag.classifiers.multitag import Labels
from tagbag.dataset.labels import tag_matrix
from tagbag.dataset.reading import read_collection
from tagbag.dataset.splits import make_splits
from tagbag.errors import TagbagError
from tagbag.evaluation.cell import evaluate
from tagbag.evaluation.intervals import Interval, cell_estimates
from tagbag.evaluation.out_of_fold import out_of_fold
from tagbag.parallel import in_parallel
from tagbag.pipeline.analysis import Analysed, Progress, analysed
from tagbag.pipeline.fitting import Fitting
from tagbag.pipeline.model_file import read_model
from tagbag.pipeline.recipe import resolve
from tagbag.settings.config import Draws
from tagbag.settings.dataset import DataSetSettings

LEARNED_AUC = 0.6


@dataclass(frozen=True)
class Training:
    """How well a model did on clips, and artists, that it had not seen."""

    clips: int
    folds: int
    scores: dict[str, Interval]  # rauc, map and calibration_error, with 95% intervals
    tag_aucs: dict[str, float]
    left_out: dict[str, str]  # tags that are not in the model, with the reason
    skipped: list[tuple[str, str]]  # clips, with the reason

    @property
    def unlearned(self) -> dict[str, float]:
        """The model's tags that it ranks little better than chance, or too rare to be scored."""
        return {tag: auc for tag, auc in self.tag_aucs.items() if not auc >= LEARNED_AUC}


def _fit(fitting: Fitting, fold: tuple[Sequence[int], Sequence[int]] | None) -> Any:
    return fitting.test(*fold) if fold else fitting.model()


def _check_output(output: Path) -> None:
    """Find out before the long work that the model can be written, and over no other file."""
    try:
        if output.exists() and output.suffix != ".tagbag":
            read_model(output)
    except TagbagError:
        raise TagbagError(f"{output} exists and is not a model. Choose another name.") from None
    output.parent.mkdir(parents=True, exist_ok=True)
    if output.is_dir() or not os.access(output.parent, os.W_OK):
        raise TagbagError(f"Cannot write {output}. Choose another place.")


def train(
    audio: str | os.PathLike[str],
    tags: str | os.PathLike[str],
    output: str | os.PathLike[str],
    *,
    recipe: str = "fusion",
    overrides: dict[str, Any] | None = None,
    columns: dict[str, Any] | None = None,
    min_clips: int = 5,
    folds: int = 5,
    seed: int = 0,
    cores: int | None = None,
    progress: Progress | None = None,
) -> Training:
    """Cross-validate a recipe, train it on all clips, and write the model to ``output``.

    ``columns``, ``min_clips`` and ``folds`` are a data set's keys, and ``overrides`` is an
    experiment's ``set``. With fewer groups than ``folds``, each group is a fold.
    """
    entry = {"audio": os.fspath(audio), "tags": os.fspath(tags), "columns": columns or {}}
    settings = DataSetSettings.read(entry | {"min_clips": min_clips, "folds": folds}, "train")
    overrides = dict(overrides or {})
    draws = Draws.read({"seed": overrides.pop("seed", seed), "replace": True}, "train")
    resolved = resolve(recipe, overrides).for_single_clips()
    resolved.classifier.check_storable()
    _check_output(Path(output))
    collection = read_collection(settings.model_dump(exclude_unset=True))
    named = {clip.name: clip for clip in collection.clips}
    choice = {
        "tags": {name: clip.tags for name, clip in named.items()},
        "vocabulary": collection.vocabulary,
        "min_clips": min_clips,
    }
    tag_matrix(list(named), choice)
    count = max(2, min(folds, len({clip.group or clip for clip in collection.clips})))
    paths = [Path(collection.root, clip.file) for clip in collection.clips]
    features = [part.features for part in resolved.parts]
    with analysed(paths, features, cores=cores, progress=progress) as found:
        usable = {
            n: clip for n, clip in zip(named, found, strict=True) if isinstance(clip, Analysed)
        }
        inspected = [
            {"name": name, "content": usable[name].content, "dims": None}
            if name in usable
            else {"name": name, "reason": str(problem)}
            for name, problem in zip(named, found, strict=True)
        ]
        groups = {name: clip.group for name, clip in named.items()}
        splits = make_splits(inspected, {"groups": groups, "count": count, "seed": seed} | choice)
        Y, kept, dropped = tag_matrix(splits.names, choice)
        labels = Labels(Y, np.ones_like(Y), np.array(splits.groups), np.array(splits.contents))
        clips = [usable[name] for name in splits.names]
        fitting = Fitting(resolved, clips, labels, kept, draws.seed, cores)
        tasks = [None, *((splits.train[fold], test) for fold, test in splits.test.items())]
        done = []
        for result in in_parallel(partial(_fit, fitting), tasks, cores):
            done.append(result)
            if progress:
                progress("training", len(done), len(tasks))
    model, *tested = done
    cell = evaluate(
        out_of_fold(splits, kept, Y, np.ones_like(Y), tested, resolved.classifier.combination)
    )
    model.save(output)
    aucs = cell.tag_scores["rauc"].tolist()
    estimates = cell_estimates(cell)
    return Training(
        clips=len(splits.names),
        folds=len(splits.test),
        scores={name: estimates[name].interval for name in ("rauc", "map", "calibration_error")},
        tag_aucs=dict(zip(kept, aucs, strict=True)),
        left_out=dict(dropped),
        skipped=[(clip, reason) for clip, reason in splits.skipped + collection.skipped],
    )
