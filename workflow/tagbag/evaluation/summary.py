"""summary.json: all that the figures, tables, reports and terminal say of an experiment.

NaN stands for undefined, and is null in the file.
"""
# ruff: noqa: RUF012 (pydantic copies defaults)

import math
from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator, JsonValue

from tagbag.evaluation.friedman import Friedman
from tagbag.evaluation.grid import NO_BAGGING, Condition, Point
from tagbag.evaluation.intervals import Estimate
from tagbag.evaluation.predictions import HeldOut
from tagbag.evaluation.request import Description, Record

Number = Annotated[float, BeforeValidator(lambda value: math.nan if value is None else value)]


class Gain(Record):
    """Over the variant's baseline under the same condition, paired."""

    gain: Number = math.nan
    gain_low: Number = math.nan
    gain_high: Number = math.nan
    gain_note: str = ""

    @property
    def gained(self) -> Estimate:
        return Estimate(self.gain, self.gain_low, self.gain_high, note=self.gain_note)


class Score(Gain):
    """One metric of one cell, as the mean over its repeats."""

    mean: Number = math.nan
    low: Number = math.nan
    high: Number = math.nan
    note: str = ""
    repeat_sd: Number = math.nan
    seed_sd: Number = math.nan

    @property
    def estimate(self) -> Estimate:
        return Estimate(self.mean, self.low, self.high, note=self.note)


class CellSummary(Record):
    bagging: str
    K: int | None
    q: float | None
    repeats: int
    prior_fallbacks: int
    scores: dict[str, Score]  # of the metrics that say something on this data


class TagSummary(Gain):
    tag: str
    positives: int
    folds: int  # in which its AUC is defined
    rauc: Number
    rauc_low: Number
    rauc_high: Number
    note: str = ""
    scores: dict[str, Number] = {}

    @property
    def auc(self) -> Estimate:
        return Estimate(self.rauc, self.rauc_low, self.rauc_high, note=self.note)


class Baseline(Record):
    """A variant without bagging under one condition, with what is needed to pair it."""

    condition: Condition
    held_out: HeldOut
    scores: dict[str, Score]
    replicates: dict[str, list[Number]]  # of the metrics that tables show
    chance: dict[str, Number]


class VariantSummary(Record):
    """Apart from ``baselines``, it is of the clean test clips and the largest training share."""

    label: str
    sweep: dict[str, str]
    seed: int
    replace: bool
    solver: str
    recipe: dict[str, JsonValue]
    tuned: list[JsonValue]
    named: Point | None  # the cell named in advance
    undefined_tags: int
    undefined_clips: int
    undefined_folds: int = 0
    cells: list[CellSummary]
    baseline_tags: list[TagSummary]
    named_tags: list[TagSummary]
    baselines: list[Baseline] = []  # that condition first
    confusion: list[list[float]] = []  # clips by (true tag, best tag), for single-label data

    @property
    def grid(self) -> dict[Point, dict[str, Score]]:
        return {Point(cell.bagging, cell.K, cell.q): cell.scores for cell in self.cells}

    @property
    def baseline(self) -> dict[str, Score]:
        return self.grid[NO_BAGGING]


class Claim(Record):
    variant: str = ""
    claim: int
    statement: str
    contrast: str = ""
    effect: Number = math.nan
    low: Number = math.nan
    high: Number = math.nan
    error: Number = math.nan
    degrees: int = 0
    level: Number = math.nan
    verdict: str
    reason: str = ""


class Comparison(Record):
    """``variant`` with ``bagging``, minus the other, at one K and q."""

    comparison: str  # intra-inter or variants
    variant: str
    bagging: str
    other_variant: str
    other_bagging: str
    K: int | None
    q: float | None
    condition: Condition = Condition()
    metric: str
    difference: Number
    low: Number
    high: Number
    note: str = ""


class DataSummary(Record):
    clips: int
    tags: int
    groups: int
    folds: int
    skipped: list[tuple[str, str]] = []
    dropped_tags: list[tuple[str, str]] = []
    reading: list[str] = []  # how the labels were read, in sentences


class Summary(Description):
    data: DataSummary | None = None
    variants: list[VariantSummary] = []
    claims: list[Claim] = []
    comparisons: list[Comparison] = []
    friedman: Friedman | None = None


def read_summary(path: str | Path) -> Summary:
    """Read an experiment's summary.json, of this release or an earlier one."""
    return Summary.model_validate_json(Path(path).read_bytes())
