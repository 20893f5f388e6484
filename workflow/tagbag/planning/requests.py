"""What the jobs that publish an experiment's results are asked to make."""

from typing import Any

from tagbag import __version__
from tagbag.planning.cells import Cell
from tagbag.planning.experiments import DEMO, is_built_in
from tagbag.planning.plan import Plan
from tagbag.planning.streams import Coding
from tagbag.settings.base import digest


def provenance(cells: list[Cell]) -> dict[str, Any]:
    """Return the data hashes, and each stage's code hash and library versions, behind cells.

    All of them are in the cells' keys, so they are those that made the stored results.
    """
    stages: list[tuple[str, dict[str, str]]] = []
    for system in {cell.system.key: cell.system for cell in cells}.values():
        for stream in system.streams:
            framing = stream.framing if isinstance(stream, Coding) else stream
            stages.append((f"frame ({framing.features.kind})", framing.made_by))
            if isinstance(stream, Coding):
                stages += [("dictionary", stream.dictionary.made_by), ("encode", stream.made_by)]
        stages.append((f"train ({system.classifier.kind})", system.made_by))
    data = cells[0].system.data
    stages.append(("evaluate", data.store.made_by("evaluate")))
    hashes = {
        "audio": digest(sorted(clip["hash"] for clip in data.listing)),
        "folds": data.folds,
        "labels": data.labels,
    }
    return {"tagbag": __version__, "data": hashes, "stages": dict(stages)}


def dataset_request(plan: Plan, name: str) -> str:
    data = plan.sources.find_or_pending(name)
    content = {"name": name, "skipped": data.collection.skipped, "labels": data.labels}
    return plan.store.request("dataset", content, name)


def tuned_files(cell: Cell, pattern: str) -> list[str]:
    system = cell.system
    folds = system.folds if system.classifier.needs_tuning else []
    return [pattern.format(system=system.key, share=cell.train_share, fold=fold) for fold in folds]


def collect_request(plan: Plan, name: str, cell_pattern: str, chosen_pattern: str) -> str:
    """The patterns are the outputs of the rules `evaluate` and `tune`."""
    planned = plan.experiment(name)
    settings, built_in = (
        planned.experiment.settings,
        is_built_in(plan.config, planned.experiment.settings.dataset),
    )
    variants = [
        {
            "sweep": variant.sweep,
            "seed": variant.seed,
            "replace": variant.replace,
            "solver": settings.solver,
            "recipe": variant.recipe.written,
            "tuned": tuned_files(cells[0], chosen_pattern),
            "provenance": provenance(cells),
            "cells": [
                {
                    "bagging": cell.bagging.kind,
                    "K": None if cell.bagging.kind == "none" else cell.K,
                    "q": None if cell.bagging.kind == "none" else cell.bagging.q,
                    "repeat": cell.bagging.repeat,
                    "replace": cell.bagging.replace,
                    "in_grid": cell.in_grid,
                    "train_share": cell.train_share,
                    "test": cell.test.name,
                    "path": cell_pattern.format(**cell.wildcards),
                }
                for cell in cells
            ],
        }
        for variant, cells in zip(planned.experiment.variants, planned.cells, strict=False)
    ]
    content = {
        "name": name,
        "label": settings.label or name,
        "dataset": settings.dataset,
        "recipe": settings.recipe,
        "features": planned.experiment.unswept.recipe.features_label,
        "synthetic": built_in and settings.dataset == DEMO,
        "builtin": built_in,
        "swept": list(settings.sweep),
        "exports": bool(planned.exported),
        "not_run": planned.not_run,
        "stand_ins": planned.stand_ins,
        "variants": variants,
    }
    return plan.store.request("collect", content, name)
