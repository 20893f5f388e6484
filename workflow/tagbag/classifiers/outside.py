"""Any classifier with scikit-learn's ``fit`` and ``predict_proba`` or ``decision_function``."""

import inspect
import itertools
import math
import re
import warnings
from collections.abc import Iterator
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, model_validator

from tagbag.classifiers.base import Chosen, Classifier
from tagbag.classifiers.platt import calibrate
from tagbag.classifiers.rows import State, TrainingRows, best_overall, sigmoid
from tagbag.errors import TagbagError, suggestion
from tagbag.provenance import load_outside, outside_code
from tagbag.settings.base import MayBeEmpty, Several

MAX_CANDIDATES = 1000

Fitted = list[tuple[np.ndarray, Any]]  # the positions of some tags, and their estimator


def _takes_many_tags(estimator: Any) -> bool:
    try:
        return bool(estimator.__sklearn_tags__().classifier_tags.multi_label)
    except AttributeError:  # it need not descend from scikit-learn's classes
        return False


def _scores(estimator: Any, X: np.ndarray, tags: int) -> np.ndarray:
    """Return (rows, tags) probabilities where there are any, else decision values."""
    method = next(m for m in ("predict_proba", "decision_function") if hasattr(estimator, m))
    scores = getattr(estimator, method)(X)
    if tags > 1 and not isinstance(scores, list):
        return scores
    columns = scores if tags > 1 else [scores]
    return np.column_stack([np.reshape(each, (len(X), -1))[:, -1] for each in columns])


class OutsideClassifier(Classifier):
    """Any scikit-learn classifier, or your own class with the same methods."""

    storable = False

    options: MayBeEmpty[dict[str, Any]] = Field({}, description="The class's keyword arguments.")
    tune: MayBeEmpty[dict[str, Annotated[Several[Any], Field(min_length=1)]]] = Field(
        {}, description="Arguments, each with the values among which the inner folds choose."
    )

    @model_validator(mode="after")
    def _check_grid(self) -> Self:
        if both := set(self.options) & set(self.tune):
            raise ValueError(f"`{min(both)}` is in both `options` and `tune`. Remove one.")
        if math.prod(map(len, self.tune.values())) > MAX_CANDIDATES:
            raise ValueError(f"`tune` has over {MAX_CANDIDATES} combinations. Use fewer values.")
        return self

    @property
    def needs_tuning(self) -> bool:
        return bool(self.tune) or super().needs_tuning

    def fingerprint(self) -> str:
        return outside_code(self.kind)

    def estimator_class(self) -> Any:
        return load_outside(self.kind)

    def arguments(self, chosen: Chosen) -> dict[str, Any]:
        return {name: _as_number(value) for name, value in (self.options | chosen).items()}

    def grid(self, rows: TrainingRows) -> dict[str, tuple[Any, ...]]:
        return self.tune

    def check(self) -> None:
        """Find a wrong class or argument before any audio is decoded."""
        estimator = self.estimator({name: values[0] for name, values in self.tune.items()}, 0)
        answers = hasattr(estimator, "predict_proba") or hasattr(estimator, "decision_function")
        if not (hasattr(estimator, "fit") and answers):
            raise TagbagError(
                f"{self.kind} needs `fit`, and `predict_proba` or `decision_function`."
            )

    def estimator(self, chosen: Chosen, seed: int) -> Any:
        """Return a new, unfitted estimator. One that draws random numbers is seeded."""
        make, arguments = self.estimator_class(), self.arguments(chosen)
        known = inspect.signature(make).parameters
        if not any(each.kind is each.VAR_KEYWORD for each in known.values()):
            for name in arguments.keys() - known:
                raise TagbagError(f"{self.kind} has no option {name!r}. {suggestion(name, known)}")
        try:
            return make(**({"random_state": seed} if "random_state" in known else {}) | arguments)
        except TypeError as error:
            raise TagbagError(f"Cannot make a {self.kind}: {error}.") from error

    def fit_tags(
        self, data: TrainingRows, chosen: Chosen, among: np.ndarray | None = None
    ) -> Fitted:
        """Fit the tags that have both classes: together if the estimator can, else one by one."""
        together, fitted = _takes_many_tags(self.estimator(chosen, data.seed)), []
        for rows, tags in data.families(among):
            X, Y = data.X[rows], data.Y[rows].astype(int)
            tags = tags[np.ptp(Y[:, tags], axis=0) > 0]
            for some in [tags] if together and len(tags) else tags[:, None]:
                estimator = self.estimator(chosen, data.seed)
                with warnings.catch_warnings():
                    warnings.filterwarnings("ignore", ".*(Maximum iterations|`batch_size`)")
                    try:
                        estimator.fit(X, Y[:, some] if len(some) > 1 else Y[:, some[0]])
                    except ValueError as error:
                        raise TagbagError(f"{self.kind} cannot be fitted: {error}") from error
                fitted.append((some, estimator))
        return fitted

    @staticmethod
    def scores(fitted: Fitted, X: np.ndarray, tags: int) -> np.ndarray:
        scores = np.zeros((len(X), tags))
        for some, estimator in fitted:
            scores[:, some] = _scores(estimator, X, len(some))
        return scores

    def out_of_fold(self, rows: TrainingRows, chosen: Chosen) -> np.ndarray:
        scores = np.zeros(rows.Y.shape)
        for held in rows.inner_splits():
            fitted = self.fit_tags(rows, chosen, ~held)
            scores[held] = self.scores(fitted, rows.X[held], rows.Y.shape[1])
        return scores

    def _candidates(self, rows: TrainingRows) -> Iterator[Chosen]:
        grid = self.grid(rows)
        return (dict(zip(grid, each, strict=True)) for each in itertools.product(*grid.values()))

    def choose(self, rows: TrainingRows) -> Chosen:
        candidates = list(self._candidates(rows))
        aucs = [rows.inner_auc(self.out_of_fold(rows, each)) for each in candidates]
        return candidates[best_overall(np.array(aucs))]

    def fit(self, rows: TrainingRows, chosen: Chosen) -> State:
        state: State = {"estimators": self.fit_tags(rows, chosen)}
        if not hasattr(self.estimator(chosen, rows.seed), "predict_proba"):
            state["sigmoids"] = calibrate(self.out_of_fold(rows, chosen), rows)
        return state

    def predict(self, state: State, X: np.ndarray) -> list[np.ndarray]:
        scores = self.scores(state["estimators"], X, len(state["prior"]))
        return [sigmoid(scores, state["sigmoids"]) if "sigmoids" in state else scores]


def _as_number(value: Any) -> Any:
    """YAML reads ``1e-3`` as text."""
    if isinstance(value, str) and re.fullmatch(r"[+-]?\d+\.?\d*[eE][+-]?\d+", value):
        return float(value)
    return value
