"""Every score of one system's predictions, and the file that holds them.

Many short jobs import this module, so it and what it imports need only NumPy.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from tagbag.atomic import replacing
from tagbag.evaluation.bootstrap import REPLICATES, resample
from tagbag.evaluation.metrics import METRICS, Metric, Sample, defined_mean
from tagbag.evaluation.metrics.annotation import mirex_decisions
from tagbag.evaluation.predictions import Predictions

_TABLES = ("fold_scores", "counts", "tag_scores")
_SHARED = ("clips", "folds", "groups", "tags", "truth", "known", "probabilities")


@dataclass
class Scores:
    """By metric. Folds are in the order of `Predictions.fold_names`, and NaN is undefined."""

    fold_scores: dict[str, np.ndarray]  # (folds,); a pooled metric has none
    counts: dict[str, np.ndarray]  # (folds,) int
    tag_scores: dict[str, np.ndarray]  # (tags,) means over the folds
    replicates: dict[str, np.ndarray]  # (1 + replicates,) means over folds; the first is the score
    tag_replicates: np.ndarray  # (1 + replicates, tags): the same for each tag's rauc
    fold_tag_auc: np.ndarray  # (folds, tags)

    def score(self, metric: str) -> float:
        return float(self.replicates[metric][0])


@dataclass
class Cell(Scores):
    predictions: Predictions


def _applicable(predictions: Predictions) -> list[Metric]:
    has = {
        "": True,
        "priors": not np.isnan(predictions.priors).all(),
        "probabilities": predictions.probabilities,
        "single_label": predictions.single_label,
    }
    return [metric for metric in METRICS.values() if has[metric.needs]]


def _count(sample: Sample) -> dict[str, int]:
    truth, negative = sample.truth, sample.known & ~sample.truth
    predicted = (sample.once(mirex_decisions) & sample.known).any(axis=0)
    return {
        "undefined_tags": int((~truth.any(axis=0) | ~negative.any(axis=0)).sum()),
        "undefined_clips": int((~truth.any(axis=1) | ~negative.any(axis=1)).sum()),
        "unpredicted_tags": int((truth.any(axis=0) & ~predicted).sum()),
    }


def evaluate(predictions: Predictions, replicates: int = REPLICATES) -> Cell:
    """Score each fold, average over folds, and do the same on each bootstrap resample."""
    p, metrics = predictions, _applicable(predictions)
    weights = resample(p.folds, p.groups, replicates)
    overall: dict[str, list[np.ndarray]] = {metric.name: [] for metric in metrics}
    by_tag: dict[str, list[np.ndarray]] = {}
    tag_auc, counts = [], []
    for fold in [*p.fold_names, None]:
        rows = slice(None) if fold is None else p.folds == fold
        truth, known = p.truth[rows], p.known[rows]
        sample = Sample(truth, known, p.affinity[rows], p.priors[rows], weights[:, rows])
        for metric in (metric for metric in metrics if metric.pooled == (fold is None)):
            scores = metric.score(sample)
            if metric.name == "rauc":
                tag_auc.append(scores)
            if scores.ndim == 2:
                by_tag.setdefault(metric.name, []).append(scores[0].copy())
                scores = metric.overall(sample) if metric.overall else defined_mean(scores)
            overall[metric.name].append(scores)
        if fold is not None:
            counts.append({**_count(sample), "prior_fallbacks": p.prior_fallbacks.get(fold, 0)})
    return Cell(
        fold_scores={m.name: np.array(overall[m.name])[:, 0] for m in metrics if not m.pooled},
        counts={name: np.array([fold[name] for fold in counts]) for name in counts[0]},
        tag_scores={name: defined_mean(np.array(folds), 0) for name, folds in by_tag.items()},
        replicates={name: defined_mean(np.array(folds), 0) for name, folds in overall.items()},
        tag_replicates=defined_mean(np.array(tag_auc), 0),
        fold_tag_auc=np.array(by_tag["rauc"]),
        predictions=predictions,
    )


def chance(predictions: Predictions) -> Cell:
    """Score a system that hears nothing, and gives every clip each tag's overall share."""
    shares = predictions.truth.sum(axis=0) / np.maximum(predictions.known.sum(axis=0), 1)
    affinity = np.tile(shares, (len(predictions.clips), 1))
    return evaluate(replace(predictions, affinity=affinity, probabilities=True), 0)


def _arrays(cell: Cell, whole: bool) -> dict[str, np.ndarray]:
    replicates = np.array(list(cell.replicates.values()))
    arrays = {
        "affinity": cell.predictions.affinity.astype(np.float32),
        "metrics": np.array(list(cell.replicates)),
        "scores": replicates[:, 0],
        # Only the replicates' spread is used, so their distances from the score need few digits.
        "deviations": (replicates - replicates[:, :1]).astype(np.float32),
        "tag_deviations": (cell.tag_replicates - cell.tag_scores["rauc"]).astype(np.float16),
        "fold_tag_auc": cell.fold_tag_auc,
    }
    for table in _TABLES:
        arrays[f"{table}_names"] = np.array(list(getattr(cell, table)))
        arrays[table] = np.array(list(getattr(cell, table).values()))
    if whole:
        arrays |= {name: getattr(cell.predictions, name) for name in _SHARED}
        _, firsts = np.unique(cell.predictions.folds, return_index=True)
        arrays["priors"] = cell.predictions.priors[firsts]  # the same for every row of a fold
    return arrays


def save_cells(path: str | Path, cells: Iterable[tuple[int, Cell]], *, whole: bool = True) -> None:
    """Write the cell of each K into one npz file that holds no pickle.

    Without ``whole``, leave out the clips and their labels, which the baseline's file holds.
    """
    arrays = {
        f"{K}/{name}": array for K, cell in cells for name, array in _arrays(cell, whole).items()
    }
    with replacing(path) as scratch, scratch.open("wb") as file:
        np.savez(file, allow_pickle=False, **arrays)


def load_scores(path: str | Path, K: int = 1) -> Scores:
    with np.load(path) as file:
        tables = {
            table: dict(zip(file[f"{K}/{table}_names"].tolist(), file[f"{K}/{table}"], strict=True))
            for table in _TABLES
        }
        replicates = file[f"{K}/scores"][:, None] + file[f"{K}/deviations"]
        return Scores(
            **tables,
            replicates=dict(zip(file[f"{K}/metrics"].tolist(), replicates, strict=True)),
            tag_replicates=tables["tag_scores"]["rauc"] + file[f"{K}/tag_deviations"],
            fold_tag_auc=file[f"{K}/fold_tag_auc"],
        )


def load_affinity(path: str | Path, K: int = 1) -> np.ndarray:
    with np.load(path) as file:
        return file[f"{K}/affinity"]


def load_baseline(path: str | Path) -> Cell:
    """Read a cell of one bag that was saved whole."""
    scores = load_scores(path)
    with np.load(path) as file:
        arrays = {name: file[f"1/{name}"] for name in (*_SHARED, "affinity")}
        arrays["priors"] = file["1/priors"][np.unique(arrays["folds"], return_inverse=True)[1]]
    folds = dict.fromkeys(arrays["folds"].tolist())
    fallbacks = dict(zip(folds, scores.counts["prior_fallbacks"], strict=True))
    return Cell(**vars(scores), predictions=Predictions(**arrays, prior_fallbacks=fallbacks))
