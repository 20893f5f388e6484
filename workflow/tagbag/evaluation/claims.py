"""The three claims of Yeh et al. (2014) as contrasts in ROC-AUC, fixed before any score is seen."""

import math
from typing import NamedTuple

import numpy as np

from tagbag.evaluation.grid import NO_BAGGING, USUAL_SHARE, Point, named_point
from tagbag.evaluation.intervals import LEVEL, Estimate, estimates, margin
from tagbag.evaluation.published import SMALLEST_GAIN
from tagbag.evaluation.summary import Claim
from tagbag.evaluation.variants import ScoredGrid

MARGIN = 0.005
NOT_RUN, RULED_OUT = "not run", "published gain ruled out"
CLAIMS = {
    1: "Half of the frames score as well as all",
    2: "Intra-song bagging beats the baseline",
    3: "Intra-song beats inter-song bagging",
}


class Contrast(NamedTuple):
    text: str  # what is subtracted from what, or why that cannot be done
    replicates: np.ndarray | None = None


def _auc(grid: ScoredGrid, point: Point) -> np.ndarray:
    return grid.replicates[point]["rauc"]


def _half_against_all(grid: ScoredGrid) -> Contrast:
    if not grid.half:
        return Contrast("needs intra-song bagging at K = 1, q = 0.5 without replacement")
    half = np.mean([scores.replicates["rauc"] for scores in grid.half.values()], axis=0)
    text = "K = 1, q = 0.5 without replacement, minus the baseline"
    return Contrast(text, half - _auc(grid, NO_BAGGING))


def _intra_against_baseline(grid: ScoredGrid, paper_cell: tuple[int, float] | None) -> Contrast:
    point = named_point([point for point in grid.cells if point.bagging == "intra"], paper_cell)
    if point is None or (point.q != USUAL_SHARE and (point.K, point.q) != paper_cell):
        return Contrast(f"needs intra-song bagging at q = {USUAL_SHARE}")
    return Contrast(f"{point}, minus the baseline", _auc(grid, point) - _auc(grid, NO_BAGGING))


def _intra_against_inter(grid: ScoredGrid) -> Contrast:
    rivals = {p: Point("inter", p.K, p.q) for p in grid.cells if p.bagging == "intra"}
    shared = [point for point, rival in rivals.items() if rival in grid.cells]
    if not shared:
        return Contrast("needs both intra-song and inter-song bagging")
    bags = max(point.K or 0 for point in shared)
    gaps = [_auc(grid, point) - _auc(grid, rivals[point]) for point in shared if bags == point.K]
    return Contrast(f"intra minus inter at K = {bags}, mean over q", np.mean(gaps, axis=0))


def verdict(claim: int, low: float, high: float) -> str:
    """Claim 1 is one of equivalence, within ``MARGIN``; the others are of a positive effect."""
    if claim == 1:
        if low >= -MARGIN and high <= MARGIN:
            return "supported"
        return "contradicted" if high < -MARGIN or low > MARGIN else "inconclusive"
    if low > 0:
        return "supported"
    return "contradicted" if high <= 0 else RULED_OUT if high < SMALLEST_GAIN else "inconclusive"


def not_run(claim: int, variant: str, reason: str) -> Claim:
    return Claim(
        variant=variant, claim=claim, statement=CLAIMS[claim], verdict=NOT_RUN, reason=reason
    )


def _judged(
    claim: int, variant: str, contrast: str, effect: Estimate, degrees: int, level: float
) -> Claim:
    small = claim != 1 and 0 < effect.low <= effect.high < SMALLEST_GAIN
    return Claim(
        variant=variant,
        claim=claim,
        statement=CLAIMS[claim],
        contrast=contrast,
        effect=effect.value,
        low=effect.low,
        high=effect.high,
        error=effect.error,
        degrees=degrees,
        level=level,
        verdict=verdict(claim, effect.low, effect.high),
        reason="The gain is smaller than any published." if small else effect.note,
    )


def _level(variants: int) -> float:
    return 1 - (1 - LEVEL) / (len(CLAIMS) * variants)


def judge(grids: list[ScoredGrid], paper_cell: tuple[int, float] | None) -> list[Claim]:
    """Three rows per variant, with Bonferroni's correction for all of them, run or not."""
    rows, level = [], _level(len(grids))
    for grid in grids:
        label, degrees = grid.variant.label, grid.held_out.degrees
        contrasts = (
            _half_against_all(grid),
            _intra_against_baseline(grid, paper_cell),
            _intra_against_inter(grid),
        )
        for claim, (text, replicates) in zip(CLAIMS, contrasts, strict=True):
            if replicates is None:
                rows.append(not_run(claim, label, text))
            else:
                (effect,) = estimates(replicates[:, None], degrees, [""], level=level)
                rows.append(_judged(claim, label, text, effect, degrees, level))
    return rows


def pool(by_dataset: dict[str, Claim]) -> Claim:
    """Judge one claim on the mean of its effects, with equal weight on independent data sets."""
    claims = list(by_dataset.values())
    mean = sum(claim.effect for claim in claims) / len(claims)
    variance = sum(claim.error**2 for claim in claims)
    # Welch and Satterthwaite's, rounded down.
    degrees = max(int(variance**2 / sum(c.error**4 / c.degrees for c in claims)), 1)
    error, level = math.sqrt(variance) / len(claims), _level(1)
    half = float(margin(error, degrees, level))
    effect = Estimate(mean, mean - half, mean + half, error)
    return _judged(
        claims[0].claim, "", f"mean over {', '.join(by_dataset)}", effect, degrees, level
    )
