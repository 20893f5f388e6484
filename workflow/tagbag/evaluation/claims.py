"""The paper's three claims as contrasts in per-tag AUC, fixed before any score is seen."""

import math
from typing import Any, NamedTuple

import numpy as np

from tagbag.evaluation.bootstrap import LEVEL, Interval, interval
from tagbag.evaluation.variants import NO_BAGGING, USUAL_SHARE, Point, Variant, mean_replicates

MARGIN = 0.005
CLAIMS = {
    1: "Half of the frames score as well as all",
    2: "Intra-song bagging beats the baseline",
    3: "Intra-song beats inter-song bagging",
}


class Contrast(NamedTuple):
    text: str  # what is subtracted from what, or why that cannot be done
    replicates: np.ndarray | None = None


def _half_against_all(variant: Variant) -> Contrast:
    if not variant.half:
        return Contrast("needs intra-song bagging at K = 1, q = 0.5 without replacement")
    return Contrast(
        "K = 1, q = 0.5 without replacement, minus the baseline",
        mean_replicates(variant.half, "rauc") - variant.replicates(NO_BAGGING, "rauc"),
    )


def _intra_against_baseline(variant: Variant, paper_cell: tuple[int, float] | None) -> Contrast:
    point = variant.named_point("intra", paper_cell)
    if point is None or (point.q != USUAL_SHARE and (point.K, point.q) != paper_cell):
        return Contrast(f"needs intra-song bagging at q = {USUAL_SHARE}")
    return Contrast(
        f"{point}, minus the baseline",
        variant.replicates(point, "rauc") - variant.replicates(NO_BAGGING, "rauc"),
    )


def _intra_against_inter(variant: Variant) -> Contrast:
    shared = [
        (K, q)
        for bagging, K, q in variant.grid
        if bagging == "intra" and Point("inter", K, q) in variant.grid
    ]
    if not shared:
        return Contrast("needs both intra-song and inter-song bagging")
    bags = max(K or 0 for K, _ in shared)
    gaps = [
        variant.replicates(Point("intra", K, q), "rauc")
        - variant.replicates(Point("inter", K, q), "rauc")
        for K, q in shared
        if bags == K
    ]
    return Contrast(f"intra minus inter at K = {bags}, mean over q", np.mean(gaps, axis=0))


def verdict(claim: int, effect: Interval) -> str:
    """Claim 1 is one of equivalence, within ``MARGIN``; the others are of a positive effect."""
    if claim == 1:
        supported = effect.low >= -MARGIN and effect.high <= MARGIN
        contradicted = effect.high < -MARGIN or effect.low > MARGIN
    else:
        supported, contradicted = effect.low > 0, effect.high <= 0
    return "supported" if supported else "contradicted" if contradicted else "inconclusive"


def not_run(claim: int, variant: str, reason: str) -> dict[str, Any]:
    blank = dict.fromkeys(("effect", "low", "high", "level"), math.nan)
    head = {"variant": variant, "claim": claim, "statement": CLAIMS[claim], "contrast": ""}
    return {**head, **blank, "verdict": "not run", "reason": reason}


def judge(variants: list[Variant], paper_cell: tuple[int, float] | None) -> list[dict[str, Any]]:
    """Three rows per variant, with Bonferroni's correction for all of them, run or not."""
    level = 1 - (1 - LEVEL) / (len(CLAIMS) * len(variants))
    rows = []
    for variant in variants:
        contrasts = (
            _half_against_all(variant),
            _intra_against_baseline(variant, paper_cell),
            _intra_against_inter(variant),
        )
        for claim, (text, replicates) in zip(CLAIMS, contrasts, strict=True):
            row = not_run(claim, variant.label, text)
            if replicates is not None:
                effect = interval(replicates, variant.design.degrees, level)
                row.update(zip(("effect", "low", "high"), effect, strict=True))
                row.update(contrast=text, level=level, verdict=verdict(claim, effect), reason="")
                if math.isnan(effect.low):
                    row["reason"] = "too few test groups or positives for an interval"
            rows.append(row)
    return rows
