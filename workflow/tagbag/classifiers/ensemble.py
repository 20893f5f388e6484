"""The classifiers of Lo et al. (2009): per tag, a linear SVM and AdaBoost, each tuned for it."""

from collections.abc import Sequence
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from tagbag.classifiers.base import Chosen, Classifier, Cost
from tagbag.classifiers.layer import Layer, apply_layer
from tagbag.classifiers.platt import calibrate
from tagbag.classifiers.rows import State, TrainingRows, best, sigmoid
from tagbag.classifiers.stumps import Stumps, boost, staged_scores
from tagbag.settings.base import AnyCase, Auto, Share

STUMP_COUNTS = (10, 25, 50, 100, 200)


class Ensemble(Classifier):
    """A linear SVM and AdaBoost on decision stumps for each tag."""

    uses_solver = True

    C: Cost = Field("auto", description="The SVMs' C; `auto` chooses one per tag.")
    stumps: Auto | Annotated[int, Field(ge=1, le=10000)] = Field(
        "auto", description="AdaBoost's rounds; `auto` chooses from 10 to 200 per tag."
    )
    learning_rate: Share = Field(
        0.5, description="Scales each stump's vote; 1 is textbook AdaBoost."
    )
    combine: AnyCase[Literal["rank", "probability", "svm", "adaboost"]] = Field(
        "rank", description="Average the members' ranks or probabilities, or use one member alone."
    )

    @property
    def combination(self) -> str:
        return self.combine

    def _boost(
        self, data: TrainingRows, rounds: np.ndarray, among: np.ndarray | None = None
    ) -> Stumps:
        """Run each tag for its own number of ``rounds``."""
        shape = len(rounds), rounds.max()
        stumps = Stumps(np.zeros(shape, np.int32), *np.zeros((3, *shape)))
        for rows, tags in data.families(among):
            found = boost(data.X[rows], data.Y[rows][:, tags], rounds[tags], self.learning_rate)
            for field, values in zip(stumps, found, strict=True):
                field[tags, : values.shape[1]] = values
        return stumps

    def _boosted_out_of_fold(
        self, rows: TrainingRows, rounds: np.ndarray, counts: Sequence[int]
    ) -> np.ndarray:
        """Return (counts, rows, tags) scores. One run gives every number of stumps."""
        scores = np.zeros((len(counts), *rows.Y.shape))
        for held in rows.inner_splits():
            scores[:, held] = staged_scores(self._boost(rows, rounds, ~held), rows.X[held], counts)
        return scores

    def choose(self, rows: TrainingRows) -> Chosen:
        """Choose C and the number of stumps for each tag by its AUC over the inner folds."""
        chosen = {}
        if self.C == "auto":
            layer = Layer(rows.X, rows)
            grid = np.array(layer.grid())
            chosen["C"] = grid[best(np.array([rows.inner_auc(layer.out_of_fold(C)) for C in grid]))]
        if self.stumps == "auto":
            rounds = np.full(rows.Y.shape[1], max(STUMP_COUNTS))
            staged = self._boosted_out_of_fold(rows, rounds, STUMP_COUNTS)
            chosen["stumps"] = np.array(STUMP_COUNTS)[
                best(np.array([*map(rows.inner_auc, staged)]))
            ]
        return {name: values.tolist() for name, values in chosen.items()}

    def fit(self, rows: TrainingRows, chosen: Chosen) -> State:
        layer, C = Layer(rows.X, rows), np.array(chosen.get("C", self.C))
        rounds = np.broadcast_to(chosen.get("stumps", self.stumps), rows.Y.shape[1])
        (boosted,) = self._boosted_out_of_fold(rows, rounds, [rounds.max()])
        return {
            "svm": layer.fit(C),
            "svm_sigmoids": calibrate(layer.out_of_fold(C), rows),
            **self._boost(rows, rounds)._asdict(),
            "stump_sigmoids": calibrate(boosted, rows),
        }

    def layout(self, state: State) -> dict[str, str]:
        return {
            "svm": "float dims+1 tags",
            "feature": "int tags stumps",
            **dict.fromkeys(("threshold", "below", "above"), "float tags stumps"),
            **dict.fromkeys(("svm_sigmoids", "stump_sigmoids"), "float 2 tags"),
        }

    def predict(self, state: State, X: np.ndarray) -> list[np.ndarray]:
        """Return the SVMs' probabilities, then AdaBoost's."""
        stumps = Stumps(*(state[field] for field in Stumps._fields))
        boosted = staged_scores(stumps, X, [stumps.feature.shape[1]])[0]
        return [
            sigmoid(apply_layer(state["svm"], X), state["svm_sigmoids"]),
            sigmoid(boosted, state["stump_sigmoids"]),
        ]
