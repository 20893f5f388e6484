"""The SVM and the two baggings as scikit-learn estimators."""

import hashlib
from collections.abc import Callable, Sequence
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.multioutput import MultiOutputClassifier
from sklearn.utils import Tags, check_array, check_consistent_length, check_random_state, get_tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from tagbag.classifiers.bagging import Bagging
from tagbag.classifiers.multitag import learnable, smoothed_prior
from tagbag.classifiers.platt import fit_sigmoids
from tagbag.classifiers.rows import sigmoid
from tagbag.classifiers.svm import Design
from tagbag.dataset.folds import INNER_FOLDS, assign_folds, merge_groups
from tagbag.errors import TagbagError, suggestion

POOLS = ("mean-std", "mean", "sum-sqrt")


class _TagClassifier(ClassifierMixin, BaseEstimator):
    """Takes a (clips, tags) 0/1 matrix, or one label a clip, and answers in the same form."""

    def _indicators(self, y: Any) -> np.ndarray:
        y = y.toarray() if issparse(y) else check_array(y, ensure_2d=False, dtype=None)
        check_classification_targets(y)
        self.multilabel_ = y.ndim == 2 and np.isin(y, (-1, 0, 1)).all()
        if self.multilabel_:
            self.classes_ = np.arange(y.shape[1])
            return y > 0
        self.classes_, index = np.unique(column_or_1d(y, warn=True), return_inverse=True)
        Y = index[:, None] == np.arange(len(self.classes_))
        return Y[:, 1:] if len(self.classes_) == 2 else Y

    def _decide(self, scores: np.ndarray, threshold: float) -> np.ndarray:
        if self.multilabel_:
            return (scores > threshold).astype(int)
        if len(self.classes_) == 2:
            return self.classes_[(scores[:, 0] > threshold).astype(int)]
        return self.classes_[scores.argmax(axis=1)]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = tags.input_tags.sparse = True
        return tags


class MultiTagSVM(_TagClassifier):
    """An L2-loss linear SVM per tag, with the bias penalised as by LIBLINEAR's ``-B 1``.

    Parameters
    ----------
    C : float
        The weight of the loss.

    Attributes
    ----------
    coef_ : (tags, dims)
    intercept_ : (tags,)
    """

    coef_: np.ndarray
    intercept_: np.ndarray

    def __init__(self, C: float = 1.0) -> None:
        self.C = C

    def fit(self, X: Any, y: Any) -> Self:
        if not (isinstance(self.C, Real) and 0 < float(self.C) < np.inf):
            raise TagbagError(f"C must be a number above zero, not {self.C!r}.")
        if y is None:
            raise TagbagError("MultiTagSVM requires y to be passed, but the target y is None.")
        X, Y = self._rows(X, reset=True), self._indicators(y)
        check_consistent_length(X, Y)
        weights = Design(X).fit(Y, self.C).astype(float)
        self.coef_, self.intercept_ = weights[:, :-1], weights[:, -1]
        return self

    def _rows(self, X: Any, *, reset: bool) -> np.ndarray:
        X = validate_data(self, X, accept_sparse="csr", dtype=(float, np.float32), reset=reset)
        return X.toarray() if issparse(X) else X

    def _scores(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self._rows(X, reset=False) @ self.coef_.T + self.intercept_

    def decision_function(self, X: Any) -> np.ndarray:
        scores = self._scores(X)
        return scores[:, 0] if not self.multilabel_ and len(self.classes_) == 2 else scores

    def predict(self, X: Any) -> np.ndarray:
        return self._decide(self._scores(X), 0)


def _fit_tags(estimator: Any, X: np.ndarray, Y: np.ndarray) -> Any:
    """Fit all tags at once where the estimator can, else a clone per tag."""
    joint = Y.shape[1] > 1 and get_tags(estimator).classifier_tags.multi_label
    return (clone(estimator) if joint else MultiOutputClassifier(estimator)).fit(X, Y.astype(int))


def _tag_scores(model: Any, X: np.ndarray, method: str) -> np.ndarray:
    if isinstance(model, MultiOutputClassifier):
        scores = [getattr(each, method)(X) for each in model.estimators_]
    elif not isinstance(scores := getattr(model, method)(X), list):
        return scores
    return np.column_stack([each.reshape(len(X), -1)[:, -1] for each in scores])


def _content(clip: Any) -> str:
    arrays = (clip.indptr, clip.indices, clip.data) if issparse(clip) else (clip,)
    return hashlib.sha256(b"".join(array.astype(float).tobytes() for array in arrays)).hexdigest()


class _SongBagging(MetaEstimatorMixin, _TagClassifier):
    kind: str

    def __init__(
        self,
        estimator: Any,
        n_bags: int = 10,
        fraction: float = 0.6,
        *,
        pool: str | Callable[[np.ndarray], np.ndarray] = "mean-std",
        replace: bool = True,
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.n_bags = n_bags
        self.fraction = fraction
        self.pool = pool
        self.replace = replace
        self.random_state = random_state

    def _pooled(self, clips: list[Any], contents: list[str]) -> np.ndarray:
        """Return (bags, clips, dims)."""
        bags, pooled = range(self.n_bags), []
        for clip, content in zip(clips, contents, strict=True):
            if callable(self.pool):
                counts = self.bagging_.instance_counts(content, clip.shape[0], bags)
                rows = [self.pool(clip[np.repeat(np.arange(len(bag)), bag)]) for bag in counts]
            else:
                rows = self.bagging_.pool(clip, content, self.pool, bags)
            pooled.append([np.asarray(row).ravel() for row in rows])
        return np.array(pooled).swapaxes(0, 1)

    def _clips(self, X: Sequence[Any]) -> tuple[list[Any], list[str]]:
        clips = [check_array(clip if issparse(clip) else np.atleast_2d(clip), "csr") for clip in X]
        if len({clip.shape[1] for clip in clips}) != 1:
            raise TagbagError("X must be a list of (instances, dims) arrays with the same dims.")
        return clips, [_content(clip) for clip in clips]

    def _check_parameters(self) -> None:
        if not (isinstance(self.n_bags, Integral) and self.n_bags >= 1):
            raise TagbagError(f"n_bags must be a whole number from 1, not {self.n_bags!r}.")
        if not (isinstance(self.fraction, Real) and 0 < float(self.fraction) <= 1):
            raise TagbagError(f"fraction must be above 0 and at most 1, not {self.fraction!r}.")
        if not callable(self.pool) and self.pool not in POOLS:
            raise TagbagError(f"There is no pool {self.pool!r}. {suggestion(self.pool, POOLS)}")

    def fit(self, X: Sequence[Any], y: Any, groups: Sequence[Any] | None = None) -> Self:
        """Fit a clone per bag. ``groups`` keeps clips together when sigmoids are fitted."""
        self._check_parameters()
        (clips, contents), Y = self._clips(X), self._indicators(y)
        check_consistent_length(clips, Y, groups)
        seed = self.random_state
        seed = seed if isinstance(seed, Integral) else check_random_state(seed).randint(2**31)
        self.bagging_ = Bagging(self.kind, self.fraction, self.replace, int(seed))
        self.bagging_.check(max(clip.shape[0] for clip in clips))
        self.n_features_in_ = clips[0].shape[1]
        merged = merge_groups([""] * len(Y) if groups is None else [*map(str, groups)], contents)
        order, inner = np.argsort(contents, kind="stable"), np.empty(len(Y), int)
        inner[order] = assign_folds(Y[order], merged[order], INNER_FOLDS, int(seed))
        self.estimators_, self.bags_ = [], []
        for bag, pooled in enumerate(self._pooled(clips, contents)):
            drawn = self.bagging_.clips(contents, bag)
            learned = learnable(Y[np.unique(drawn)])
            rows, truth = pooled[drawn], Y[drawn][:, learned]
            model = _fit_tags(self.estimator, rows, truth) if learned.any() else None
            needs_sigmoids = model is not None and not hasattr(self.estimator, "predict_proba")
            sigmoids = self._sigmoids(rows, truth, inner[drawn]) if needs_sigmoids else None
            self.estimators_.append(model)
            self.bags_.append((learned, smoothed_prior(Y[drawn]), sigmoids))
        return self

    def _sigmoids(self, X: np.ndarray, Y: np.ndarray, inner: np.ndarray) -> np.ndarray:
        scores = np.where(Y.mean(axis=0) > 0.5, 1.0, -1.0) * np.ones(Y.shape)
        for fold in np.unique(inner):
            held = inner == fold
            if (tags := Y[~held].any(axis=0) & ~Y[~held].all(axis=0)).any():
                model = _fit_tags(self.estimator, X[~held], Y[~held][:, tags])
                scores[np.ix_(held, tags)] = _tag_scores(model, X[held], "decision_function")
        return fit_sigmoids(scores, Y)

    def _affinity(self, X: Sequence[Any]) -> np.ndarray:
        check_is_fitted(self)
        clips, contents = self._clips(X)
        if clips[0].shape[1] != self.n_features_in_:
            raise TagbagError(f"X has {clips[0].shape[1]} dims, not {self.n_features_in_}.")
        bags = []
        for model, (learned, prior, sigmoids), rows in zip(
            self.estimators_, self.bags_, self._pooled(clips, contents), strict=True
        ):
            bags.append(np.tile(prior, (len(rows), 1)))
            if sigmoids is not None:
                scores = _tag_scores(model, rows, "decision_function")
                bags[-1][:, learned] = sigmoid(scores, sigmoids)
            elif model is not None:
                bags[-1][:, learned] = _tag_scores(model, rows, "predict_proba")
        return np.mean(bags, axis=0)

    def predict_proba(self, X: Sequence[Any]) -> np.ndarray:
        """Return the mean affinity over the bags: (clips, tags), or (clips, classes)."""
        affinity = self._affinity(X)
        if self.multilabel_:
            return affinity
        if len(self.classes_) == 2:
            return np.hstack([1 - affinity, affinity])
        return (affinity + 1e-12) / (affinity + 1e-12).sum(axis=1, keepdims=True)

    def predict(self, X: Sequence[Any]) -> np.ndarray:
        return self._decide(self._affinity(X), 0.5)


class IntraSongBagging(_SongBagging):
    """Draw from each clip's instances, pool, and train a classifier per draw.

    Parameters
    ----------
    estimator : any scikit-learn classifier
        One without ``predict_proba`` gets Platt's sigmoids, fitted on out-of-fold scores.
    n_bags, fraction : the paper's K and q
    pool : "mean-std", "mean", "sum-sqrt", or a function from (instances, dims) to a vector
    replace : whether to draw with replacement
    random_state : int, RandomState or None

    ``X`` is a list of (instances, dims) arrays or sparse matrices.
    """

    kind = "intra"


class InterSongBagging(_SongBagging):
    """Pool each clip, and train a classifier per draw of clips. See `IntraSongBagging`."""

    kind = "inter"
