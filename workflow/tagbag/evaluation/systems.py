"""Several systems on one test set, compared in pairs."""

from itertools import combinations
from typing import NamedTuple, Self

import numpy as np

from tagbag.evaluation.intervals import Estimate, differences, holm, p_value
from tagbag.evaluation.predictions import HeldOut
from tagbag.evaluation.summary import Baseline


class System(NamedTuple):
    name: str
    label: str
    held_out: HeldOut
    scores: dict[str, Estimate]
    replicates: dict[str, np.ndarray]  # of the metrics to compare on

    @classmethod
    def of(cls, name: str, label: str, baseline: Baseline) -> Self:
        scores = {metric: score.estimate for metric, score in baseline.scores.items()}
        replicates = {metric: np.array(values) for metric, values in baseline.replicates.items()}
        return cls(name, label, baseline.held_out, scores, replicates)


class Difference(NamedTuple):
    estimate: Estimate
    p_holm: float


# By the places of a system and an earlier one, which is subtracted, and then by metric.
Differences = dict[tuple[int, int], dict[str, Difference]]


def compare_systems(systems: list[System]) -> Differences:
    """Compare every pair. Each metric's p-values are corrected for the number of pairs."""
    gaps = {
        (later, earlier): differences(a.replicates, b.replicates, a.held_out, b.held_out)
        for (earlier, b), (later, a) in combinations(enumerate(systems), 2)
    }
    found: Differences = {pair: {} for pair in gaps}
    for metric in dict.fromkeys(metric for gap in gaps.values() for metric in gap):
        pairs = [pair for pair in gaps if metric in gaps[pair]]
        raw = [p_value(gaps[pair][metric], systems[pair[0]].held_out.degrees) for pair in pairs]
        for pair, corrected in zip(pairs, holm(raw), strict=True):
            found[pair][metric] = Difference(gaps[pair][metric], corrected)
    return found
