"""Paper B's classifiers: per tag, a linear SVM and AdaBoost on stumps, each tuned for it."""

from typing import Any

import numpy as np

from tagbag.classifiers.layer import Layer, apply_layer
from tagbag.classifiers.platt import fit_sigmoids
from tagbag.classifiers.rows import State, TrainingRows, best, sigmoid
from tagbag.classifiers.stumps import Stumps, boost, staged_scores

STUMP_COUNTS = (10, 25, 50, 100, 200)


def _boosted_out_of_fold(data: TrainingRows, counts: np.ndarray, rate: float) -> np.ndarray:
    """Return (counts, rows, tags) scores. One run gives every number of stumps."""
    scores = np.zeros((len(counts), *data.Y.shape))
    for held in data.inner_splits():
        stumps = boost(data.X[~held], data.Y[~held], int(counts.max()), rate)
        scores[:, held] = staged_scores(stumps, data.X[held], counts)
    return scores


def tune(data: TrainingRows, settings: dict[str, Any]) -> dict[str, Any]:
    """Choose C and the number of stumps for each tag by its AUC over the inner folds."""
    chosen = {}
    if settings["C"] == "auto":
        layer = Layer(data.X, data, settings["solver"])
        grid = np.array(layer.grid())
        chosen["C"] = grid[best(np.array([data.inner_auc(layer.out_of_fold(C)) for C in grid]))]
    if settings["stumps"] == "auto":
        counts = np.array(STUMP_COUNTS)
        aucs = [
            data.inner_auc(scores)
            for scores in _boosted_out_of_fold(data, counts, settings["learning_rate"])
        ]
        chosen["stumps"] = counts[best(np.array(aucs))]
    return {name: values.tolist() for name, values in chosen.items()}


def fit(data: TrainingRows, settings: dict[str, Any]) -> State:
    layer, C = Layer(data.X, data, settings["solver"]), np.array(settings["C"])
    lengths = np.broadcast_to(settings["stumps"], data.Y.shape[1])
    counts, which = np.unique(lengths, return_inverse=True)
    boosted = _boosted_out_of_fold(data, counts, settings["learning_rate"])[
        which, :, np.arange(len(lengths))
    ].T
    stumps = boost(data.X, data.Y, int(counts.max()), settings["learning_rate"])
    unused = np.arange(counts.max()) >= lengths[:, None]
    stumps.below[unused] = stumps.above[unused] = 0
    return {
        "svm": layer.fit(C)[0],
        "svm_sigmoids": fit_sigmoids(layer.out_of_fold(C), data.Y),
        **stumps._asdict(),
        "stump_sigmoids": fit_sigmoids(boosted, data.Y),
    }


def predict(state: State, X: np.ndarray) -> list[np.ndarray]:
    """Return the SVMs' probabilities, then AdaBoost's."""
    stumps = Stumps(*(state[field] for field in Stumps._fields))
    boosted = staged_scores(stumps, X, [stumps.feature.shape[1]])[0]
    return [
        sigmoid(apply_layer(state["svm"], X), state["svm_sigmoids"]),
        sigmoid(boosted, state["stump_sigmoids"]),
    ]
