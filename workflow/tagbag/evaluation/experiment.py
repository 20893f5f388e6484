"""From an experiment's scored cells to its summary and its files."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from tagbag.atomic import read_json, write_text
from tagbag.evaluation import claims
from tagbag.evaluation.archive import write_predictions
from tagbag.evaluation.comparisons import cell_scores, compare, tag_summaries
from tagbag.evaluation.friedman import Friedman, friedman
from tagbag.evaluation.grid import NO_BAGGING, Point, named_point, setting_text
from tagbag.evaluation.metrics import METRICS, tabled
from tagbag.evaluation.published import PUBLISHED
from tagbag.evaluation.records import write_experiment
from tagbag.evaluation.request import Description, Request
from tagbag.evaluation.summary import (
    Baseline,
    CellSummary,
    DataSummary,
    Score,
    Summary,
    VariantSummary,
)
from tagbag.evaluation.variants import ScoredGrid, main_grids, read_grids


def _shown(grid: ScoredGrid, point: Point, grids: list[ScoredGrid]) -> dict[str, Score]:
    scores = cell_scores(grid, point, grids)
    return {name: s for name, s in scores.items() if METRICS[name].says_something(grid.held_out)}


def _baseline(grid: ScoredGrid, grids: list[ScoredGrid]) -> Baseline:
    scores, replicates = _shown(grid, NO_BAGGING, grids), {}
    for metric in tabled(scores, "second"):
        score, *others = grid.replicates[NO_BAGGING][metric.name].tolist()
        replicates[metric.name] = [score, *np.round(others, 7).tolist()]
    return Baseline(
        condition=grid.condition,
        held_out=grid.held_out,
        scores=scores,
        replicates=replicates,
        chance={metric: grid.chance.score(metric) for metric in scores},
    )


def _variant(
    grid: ScoredGrid, grids: list[ScoredGrid], paper_cell: tuple[int, float] | None
) -> VariantSummary:
    variant, named = grid.variant, named_point(grid.cells, paper_cell)
    return VariantSummary(
        label=variant.label,
        sweep={key: setting_text(value) for key, value in variant.sweep.items()},
        seed=variant.seed,
        replace=variant.replace,
        solver=variant.solver,
        recipe=variant.recipe,
        tuned=[fold for path in variant.tuned for fold in read_json(path)],
        named=named,
        undefined_tags=int(grid.baseline.counts["undefined_tags"].sum()),
        undefined_clips=int(grid.baseline.counts["undefined_clips"].sum()),
        undefined_folds=int(np.isnan(grid.baseline.fold_scores["rauc"]).sum()),
        cells=[
            CellSummary(
                **vars(point),
                repeats=len(repeats),
                prior_fallbacks=sum(
                    int(s.counts["prior_fallbacks"].sum()) for s in repeats.values()
                ),
                scores=_shown(grid, point, grids),
            )
            for point, repeats in grid.cells.items()
        ],
        baseline_tags=tag_summaries(grid, NO_BAGGING),
        named_tags=tag_summaries(grid, named) if named else [],
        baselines=[_baseline(each, grids) for each in grids if each.variant is variant],
        confusion=grid.confusion,
    )


def _mean_ranks(request: Request, main: list[ScoredGrid]) -> Friedman | None:
    """Friedman's test on the baselines' AUC, with a block per (tag, fold)."""
    ranked = [grid for grid in main if grid.variant in request.ranked]
    ranked = [grid for grid in ranked if grid.held_out.digest == ranked[0].held_out.digest]
    if not ranked:
        return None
    scores = np.array([grid.baseline.fold_tag_auc.ravel() for grid in ranked]).T
    return friedman([grid.variant.label for grid in ranked], scores)


def summarise(request: Request, grids: list[ScoredGrid], data: DataSummary | None) -> Summary:
    described = {name: getattr(request, name) for name in Description.model_fields}
    if not grids:
        missing = [claims.not_run(claim, "", request.not_run or "") for claim in claims.CLAIMS]
        return Summary(**described, data=data, claims=missing)
    paper = PUBLISHED.get(request.dataset) if request.builtin else None
    paper_cell, main = paper.cell if paper else None, main_grids(grids)
    return Summary(
        **described,
        data=data,
        variants=[_variant(grid, grids, paper_cell) for grid in main],
        claims=claims.judge(main, paper_cell),
        comparisons=compare(grids),
        friedman=_mean_ranks(request, main),
    )


def collect(request: Request, data: DataSummary | None, paths: Mapping[str, Path]) -> None:
    """Write an experiment's CSV files, ``predictions`` and ``summary`` to the named paths."""
    grids = read_grids(request)
    summary = summarise(request, grids, data)
    write_experiment(paths, summary, grids)
    write_predictions(paths["predictions"], request)
    write_text(paths["summary"], summary.model_dump_json() + "\n")
