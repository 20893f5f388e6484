"""Means, intervals and paired differences over an experiment's cells, as lists of records."""

import math
from collections.abc import Iterator
from itertools import combinations
from typing import Any

import numpy as np

from tagbag.evaluation.bootstrap import Interval, interval
from tagbag.evaluation.friedman import Friedman, friedman
from tagbag.evaluation.metrics import defined_mean
from tagbag.evaluation.variants import NO_BAGGING, Point, Variant

COMPARED = ("rauc", "aauc", "map", "p_at_10", "f_score", "f_score_nam", "tag_f_score")
ESTIMATE_FIELDS = ("mean", "low", "high", "repeat_sd", "seed_sd", "gain", "gain_low", "gain_high")
UNDEFINED = Interval(math.nan, math.nan, math.nan)


def _deviation(values: list[float]) -> float:
    return float(np.std(values, ddof=1)) if len(values) > 1 else math.nan


def estimates(variant: Variant, point: Point, variants: list[Variant]) -> dict[str, dict]:
    """Per metric: the mean over repeats, its interval, its spreads, and its gain."""
    seeds = [v for v in variants if variant.differences(v) <= {"seed"} and point in v.grid]
    degrees, found = variant.design.degrees, {}
    for metric in variant.grid[point][0].replicates:
        replicates, gain = variant.replicates(point, metric), UNDEFINED
        if point != NO_BAGGING and metric in variant.grid[NO_BAGGING][0].replicates:
            gain = interval(replicates - variant.replicates(NO_BAGGING, metric), degrees)
        spreads = (
            _deviation([scores.replicates[metric][0] for scores in variant.grid[point]]),
            _deviation([seed.replicates(point, metric)[0] for seed in seeds]),
        )
        values = (*interval(replicates, degrees), *spreads, *gain)
        found[metric] = dict(zip(ESTIMATE_FIELDS, values, strict=True))
    return found


def _pairs(variants: list[Variant]) -> Iterator[tuple[str, Variant, Point, Variant, Point]]:
    for variant in variants:
        for point in variant.grid:
            rival = point._replace(bagging="inter")
            if point.bagging == "intra" and rival in variant.grid:
                yield "intra-inter", variant, point, variant, rival
    for first, second in combinations(variants, 2):
        neighbours = len(first.differences(second)) == 1
        for point in first.grid:
            if point == NO_BAGGING or (neighbours and point in second.grid):
                yield "variants", first, point, second, point


def compare(variants: list[Variant]) -> list[dict[str, Any]]:
    """Intra against inter at each (K, q); all variants' baselines, and neighbours' whole grids.

    Variants scored on different folds, as under two seeds, get a difference but no interval.
    """
    records = []
    for kind, first, point, second, rival in _pairs(variants):
        paired = first.design.digest == second.design.digest
        for metric in COMPARED:
            gap = first.replicates(point, metric) - second.replicates(rival, metric)
            difference, low, high = interval(gap, first.design.degrees if paired else 0)
            records.append(
                {"comparison": kind, "variant": first.label, "bagging": point.bagging}
                | {"other_variant": second.label, "other_bagging": rival.bagging}
                | {"K": point.K, "q": point.q, "metric": metric}
                | {"difference": difference, "low": low, "high": high}
            )
    return records


def tag_records(variant: Variant, point: Point) -> list[dict[str, Any]]:
    """Per tag: its scores, averaged over folds and repeats, and its AUC's interval and gain."""
    repeats, design = variant.grid[point], variant.design
    means = {
        metric: defined_mean(np.concatenate([scores.by_tag[metric] for scores in repeats]), 0)
        for metric in repeats[0].by_tag
    }
    folds = (~np.isnan(repeats[0].by_tag["rauc"])).sum(axis=0)
    replicates = np.mean([scores.tag_replicates for scores in repeats], axis=0)
    gains = replicates - variant.grid[NO_BAGGING][0].tag_replicates
    records = []
    for index, tag in enumerate(design.tags):
        _, low, high = interval(replicates[:, index], design.degrees)
        gain = UNDEFINED if point == NO_BAGGING else interval(gains[:, index], design.degrees)
        records.append(
            {"tag": tag, "positives": design.positives[index], "folds": int(folds[index])}
            | {metric: float(values[index]) for metric, values in means.items()}
            | {"rauc_low": low, "rauc_high": high}
            | dict(zip(("gain", "gain_low", "gain_high"), gain, strict=True))
        )
    return records


def rank_baselines(variants: list[Variant]) -> tuple[list[Variant], Friedman | None]:
    """Friedman's test on the baselines' AUC, with a block per (tag, fold).

    Another seed or ``replace`` does not make another system, so only the first of each enters.
    """
    systems = [
        variant
        for variant in variants
        if variant.design.digest == variants[0].design.digest
        and not variant.differences(variants[0]) & {"seed", "replace"}
    ]
    scores = [variant.grid[NO_BAGGING][0].by_tag["rauc"].ravel() for variant in systems]
    return systems, friedman(np.array(scores).T)
