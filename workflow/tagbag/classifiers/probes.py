"""The field's usual probes. scikit-learn fits them, and their weights are kept as plain arrays."""

from typing import Any

import numpy as np
from pydantic import Field

from tagbag.classifiers.base import Chosen, Cost
from tagbag.classifiers.layer import apply_layer
from tagbag.classifiers.outside import OutsideClassifier
from tagbag.classifiers.platt import calibrate
from tagbag.classifiers.rows import State, TrainingRows, sigmoid
from tagbag.errors import TagbagError

PLAIN = np.array([1.0, 0.0])  # the slope and offset of the logistic function itself


class _Probe(OutsideClassifier):
    storable = scores_all_parts = True

    def fingerprint(self) -> str:
        return ""

    def check(self) -> None:
        if self.options or self.tune:
            super().check()


class Logistic(_Probe):
    """scikit-learn's `LogisticRegression` for each tag, on z-scores."""

    C: Cost = Field("auto", description="The weight of the loss, unless `options` or `tune` has C.")

    @property
    def _finds_c(self) -> bool:
        return self.C == "auto" and "C" not in self.options | self.tune

    @property
    def needs_tuning(self) -> bool:
        return self._finds_c or bool(self.tune)

    def estimator_class(self) -> Any:
        from sklearn.linear_model import LogisticRegression

        return LogisticRegression

    def arguments(self, chosen: Chosen) -> dict[str, Any]:
        fixed = {} if self.C == "auto" else {"C": self.C}
        return {"max_iter": 1000} | fixed | super().arguments(chosen)

    def grid(self, rows: TrainingRows) -> dict[str, tuple[Any, ...]]:
        """The best C falls as the dims grow; it is near 0.01 for 200."""
        costs = tuple(float(f"{step / rows.X.shape[1]:.2g}") for step in (0.6, 2, 8, 50))
        return self.tune | ({"C": costs} if self._finds_c else {})

    def fit(self, rows: TrainingRows, chosen: Chosen) -> State:
        weights = np.zeros((rows.X.shape[1] + 1, rows.Y.shape[1]), np.float32)
        for (tag,), estimator in self.fit_tags(rows, chosen):
            weights[:, tag] = np.append(estimator.coef_, estimator.intercept_)
        return {"weights": weights}

    def layout(self, state: State) -> dict[str, str]:
        return {"weights": "float dims+1 tags"}

    def predict(self, state: State, X: np.ndarray) -> list[np.ndarray]:
        return [sigmoid(apply_layer(state["weights"], X).astype(float), PLAIN)]

    def linear_weights(self, state: State) -> np.ndarray:
        return state["weights"][:-1]


class Perceptron(_Probe):
    """scikit-learn's `MLPClassifier` on z-scores: by default 256 ReLU units, 30 epochs."""

    def estimator_class(self) -> Any:
        from sklearn.neural_network import MLPClassifier

        return MLPClassifier

    def arguments(self, chosen: Chosen) -> dict[str, Any]:
        defaults = {"hidden_layer_sizes": (256,), "alpha": 3.0, "max_iter": 30, "batch_size": 64}
        arguments = defaults | super().arguments(chosen)
        if arguments.get("activation", "relu") != "relu":
            raise TagbagError(
                "`mlp` has ReLU units. For others, use `sklearn.neural_network:MLPClassifier`."
            )
        return arguments

    def fit(self, rows: TrainingRows, chosen: Chosen) -> State:
        """Keep each family's network as ``tags<n>`` and a ``layer<n>.<depth>`` for each layer."""
        state = {"sigmoids": calibrate(_log_odds(self.out_of_fold(rows, chosen)), rows)}
        for family, (tags, network) in enumerate(self.fit_tags(rows, chosen)):
            state[f"tags{family}"] = tags
            for depth, layer in enumerate(zip(network.coefs_, network.intercepts_, strict=True)):
                state[f"layer{family}.{depth}"] = np.vstack(layer)
        return state

    def layout(self, state: State) -> dict[str, str]:
        layout, family = {"sigmoids": "float 2 tags"}, 0
        while f"tags{family}" in state:
            layout[f"tags{family}"], inputs = f"int tags{family}", "dims"
            depth = 0
            while f"layer{family}.{depth + 1}" in state:
                layout[f"layer{family}.{depth}"] = f"float {inputs}+1 units{family}.{depth}"
                inputs, depth = f"units{family}.{depth}", depth + 1
            layout[f"layer{family}.{depth}"] = f"float {inputs}+1 tags{family}"
            family += 1
        return layout

    def predict(self, state: State, X: np.ndarray) -> list[np.ndarray]:
        scores = np.zeros((len(X), len(state["prior"])))
        for family in (name.removeprefix("tags") for name in state if name.startswith("tags")):
            depth = sum(name.startswith(f"layer{family}.") for name in state)
            *hidden, last = (state[f"layer{family}.{at}"] for at in range(depth))
            units = X
            for layer in hidden:
                units = np.maximum(apply_layer(layer, units), 0)
            scores[:, state[f"tags{family}"]] = apply_layer(last, units)
        return [sigmoid(scores, state["sigmoids"])]


def _log_odds(probabilities: np.ndarray) -> np.ndarray:
    probabilities = probabilities.clip(1e-7, 1 - 1e-7)
    return np.log(probabilities / (1 - probabilities))
