"""The table of metrics. A line here puts a metric in every score file, table and report.

Conventions
-----------
- A metric is a function of a `Sample`, whose first row of weights is all ones and gives the plain
  score. The other rows give its bootstrap replicates.
- It returns (replicates, tags) for a score per tag, which is then averaged, or else (replicates,).
- An undefined score is NaN, and means leave it out. A tag with one class has no score.
- A (clip, tag) pair whose label is unknown is not scored.
- Row and column order never break a tie. A tied pair counts half in an AUC, tied entries share the
  last places of a top k, and average precision takes a tie as one threshold, as scikit-learn does.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from tagbag.evaluation.metrics import annotation, by_clip, classes, pairs, retrieval
from tagbag.evaluation.metrics.annotation import best_ten, mirex, nam, part
from tagbag.evaluation.metrics.sample import Sample, defined_mean
from tagbag.evaluation.predictions import HeldOut

__all__ = ["METRICS", "Metric", "Sample", "defined_mean", "tabled"]

Prominence = Literal["main", "second", "detail"]


@dataclass(frozen=True)
class Metric:
    name: str
    heading: str
    score: Callable[[Sample], np.ndarray]
    definition: str = ""  # completes "heading: ..." under a table
    # main: every table; second: the table of systems; detail: the CSV files and the report.
    prominence: Prominence = "main"
    pooled: bool = False  # scored on all folds' predictions together, not fold by fold
    needs: Literal["", "priors", "probabilities", "single_label"] = ""
    overall: Callable[[Sample], np.ndarray] | None = None  # in place of the mean over tags
    best_tags: int = 0  # the k of a score of each clip's k best tags
    best_clips: int = 0  # the k of a score of each tag's k best clips
    least_groups: float = 0  # with fewer test groups, its interval is too narrow to be given
    is_share: bool = True  # whether it lies in 0..1
    higher_is_better: bool = True

    def says_something(self, held_out: HeldOut) -> bool:
        """A top k says nothing if it holds everything, or if a clip has but one tag."""
        if self.best_tags and (held_out.single_label or self.best_tags >= len(held_out.tags)):
            return False
        return self.best_clips < held_out.clips / len(held_out.folds)


_TOP_K_GROUPS = 100
_detail = partial(Metric, prominence="detail")
_best_ten = partial(_detail, best_tags=annotation.LENGTH)
_nam = partial(_best_ten, needs="priors")
_mirex = partial(_detail, needs="priors")
_of_classes = partial(Metric, pooled=True, needs="single_label")

_TABLE = [
    Metric("rauc", "ROC-AUC", retrieval.roc_auc, "of each tag's ranking of a test fold, averaged"),
    Metric(
        "aauc", "Clip ROC-AUC", by_clip.clip_auc, "of each clip's ranking of the tags", "second"
    ),
    Metric("map", "MAP", retrieval.average_precision, "PR-AUC within each fold", "second"),
    _detail(
        "p_at_10",
        "P@10 clips",
        retrieval.precision_at_10,
        best_clips=retrieval.DEPTH,
        least_groups=_TOP_K_GROUPS,
    ),
    _best_ten("precision", "Precision@10", part(best_ten, "precision"), least_groups=math.inf),
    _best_ten("recall", "Recall@10", part(best_ten, "recall")),
    _best_ten(
        "f_score",
        "F@10",
        part(best_ten, "f_score"),
        "F-score of each clip's ten best tags",
        prominence="second",
        overall=annotation.f_of_means,
    ),
    _nam("precision_nam", "Precision@10 (Nam)", part(nam, "precision"), least_groups=_TOP_K_GROUPS),
    _nam("recall_nam", "Recall@10 (Nam)", part(nam, "recall")),
    _nam("f_score_nam", "F@10 (Nam)", part(nam, "f_score"), least_groups=_TOP_K_GROUPS),
    _mirex("tag_accuracy", "Tag accuracy (MIREX)", annotation.tag_accuracy),
    _mirex("tag_precision", "Tag precision (MIREX)", part(mirex, "precision")),
    _mirex("tag_recall", "Tag recall (MIREX)", part(mirex, "recall")),
    _mirex("tag_f_score", "Tag F-score (MIREX)", part(mirex, "f_score")),
    _detail("pooled_auc", "Micro ROC-AUC", pairs.pooled_auc),
    *(
        _detail(
            f"clip_p_at_{k}",
            f"P@{k} tags",
            partial(by_clip.clip_precision, k),
            best_tags=k,
            least_groups=_TOP_K_GROUPS,
        )
        for k in (3, 6, 9, 12, 15)
    ),
    _detail(
        "calibration_error",
        "Calibration error",
        pairs.calibration_error,
        needs="probabilities",
        higher_is_better=False,
    ),
    Metric(
        "pr_auc",
        "PR-AUC",
        retrieval.pr_auc,
        "each tag's average precision over all test clips, averaged",
        pooled=True,
    ),
    _of_classes("accuracy", "Accuracy", classes.accuracy, "of each clip's best tag"),
    _of_classes("macro_f1", "Macro F1", classes.f1, "the mean of each class's F1"),
]
METRICS = {metric.name: metric for metric in _TABLE}


def tabled(names: Iterable[str], down_to: Prominence = "main") -> list[Metric]:
    """Return those of the named metrics that are prominent enough, the most prominent first."""
    levels, names = ("main", "second", "detail"), set(names)
    return [
        metric
        for level in levels[: levels.index(down_to) + 1]
        for metric in METRICS.values()
        if metric.prominence == level and metric.name in names
    ]
