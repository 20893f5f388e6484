"""MIREX's test of several systems: Friedman's, then Tukey-Kramer on the mean ranks."""

from dataclasses import dataclass

import numpy as np

from tagbag.ranks import tie_bounds

ALPHA = 0.05


@dataclass(frozen=True)
class Friedman:
    variants: list[str]
    blocks: int
    statistic: float
    p_value: float
    critical_difference: float  # two mean ranks further apart than this differ at ALPHA
    mean_ranks: list[float]  # 1 is the best


def friedman(variants: list[str], scores: np.ndarray) -> Friedman | None:
    """Test (blocks, systems) scores, of which higher is better, with the correction for ties.

    Blocks with an undefined score are left out. Returns None if there is nothing to compare.
    """
    scores = scores[~np.isnan(scores).any(axis=1)]
    blocks, systems = scores.shape
    if blocks < 2 or systems < 2:
        return None
    # Takes a second to import, which most experiments need not pay.
    from scipy.stats import chi2, studentized_range

    # Equal AUCs that were summed in a different order must still tie.
    higher, at_least = tie_bounds(scores.round(12))
    ranks = (higher + at_least + 1) / 2
    means, middle = ranks.mean(axis=0), (systems + 1) / 2
    variance = ((ranks - middle) ** 2).sum() / (blocks * (systems - 1))
    statistic = blocks * ((means - middle) ** 2).sum() / variance if variance else 0.0
    width = studentized_range.ppf(1 - ALPHA, systems, np.inf) * np.sqrt(variance / blocks)
    p_value = float(chi2.sf(statistic, systems - 1))
    return Friedman(variants, blocks, float(statistic), p_value, float(width), means.tolist())
