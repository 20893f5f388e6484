"""Means, intervals and paired differences over one experiment's cells."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np

from tagbag.evaluation.grid import NO_BAGGING, Point
from tagbag.evaluation.intervals import Estimate, differences, score_estimates, tag_estimates
from tagbag.evaluation.metrics import METRICS, defined_mean
from tagbag.evaluation.summary import Comparison, Score, TagSummary
from tagbag.evaluation.variants import ScoredGrid

# The papers compare on these too, though no table of ours has a column for them.
_ALSO_COMPARED = {"p_at_10", "f_score_nam", "tag_f_score"}


def _deviation(values: list[float]) -> float:
    return float(np.std(values, ddof=1)) if len(values) > 1 else math.nan


def _gain_fields(gain: Estimate) -> dict[str, Any]:
    return {
        "gain": gain.value,
        "gain_low": gain.low,
        "gain_high": gain.high,
        "gain_note": gain.note,
    }


def cell_scores(grid: ScoredGrid, point: Point, grids: list[ScoredGrid]) -> dict[str, Score]:
    """Per metric: the mean over repeats, its interval, its spreads, and its gain."""
    seeds = [
        other.replicates[point]
        for other in grids
        if other.condition == grid.condition and point in other.cells
        if grid.variant.differences(other.variant) <= {"seed"}
    ]
    own, held_out, gains = grid.replicates[point], grid.held_out, {}
    if point != NO_BAGGING:
        gains = differences(own, grid.replicates[NO_BAGGING], held_out, held_out)
    return {
        metric: Score(
            mean=found.value,
            low=found.low,
            high=found.high,
            note=found.note,
            repeat_sd=_deviation([each.score(metric) for each in grid.cells[point].values()]),
            seed_sd=_deviation([seed[metric][0] for seed in seeds]),
            **_gain_fields(gains.get(metric, Estimate())),
        )
        for metric, found in score_estimates(own, held_out).items()
    }


def changes(grid: ScoredGrid, point: Point, grids: list[ScoredGrid]) -> dict[str, Estimate]:
    """Per metric, a cell minus the same under the main condition, if their test clips are one."""
    main = next(other for other in grids if other.variant is grid.variant)
    if main is grid or main.held_out.digest != grid.held_out.digest:
        return {}
    return differences(grid.replicates[point], main.replicates[point], grid.held_out, main.held_out)


def _pairs(grids: list[ScoredGrid]) -> Iterator[tuple[str, ScoredGrid, Point, ScoredGrid, Point]]:
    for grid in grids:
        for point in grid.cells:
            rival = replace(point, bagging="inter")
            if point.bagging == "intra" and rival in grid.cells:
                yield "intra-inter", grid, point, grid, rival
    for first, second in combinations(grids, 2):
        if first.condition == second.condition:
            neighbours = len(first.variant.differences(second.variant)) == 1
            for point in first.cells:
                if point == NO_BAGGING or (neighbours and point in second.cells):
                    yield "variants", first, point, second, point


def compare(grids: list[ScoredGrid]) -> list[Comparison]:
    """Intra against inter at each (K, q); all variants' baselines, and neighbours' whole grids.

    Variants scored on different folds, as under two seeds, get a difference but no interval.
    """
    found = []
    for kind, first, point, second, rival in _pairs(grids):
        ours = {
            name: each
            for name, each in first.replicates[point].items()
            if name in _ALSO_COMPARED or METRICS[name].prominence != "detail"
        }
        gaps = differences(ours, second.replicates[rival], first.held_out, second.held_out)
        found += [
            Comparison(
                comparison=kind,
                variant=first.variant.label,
                other_variant=second.variant.label,
                other_bagging=rival.bagging,
                **vars(point),
                condition=first.condition,
                metric=metric,
                difference=gap.value,
                low=gap.low,
                high=gap.high,
                note=gap.note,
            )
            for metric, gap in gaps.items()
        ]
    return found


def tag_summaries(grid: ScoredGrid, point: Point) -> list[TagSummary]:
    """Per tag: its scores, averaged over folds and repeats, and its AUC's interval and gain."""
    repeats, held_out = list(grid.cells[point].values()), grid.held_out
    metrics = list(repeats[0].tag_scores)
    means = defined_mean(np.array([list(scores.tag_scores.values()) for scores in repeats]), 0)
    folds = np.count_nonzero(~np.isnan(repeats[0].fold_tag_auc), axis=0).tolist()
    replicates = np.mean([scores.tag_replicates for scores in repeats], axis=0)
    aucs, gains = tag_estimates(replicates, held_out, paired=False), [Estimate()] * len(folds)
    if point != NO_BAGGING:
        gains = tag_estimates(replicates - grid.baseline.tag_replicates, held_out, paired=True)
    return [
        TagSummary(
            tag=held_out.tags[at],
            positives=held_out.positives[at],
            folds=folds[at],
            rauc=auc.value,
            rauc_low=auc.low,
            rauc_high=auc.high,
            note=auc.note,
            scores=dict(zip(metrics, scores, strict=True)),
            **_gain_fields(gains[at]),
        )
        for at, (auc, scores) in enumerate(zip(aucs, means.T.tolist(), strict=True))
    ]
