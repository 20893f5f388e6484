"""The SVM and the two baggings as scikit-learn estimators."""

import hashlib
from collections.abc import Callable, Sequence
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.utils import Tags, check_array, check_consistent_length, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from tagbag.classifiers.bagging import Bagging
from tagbag.classifiers.base import Chosen
from tagbag.classifiers.multitag import Learner
from tagbag.classifiers.outside import OutsideClassifier
from tagbag.classifiers.svm import Design
from tagbag.combining import affinity
from tagbag.errors import TagbagError, suggestion
from tagbag.pipeline.bags import PooledClip, TrainingSet, in_order_of_content, members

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


class _Given(OutsideClassifier):
    """An estimator that the user has made already."""

    kind: str = "the estimator"
    z_limit: None = None
    prototype: Any

    def estimator(self, chosen: Chosen, seed: int) -> Any:
        return clone(self.prototype)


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

    def _pooled(self, clip: Any, content: str) -> PooledClip:
        bags = range(self.n_bags)
        if not callable(self.pool):
            return [self.bagging_.pool(clip, content, self.pool, bags)]
        counts = self.bagging_.instance_counts(content, clip.shape[0], bags)
        rows = [self.pool(clip[np.repeat(np.arange(len(bag)), bag)]) for bag in counts]
        return [[np.asarray(row, float).reshape(1, -1) for row in rows]]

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
        unknown = np.ndim(y) == 2 and not issparse(y) and np.asarray(y) != np.asarray(y)
        Y = self._indicators(np.where(unknown, 0, y) if np.any(unknown) else y)
        (clips, contents), Y = self._clips(X), np.where(unknown, np.nan, Y)
        check_consistent_length(clips, Y, groups)
        seed = self.random_state
        seed = seed if isinstance(seed, Integral) else check_random_state(seed).randint(2**31)
        self.bagging_ = Bagging(self.kind, self.fraction, self.replace, int(seed))
        self.bagging_.check(max(clip.shape[0] for clip in clips))
        self.n_features_in_ = clips[0].shape[1]
        order, labels = in_order_of_content(contents, Y, groups)
        self._classifier = _Given(prototype=self.estimator)
        learner = Learner(self._classifier, standardise=[False], seed=int(seed))
        pooled = [self._pooled(clips[at], contents[at]) for at in order]
        training = TrainingSet(learner, labels, range(len(order)))
        self.bags_ = list(training.fit(pooled, self.bagging_, range(self.n_bags), {}))
        return self

    def _affinity(self, X: Sequence[Any]) -> np.ndarray:
        check_is_fitted(self)
        clips, contents = self._clips(X)
        if clips[0].shape[1] != self.n_features_in_:
            raise TagbagError(f"X has {clips[0].shape[1]} dims, not {self.n_features_in_}.")
        pooled = [self._pooled(*pair) for pair in zip(clips, contents, strict=True)]
        return affinity(members(self._classifier, self.bags_, pooled), "probability")

    def predict_proba(self, X: Sequence[Any]) -> np.ndarray:
        """Return the mean affinity over the bags: (clips, tags), or (clips, classes)."""
        found = self._affinity(X)
        if self.multilabel_:
            return found
        if len(self.classes_) == 2:
            return np.hstack([1 - found, found])
        return (found + 1e-12) / (found + 1e-12).sum(axis=1, keepdims=True)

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

    ``X`` is a list of (instances, dims) arrays or sparse matrices. NaN in ``y`` is unknown.
    """

    kind = "intra"


class InterSongBagging(_SongBagging):
    """Pool each clip, and train a classifier per draw of clips. See `IntraSongBagging`."""

    kind = "inter"
