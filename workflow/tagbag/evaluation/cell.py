"""One system's out-of-fold predictions and every score of them.

Many short jobs import this module, so it and what it imports need only NumPy.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from tagbag.atomic import replacing
from tagbag.errors import TagbagError
from tagbag.evaluation import metrics
from tagbag.evaluation.bootstrap import Interval, degrees_of_freedom, interval, resample
from tagbag.evaluation.decisions import by_share, top_tags, top_tags_nam

ANNOTATION_LENGTH = 10
CLIP_DEPTHS = (3, 6, 9, 12, 15)
_ARRAYS = ("clips", "folds", "groups", "tags", "truth", "affinity", "priors")
_TABLES = ("fold_scores", "counts", "tag_scores", "replicates")


@dataclass
class Predictions:
    """A row for each time that a clip was a test clip."""

    clips: np.ndarray  # (rows,) str
    folds: np.ndarray  # (rows,) str
    groups: np.ndarray  # (rows,) int
    tags: np.ndarray  # (tags,) str
    truth: np.ndarray  # (rows, tags) bool
    affinity: np.ndarray  # (rows, tags) float
    priors: np.ndarray  # (rows, tags): the share of positives in the training set of the row's fold
    prior_fallbacks: dict[str, int]  # per fold, the tag-bags that fell back on the prior
    probabilities: bool  # false for ranks

    def __post_init__(self) -> None:
        kinds = (str, str, np.int64, str, bool, float, float)
        for name, kind in zip(_ARRAYS, kinds, strict=True):
            setattr(self, name, np.asarray(getattr(self, name), dtype=kind))
        self.prior_fallbacks = {str(fold): int(n) for fold, n in self.prior_fallbacks.items()}
        shape = (len(self.clips), len(self.tags))
        if 0 in shape:
            raise TagbagError("There is nothing to score: no test clip, or no tag.")
        expected = dict.fromkeys(("truth", "affinity", "priors"), shape)
        for name, wanted in {**expected, "folds": shape[:1], "groups": shape[:1]}.items():
            if getattr(self, name).shape != wanted:
                raise TagbagError(f"{name} has shape {getattr(self, name).shape}, not {wanted}.")
        if not np.isfinite(self.affinity).all():
            row, tag = np.argwhere(~np.isfinite(self.affinity))[0]
            raise TagbagError(
                f"The affinity of clip {self.clips[row]} for {self.tags[tag]} is not a number."
            )

    @property
    def fold_names(self) -> list[str]:
        """The folds, in order of first appearance."""
        return list(dict.fromkeys(self.folds.tolist()))


@dataclass
class Cell:
    """Scores by metric. Folds are in the order of ``predictions.fold_names``; NaN is undefined."""

    predictions: Predictions
    fold_scores: dict[str, np.ndarray]  # (folds,)
    counts: dict[str, np.ndarray]  # (folds,) int
    tag_scores: dict[str, np.ndarray]  # (folds, tags)
    replicates: dict[str, np.ndarray]  # (1 + replicates,) means over folds; the first is the score
    tag_replicates: np.ndarray  # (1 + replicates, tags): the same for each tag's rauc
    degrees: int  # of freedom, for intervals

    def score(self, metric: str) -> float:
        """The mean over the folds in which ``metric`` is defined."""
        return float(self.replicates[metric][0])

    def interval(self, metric: str) -> Interval:
        return interval(self.replicates[metric], self.degrees)


def _score_fold(
    predictions: Predictions, rows: np.ndarray, weights: np.ndarray
) -> tuple[dict[str, np.ndarray], dict[str, np.ndarray], dict[str, int]]:
    """Return one fold's overall scores, per-tag scores and counts."""
    truth, affinity = predictions.truth[rows], predictions.affinity[rows]
    priors = predictions.priors[rows]
    by_tag = metrics.retrieval(truth, affinity, weights)
    # Decisions are made once, on the real test set, and only their scoring is resampled.
    decided = by_share(affinity, priors)
    protocols = (
        ("{}", top_tags(affinity, ANNOTATION_LENGTH), 0.0),
        ("{}_nam", top_tags_nam(affinity, ANNOTATION_LENGTH), priors[0]),
        ("tag_{}", decided, np.nan),
    )
    for name, chosen, unpredicted in protocols:
        precision = metrics.tag_precision(truth, chosen, weights, unpredicted)
        recall = metrics.tag_recall(truth, chosen, weights)
        by_tag[name.format("precision")] = precision
        by_tag[name.format("recall")] = recall
        by_tag[name.format("f_score")] = metrics.f_score(precision, recall)
    by_tag["tag_accuracy"] = metrics.tag_accuracy(truth, decided, weights)

    means = {name: metrics.defined_mean(scores) for name, scores in by_tag.items()}
    overall = {"rauc": means["rauc"], "aauc": metrics.clip_auc(truth, affinity, weights), **means}
    # The plain protocol takes F of the means, where the other two take the mean of F.
    overall["f_score"] = metrics.f_score(means["precision"], means["recall"])
    overall["pooled_auc"] = metrics.pooled_auc(truth, affinity, weights)
    for depth in CLIP_DEPTHS:
        overall[f"clip_p_at_{depth}"] = metrics.clip_precision_at(truth, affinity, weights, depth)
    if predictions.probabilities:
        overall["calibration_error"] = metrics.calibration_error(truth, affinity, weights)
    counts = {
        "undefined_tags": int((truth.all(axis=0) | ~truth.any(axis=0)).sum()),
        "undefined_clips": int((truth.all(axis=1) | ~truth.any(axis=1)).sum()),
        "unpredicted_tags": int((truth.any(axis=0) & ~decided.any(axis=0)).sum()),
    }
    return overall, by_tag, counts


def evaluate(predictions: Predictions) -> Cell:
    """Score each fold, average over folds, and do the same on each bootstrap resample."""
    weights = resample(predictions.folds, predictions.groups)
    overall, tag_scores, tag_auc, counts = [], [], [], []
    for fold in predictions.fold_names:
        rows = predictions.folds == fold
        scores, by_tag, counted = _score_fold(predictions, rows, weights[:, rows])
        overall.append(scores)
        tag_scores.append({name: values[0].copy() for name, values in by_tag.items()})
        tag_auc.append(by_tag["rauc"])
        counts.append({**counted, "prior_fallbacks": predictions.prior_fallbacks.get(fold, 0)})
    by_fold = _stack(overall)
    return Cell(
        predictions,
        fold_scores={name: values[:, 0] for name, values in by_fold.items()},
        counts=_stack(counts),
        tag_scores=_stack(tag_scores),
        replicates={name: metrics.defined_mean(values, 0) for name, values in by_fold.items()},
        tag_replicates=metrics.defined_mean(np.array(tag_auc), 0),
        degrees=degrees_of_freedom(predictions.folds, predictions.groups),
    )


def _stack(folds: list[dict[str, Any]]) -> dict[str, np.ndarray]:
    return {name: np.array([fold[name] for fold in folds]) for name in folds[0]}


def save_cell(path: str | Path, cell: Cell) -> None:
    """Write ``cell`` as an npz file that holds no pickle."""
    arrays = {name: getattr(cell.predictions, name) for name in _ARRAYS}
    for table in _TABLES:
        arrays[f"{table}_names"] = np.array(list(getattr(cell, table)))
        arrays[table] = np.array(list(getattr(cell, table).values()))
    # Priors are the same for every row of a fold, and would otherwise double the file.
    _, firsts = np.unique(cell.predictions.folds, return_index=True)
    arrays["priors"] = cell.predictions.priors[firsts]
    arrays["probabilities"] = cell.predictions.probabilities
    arrays["tag_replicates"], arrays["degrees"] = cell.tag_replicates, cell.degrees
    with replacing(path) as scratch, scratch.open("wb") as file:
        np.savez(file, **arrays)


def load_cell(path: str | Path) -> Cell:
    with np.load(path, allow_pickle=False) as file:
        arrays = {name: file[name] for name in _ARRAYS}
        tables = {
            table: dict(zip(file[f"{table}_names"].tolist(), file[table], strict=True))
            for table in _TABLES
        }
        arrays["priors"] = arrays["priors"][np.unique(arrays["folds"], return_inverse=True)[1]]
        folds = dict.fromkeys(arrays["folds"].tolist())
        predictions = Predictions(
            **arrays,
            prior_fallbacks=dict(zip(folds, tables["counts"]["prior_fallbacks"], strict=True)),
            probabilities=bool(file["probabilities"]),
        )
        return Cell(
            predictions,
            **tables,
            tag_replicates=file["tag_replicates"],
            degrees=int(file["degrees"]),
        )
