"""Paper A's multi-tag classifier: two layers of linear SVMs, then Platt's sigmoids.

The second layer reads all tags' out-of-fold scores. Its output is added to the tag's own
first-layer score: as one noisy input among many, that score would be shrunk like the others.
"""

from typing import Any

import numpy as np

from tagbag.classifiers.layer import Layer, apply_layer
from tagbag.classifiers.platt import fit_sigmoids
from tagbag.classifiers.rows import State, TrainingRows, best_overall, sigmoid


def tune(data: TrainingRows, settings: dict[str, Any]) -> dict[str, Any]:
    """Choose each layer's C by mean per-tag AUC over the inner folds.

    The largest values of C cost most of the time. So in the grid's upper half, the search ends
    after two values in a row that do not beat the best.
    """
    chosen = {}
    X, earlier = data.X, np.zeros(data.Y.shape, np.float32)
    for name in ("C", "C2") if settings["stacking"] else ("C",):
        layer = Layer(X, data, settings["solver"])
        grid = layer.grid() if settings[name] == "auto" else [settings[name]]
        scores, aucs = [], np.zeros((len(grid), data.Y.shape[1]))
        for step, C in enumerate(grid):
            scores.append(layer.out_of_fold(C))
            aucs[step] = data.inner_auc(earlier + scores[step])
            winner = best_overall(aucs)
            if step > len(grid) // 2 and step >= winner + 2:
                break
        chosen[name] = grid[winner]
        X = earlier = scores[winner]
    return chosen


def fit(data: TrainingRows, settings: dict[str, Any]) -> State:
    first = Layer(data.X, data, settings["solver"])
    state, scores = {"first": first.fit(settings["C"])[0]}, first.out_of_fold(settings["C"])
    if settings["stacking"]:
        second = Layer(scores, data, settings["solver"])
        state["second"] = second.fit(settings["C2"])[0]
        scores = scores + second.out_of_fold(settings["C2"])
    return {**state, "sigmoids": fit_sigmoids(scores, data.Y)}


def predict(state: State, X: np.ndarray) -> list[np.ndarray]:
    scores = apply_layer(state["first"], X)
    if "second" in state:
        scores = scores + apply_layer(state["second"], scores)
    return [sigmoid(scores, state["sigmoids"])]
