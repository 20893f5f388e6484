"""What the jobs that publish an experiment's results are asked to make."""

from dataclasses import asdict

import numpy as np

from tagbag import __version__
from tagbag.evaluation.predictions import is_single_label
from tagbag.evaluation.request import CellRequest, Provenance, Request, StageVersion, VariantRequest
from tagbag.planning.cells import Cell
from tagbag.planning.experiments import DEMO, is_built_in
from tagbag.planning.plan import Plan
from tagbag.planning.streams import Coding
from tagbag.settings.base import digest


def _stage(made_by: dict[str, str]) -> StageVersion:
    libraries = dict(made_by)
    return StageVersion(code=libraries.pop("code"), libraries=libraries)


def provenance(cells: list[Cell]) -> Provenance:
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
    stages += [(job, data.store.made_by(job)) for job in ("evaluate", "collect")]
    hashes = {
        "audio": digest(sorted(clip["hash"] for clip in data.listing)),
        "folds": data.folds,
        "labels": data.labels,
    }
    hashes |= {f"test on {c.test.name}": c.test.key for c in cells if c.test.trained_on}
    versions = {stage: _stage(made_by) for stage, made_by in stages}
    return Provenance(tagbag=__version__, data=hashes, stages=versions)


def dataset_request(plan: Plan, name: str) -> str:
    data = plan.sources.find_or_pending(name)
    reading = asdict(data.collection.reading)
    content = {"name": name, "reading": reading, "labels": data.labels, "folds": data.wanted_folds}
    return plan.store.request("dataset", content, name)


def _tuned(cell: Cell, pattern: str) -> list[str]:
    named = {"system": cell.system.key, "share": cell.train_share}
    return [pattern.format(**named, fold=fold) for fold in cell.system.tuned_folds]


def _cell(cell: Cell, pattern: str) -> CellRequest:
    bagged = cell.bagging.kind != "none"
    return CellRequest(
        path=pattern.format(**cell.wildcards),
        bagging=cell.bagging.kind,
        K=cell.K if bagged else None,
        q=cell.bagging.q if bagged else None,
        repeat=cell.bagging.repeat,
        replace=cell.bagging.replace,
        in_grid=cell.in_grid,
        train_share=cell.train_share,
        test=cell.test.name,
    )


def experiment_request(plan: Plan, name: str, cell_pattern: str, chosen_pattern: str) -> Request:
    """The patterns are the outputs of the rules `evaluate` and `tune`."""
    planned = plan.experiment(name)
    settings, every = planned.experiment.settings, [c for cells in planned.cells for c in cells]
    built_in = is_built_in(plan.config, settings.dataset)
    clips = every[0].system.data.collection.placed if every else []
    variants = [
        VariantRequest(
            sweep=variant.sweep,
            seed=variant.seed,
            replace=variant.replace,
            solver=settings.solver,
            recipe=variant.recipe.written.model_dump(mode="json"),
            tuned=_tuned(cells[0], chosen_pattern),
            cells=[_cell(cell, cell_pattern) for cell in cells],
        )
        for variant, cells in zip(planned.experiment.variants, planned.cells, strict=False)
    ]
    return Request(
        name=name,
        label=settings.label or "",
        dataset=settings.dataset,
        recipe=settings.recipe,
        features=planned.experiment.unswept.recipe.features_label,
        synthetic=built_in and settings.dataset == DEMO,
        builtin=built_in,
        swept=list(settings.sweep),
        test_on=list(settings.test_on),
        not_run=planned.not_run,
        stand_ins=planned.stand_ins,
        provenance=provenance(every) if every else Provenance(),
        exports=bool(planned.exported),
        single_label=is_single_label(np.array([len(clip.tags) for clip in clips])),
        variants=variants,
    )
