"""From a score's replicates to its interval, or to the sentence that says why it has none."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tagbag.evaluation.cell import Cell
from tagbag.evaluation.metrics import METRICS, defined_mean
from tagbag.evaluation.predictions import HeldOut

LEVEL = 0.95
# With fewer, one tag's interval held the truth as seldom as four times in five in simulation.
LEAST_TAG_GROUPS = 10
_NO_SPREAD = 1e-6  # replicates are stored in single precision

UNDEFINED = "No score: no test fold has both a positive and a negative."
UNPAIRED = "No interval: the two were scored on different clips, folds or tags."
FEW_GROUPS = (
    "No interval: the test folds hold so few groups that most resamples cannot be scored. "
    "Use fewer folds or more artists."
)
CONSTANT = "No interval: every resample gives the same value, so its uncertainty cannot be seen."
RARE_TAG = f"No interval: fewer than {LEAST_TAG_GROUPS} groups have this tag, or lack it."


class Interval(NamedTuple):
    estimate: float
    low: float
    high: float


class Estimate(NamedTuple):
    """A score or a difference. Where the bounds are NaN, ``note`` says why."""

    value: float = math.nan
    low: float = math.nan
    high: float = math.nan
    error: float = math.nan  # the standard error
    note: str = ""

    @property
    def interval(self) -> Interval:
        return Interval(self.value, self.low, self.high)


def margin(error: np.ndarray | float, degrees: float, level: float = LEVEL) -> np.ndarray:
    """Half the width of Student's interval."""
    # Imported here, since most jobs that read scores compute no interval.
    from scipy.special import stdtrit

    return stdtrit(degrees, (1 + level) / 2) * error


def p_value(difference: Estimate, degrees: int) -> float:
    """Student's two-sided test of no difference; NaN where there is no interval."""
    from scipy.special import stdtr

    return float(2 * stdtr(degrees, -abs(difference.value) / difference.error))


def holm(p_values: Sequence[float]) -> list[float]:
    """Correct p-values for their number by Holm's method. NaN stays, and is not counted."""
    given = np.array(p_values, dtype=float)
    order = np.argsort(given)[: np.count_nonzero(~np.isnan(given))]
    given[order] = np.maximum.accumulate(given[order] * np.arange(len(order), 0, -1))
    return np.minimum(given, 1).tolist()


def _step_in_log_odds(shares: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """Move each share as far in its log-odds as ``steps`` would by the delta method."""
    from scipy.special import expit, logit

    inside = np.clip(shares, _NO_SPREAD, 1 - _NO_SPREAD)
    return expit(logit(inside) + steps / (inside * (1 - inside)))


def estimates(
    replicates: np.ndarray,
    degrees: int,
    withheld: Sequence[str],
    *,
    shares: np.ndarray | bool = False,
    level: float = LEVEL,
) -> list[Estimate]:
    """Give each column's first row, plus and minus t deviations of its other rows.

    Parameters
    ----------
    replicates : (1 + replicates, scores) array
        For paired intervals, the difference of two cells' replicates.
    degrees : int
        Of freedom.
    withheld : sequence of str
        For each score, a reason to give no interval, or an empty string.
    shares : bool or (scores,) bool array
        Which lie in 0..1. Their interval is symmetric in the log-odds, so it stays in that range,
        and near either end it leans away from it, as the truth does.
    """
    values, others = replicates[0], replicates[1:]
    spread = defined_mean((others - defined_mean(others, 0)) ** 2, 0)
    counts = np.count_nonzero(~np.isnan(others), axis=0)
    errors = np.sqrt(spread * counts / np.maximum(counts - 1, 1))
    half = margin(errors, degrees, level)
    steps = np.array([-half, half])
    lows, highs = np.where(shares, _step_in_log_odds(values, steps), values + steps).tolist()
    few = (counts <= len(others) / 2) | (degrees < 1)
    found = []
    for at, (value, error) in enumerate(zip(values.tolist(), errors.tolist(), strict=True)):
        if math.isnan(value):
            note = UNDEFINED
        else:
            note = withheld[at] or (FEW_GROUPS if few[at] else CONSTANT * (error < _NO_SPREAD))
        found.append(
            Estimate(value, note=note) if note else Estimate(value, lows[at], highs[at], error)
        )
    return found


def _withheld(metric: str, groups: int) -> str:
    least = METRICS[metric].least_groups
    if least == math.inf:
        return "No interval: in simulation this metric's was too narrow."
    return f"No interval: this metric needs {least} test groups for one." if groups < least else ""


def score_estimates(replicates: dict[str, np.ndarray], held_out: HeldOut) -> dict[str, Estimate]:
    """Estimate each metric from its (1 + replicates,) values."""
    withheld = [_withheld(metric, held_out.groups) for metric in replicates]
    shares = np.array([METRICS[metric].is_share for metric in replicates])
    columns = np.column_stack(list(replicates.values()))
    found = estimates(columns, held_out.degrees, withheld, shares=shares)
    return dict(zip(replicates, found, strict=True))


def cell_estimates(cell: Cell) -> dict[str, Estimate]:
    """Each metric's score, with its 95% interval or the reason that it has none."""
    return score_estimates(cell.replicates, cell.predictions.held_out())


def differences(
    first: dict[str, np.ndarray], second: dict[str, np.ndarray], held_out: HeldOut, other: HeldOut
) -> dict[str, Estimate]:
    """Estimate first minus second on each metric that both have, paired if their tests are one."""
    shared = [metric for metric in first if metric in second]
    paired = held_out.digest == other.digest
    withheld = [_withheld(metric, held_out.groups) if paired else UNPAIRED for metric in shared]
    gaps = np.column_stack([first[metric] - second[metric] for metric in shared])
    return dict(zip(shared, estimates(gaps, held_out.degrees, withheld), strict=True))


def tag_estimates(replicates: np.ndarray, held_out: HeldOut, *, paired: bool) -> list[Estimate]:
    """Estimate each tag's AUC, or its difference in AUC, from (1 + replicates, tags) values."""
    withheld = [RARE_TAG * (groups < LEAST_TAG_GROUPS) for groups in held_out.tag_groups]
    return estimates(replicates, held_out.degrees, withheld, shares=not paired)
