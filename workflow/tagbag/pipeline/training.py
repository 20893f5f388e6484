"""Training one model from a folder, with a cross-validation that says what to expect of it."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from tagbag.classifiers.multitag import Labels
from tagbag.dataset.splitting import labels_of, make_splits, plan_folds
from tagbag.dataset.summary import Summary, summarise
from tagbag.errors import TagbagError
from tagbag.evaluation.cell import evaluate
from tagbag.evaluation.intervals import Interval, cell_estimates
from tagbag.evaluation.metrics import tabled
from tagbag.evaluation.out_of_fold import out_of_fold
from tagbag.parallel import in_parallel
from tagbag.pipeline.analysis import Analysed, Progress, analysed
from tagbag.pipeline.checking import inspect_collection, read_labelled
from tagbag.pipeline.fitting import Fitting, features_to_fit
from tagbag.pipeline.model_file import read_model
from tagbag.pipeline.recipe import resolve
from tagbag.pipeline.thresholds import Decisions, judge_thresholds
from tagbag.settings.config import Draws
from tagbag.settings.dataset import DataSetSettings

LEARNED_AUC = 0.6

FilePath = str | os.PathLike[str]


@dataclass(frozen=True)
class Training:
    """How well a model did on clips, and artists, that it had not seen."""

    clips: int
    folds: int
    scores: dict[str, Interval]  # the main metrics, map and calibration_error, with 95% intervals
    score_notes: dict[str, str]  # why a score has no interval
    tag_aucs: dict[str, float]
    of_one_group: list[str]  # tags that only one artist has, so that nothing can confirm them
    decisions: Decisions  # the precision and recall to expect of the model's thresholds
    left_out: dict[str, str]  # tags that are not in the model, with the reason
    skipped: list[tuple[str, str]]  # clips, with the reason
    labels: Summary  # how they were read; `sentences()` words it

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
    audio: FilePath,
    tags: FilePath | Sequence[FilePath] | None,
    output: FilePath,
    *,
    recipe: str = "fusion",
    overrides: dict[str, Any] | None = None,
    folders: bool = False,
    metadata: str | Sequence[str] = (),
    blank: str = "unknown",
    encoding: str | None = None,
    columns: dict[str, Any] | None = None,
    min_clips: int = 5,
    folds: int = 5,
    seed: int = 0,
    cores: int | None = None,
    progress: Progress | None = None,
) -> Training:
    """Cross-validate a recipe, train it on all clips, and write the model.

    Parameters
    ----------
    audio : path
        A folder of music.
    tags : path, list of paths or None
        The tag files. None needs ``folders`` or ``metadata``.
    output : path
        The model file to write.
    recipe : str
        A built-in recipe.
    overrides : dict, optional
        Changes to it, as in an experiment's ``set``.
    folders, metadata, blank, encoding, columns, min_clips
        As the keys of a data set.
    folds : int
        A few groups get no more folds than can each be scored.
    seed : int
        Seeds the folds and the dictionaries.
    cores : int, optional
        How many to use; all by default.
    progress : callable, optional
        Is told what is being done, the steps done and the steps in all.

    Returns
    -------
    Training
        The scores, and in ``labels`` how the labels were read.

    Examples
    --------
    >>> train("music", "tags.csv", "my.tagbag").scores["rauc"]  # doctest: +SKIP
    >>> train("genres", None, "my.tagbag", folders=True)  # doctest: +SKIP
    """
    entry: dict[str, Any] = {"audio": audio, "tags": tags, "folders": folders, "metadata": metadata}
    entry |= {"blank": blank, "encoding": encoding, "columns": columns}
    settings = DataSetSettings.read(entry | {"min_clips": min_clips, "folds": folds}, "train")
    overrides = dict(overrides or {})
    draws = Draws.read({"seed": overrides.pop("seed", seed), "replace": True}, "train")
    resolved = resolve(recipe, overrides).for_single_clips()
    resolved.classifier.check_storable()
    _check_output(Path(output))
    collection = read_labelled(settings)
    plan_folds(collection, folds, exactly=False)
    inspected = inspect_collection(collection, cores, progress)
    splits = make_splits(collection, inspected, folds, seed, exactly=False)
    files = {clip.name: Path(collection.root, clip.file) for clip in collection.clips}
    paths, features = [files[name] for name in splits.names], features_to_fit(resolved)
    with analysed(paths, features, cores=cores, progress=progress) as found:
        clips = dict(zip(splits.names, found, strict=True))
        if failed := {name: str(c) for name, c in clips.items() if not isinstance(c, Analysed)}:
            inspected = [
                replace(
                    clip, reason=failed.get(splits.copies.get(clip.name, clip.name), clip.reason)
                )
                for clip in inspected
            ]
            splits = make_splits(collection, inspected, folds, seed, exactly=False)
        usable = [clip for name in splits.names if isinstance(clip := clips[name], Analysed)]
        own = labels_of(collection, splits)
        labels = Labels(own.Y, own.known, np.array(splits.groups), np.array(splits.contents))
        fitting = Fitting(resolved, usable, labels, own.tags, draws.seed, cores)
        tasks = [None, *((splits.train[fold], test) for fold, test in splits.test.items())]
        done = []
        for result in in_parallel(partial(_fit, fitting), tasks, cores):
            done.append(result)
            if progress:
                progress("training", len(done), len(tasks))
    model, *by_fold = done
    tested, thresholds = zip(*by_fold, strict=True)
    method = resolved.classifier.combination
    predictions = out_of_fold(splits, own.tags, own.Y, own.known, tested, method)
    cell, sizes = evaluate(predictions), [len(clips) for clips in splits.test.values()]
    rows, levels = np.concatenate(list(splits.test.values())), np.repeat(thresholds, sizes, axis=0)
    decisions = judge_thresholds(
        predictions.affinity, levels, own.Y[rows], own.known[rows], own.tags
    )
    model.save(output)
    aucs = cell.tag_scores["rauc"].tolist()
    estimates = cell_estimates(cell)
    shown = [*(metric.name for metric in tabled(estimates)), "map", "calibration_error"]
    summary = summarise(collection, splits, folds)
    return Training(
        clips=summary.clips,
        folds=summary.folds,
        scores={name: estimates[name].interval for name in shown},
        score_notes={name: estimates[name].note for name in shown if estimates[name].note},
        tag_aucs=dict(zip(own.tags, aucs, strict=True)),
        of_one_group=[
            tag
            for tag, y in zip(own.tags, own.Y.T > 0, strict=True)
            if len({*labels.groups[y]}) == 1
        ],
        decisions=decisions,
        left_out=dict(summary.dropped_tags),
        skipped=summary.skipped,
        labels=summary,
    )
