"""The classifier of Yeh et al. (2014): two layers of linear SVMs, then Platt's sigmoids.

The second layer reads all tags' out-of-fold scores. Its output is added to the tag's own
first-layer score: as one noisy input among many, that score would be shrunk like the others.
"""

import numpy as np
from pydantic import Field

from tagbag.classifiers.base import Chosen, Classifier, Cost
from tagbag.classifiers.layer import Layer, apply_layer
from tagbag.classifiers.platt import calibrate
from tagbag.classifiers.rows import State, TrainingRows, best_overall, sigmoid


class StackedSvm(Classifier):
    """A linear SVM per tag, and a second layer through which tags inform each other."""

    uses_solver = True

    C: Cost = Field("auto", description="The weight of the loss; a number serves both layers.")
    stacking: bool = Field(True, description="Add the second layer.")

    def choose(self, rows: TrainingRows) -> Chosen:
        """Choose each layer's C by mean per-tag AUC over the inner folds.

        The largest values of C cost most of the time. So in the grid's upper half, the search ends
        after two values in a row that do not beat the best.
        """
        chosen = {}
        X, earlier = rows.X, np.zeros(rows.Y.shape, np.float32)
        for name in ("C", "C2") if self.stacking else ("C",):
            layer = Layer(X, rows)
            grid = layer.grid()
            scores, aucs = [], np.zeros((len(grid), rows.Y.shape[1]))
            for step, C in enumerate(grid):
                scores.append(layer.out_of_fold(C))
                aucs[step] = rows.inner_auc(earlier + scores[step])
                winner = best_overall(aucs)
                if step > len(grid) // 2 and step >= winner + 2:
                    break
            chosen[name] = grid[winner]
            X = earlier = scores[winner]
        return chosen

    def fit(self, rows: TrainingRows, chosen: Chosen) -> State:
        first, C = Layer(rows.X, rows), chosen.get("C", self.C)
        state, scores = {"first": first.fit(C)}, first.out_of_fold(C)
        if self.stacking:
            second, C = Layer(scores, rows), chosen.get("C2", self.C)
            state["second"] = second.fit(C)
            scores = scores + second.out_of_fold(C)
        return {**state, "sigmoids": calibrate(scores, rows)}

    def layout(self, state: State) -> dict[str, str]:
        second = {"second": "float tags+1 tags"} if "second" in state else {}
        return {"first": "float dims+1 tags", "sigmoids": "float 2 tags", **second}

    def predict(self, state: State, X: np.ndarray) -> list[np.ndarray]:
        scores = apply_layer(state["first"], X)
        if "second" in state:
            scores = scores + apply_layer(state["second"], scores)
        return [sigmoid(scores, state["sigmoids"])]

    def linear_weights(self, state: State) -> np.ndarray:
        return state["first"][:-1]
