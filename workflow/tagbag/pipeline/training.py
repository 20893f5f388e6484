"""Training one model from a folder: the workflow's jobs, run in a temporary store."""

import os
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from graphlib import TopologicalSorter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from tagbag.atomic import replacing
from tagbag.classifiers.bagging import Bagging
from tagbag.dataset.splits import Splits
from tagbag.errors import TagbagError
from tagbag.evaluation.bootstrap import Interval
from tagbag.evaluation.cell import load_cell
from tagbag.evaluation.metrics import defined_mean
from tagbag.jobs.job import Job
from tagbag.parallel import in_parallel
from tagbag.pipeline.model_file import read_model
from tagbag.planning.config import read_config
from tagbag.planning.sources import Sources
from tagbag.planning.store import Store, job_file
from tagbag.planning.systems import System

LEARNED_AUC = 0.6

Progress = Callable[[str, int, int], None]  # the stage, jobs done, jobs in all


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


def _run_in(folder: str, job: Job) -> str:
    os.chdir(folder)  # workers are reused, and may have started elsewhere
    job.run()
    return job.stage


def run_jobs(jobs: list[Job], cores: int | None, progress: Progress | None) -> None:
    by_result = {job.result: job for job in jobs}
    order = TopologicalSorter(
        {job.result: [path for paths in job.inputs.values() for path in paths] for job in jobs}
    )
    order.prepare()
    done = 0
    while ready := order.get_ready():
        wave = [by_result[result] for result in ready]
        for stage in in_parallel(partial(_run_in, os.getcwd()), wave, cores):
            done += 1
            if progress:
                progress(stage, done, len(jobs))
        order.done(*ready)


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
    experiment = {"name": "model", "dataset": "own", "recipe": recipe, "set": overrides or {}}
    datasets = {"own": entry | {"min_clips": min_clips, "folds": folds}}
    config = read_config({"seed": seed, "datasets": datasets, "experiments": [experiment]})
    _check_output(Path(output))
    with TemporaryDirectory(prefix="tagbag-") as scratch:
        # Without a process to start for each, more shards cost nothing and fill more cores.
        store = Store(scratch, fewest_shards=16)
        sources = Sources(config, store)
        data = sources.find("own").data
        data.entry["folds"] = max(2, min(folds, data.group_count))
        data.check()
        system = System(data, config.experiments["model"].unswept.as_saved(), "fast", sources)
        model, cells = system.model(Bagging(), 1, recipe), system.cells(Bagging(), [1])
        run_jobs(list(store.needed(map(job_file, (model, cells))).values()), cores, progress)
        cell, splits = load_cell(Path(cells).with_name("K1.npz")), Splits.read(data.folds)
        left_out = dict(np.load(system.labels)["dropped"].tolist())
        with replacing(Path(output)) as partial_file:
            shutil.copyfile(model, partial_file)
    aucs = defined_mean(cell.tag_scores["rauc"], axis=0).tolist()
    return Training(
        clips=len(splits.names),
        folds=len(splits.test),
        scores={name: cell.interval(name) for name in ("rauc", "map", "calibration_error")},
        tag_aucs=dict(zip(cell.predictions.tags.tolist(), aucs, strict=True)),
        left_out=left_out,
        skipped=[(clip, reason) for clip, reason in splits.skipped + data.collection.skipped],
    )
