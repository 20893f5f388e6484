"""A whole recipe as a scikit-learn estimator on audio files."""

import os
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from tagbag.classifiers.rows import tag_auc
from tagbag.errors import TagbagError, UnusableClip
from tagbag.evaluation.metrics import defined_mean
from tagbag.pipeline.analysis import Analysed, analysed
from tagbag.pipeline.bags import PooledClip, joined
from tagbag.pipeline.fitting import features_to_fit, fit_clips, pool_clips
from tagbag.pipeline.recipe import resolve

Paths = Sequence[str | os.PathLike[str]]


def _tag_matrix(Y: Any, clips: int) -> np.ndarray:
    try:
        Y = np.asarray(Y.toarray() if hasattr(Y, "toarray") else Y, float)
    except (TypeError, ValueError):
        Y = np.empty(0)
    if Y.ndim != 2 or len(Y) != clips or not np.isin(Y[~np.isnan(Y)], (0, 1)).all():
        raise TagbagError(
            f"Y must have a row for each of the {clips} paths and a column for each tag, with 1 "
            "for yes, 0 for no and NaN for unknown. `pandas.get_dummies` makes one of labels."
        )
    return Y


def _usable(paths: Paths, found: list[Analysed | UnusableClip]) -> list[Analysed]:
    if not found:
        raise TagbagError("The list of paths is empty.")
    for path, clip in zip(paths, found, strict=True):
        if isinstance(clip, UnusableClip):
            raise TagbagError(f"{path}: {clip}. Repair the file, or leave it out.")
    return [clip for clip in found if isinstance(clip, Analysed)]


class Tagger(ClassifierMixin, TransformerMixin, BaseEstimator):
    """Learn tags from audio files, as the workflow and ``tagbag train`` do.

    Parameters
    ----------
    recipe : str
        A built-in recipe.
    overrides : dict, optional
        Changes to it, as in an experiment's ``set``: ``{"classifier.kind": "logistic"}``.
    seed : int
        Seeds the dictionary and the inner folds.
    cores : int, optional
        How many to use; all by default.

    Attributes
    ----------
    model_ : Model
        What was learned. It has ``save``, ``tag`` and ``timeline``.
    tags_ : list of str
        The columns of ``Y`` if it is a data frame, else their positions.

    Examples
    --------
    >>> tagger = Tagger("fusion").fit(paths, Y, groups=artists)  # doctest: +SKIP
    >>> tagger.predict_proba(["new.mp3"]).shape  # doctest: +SKIP
    (1, 12)
    """

    def __init__(
        self,
        recipe: str = "fusion",
        overrides: dict[str, Any] | None = None,
        *,
        seed: int = 0,
        cores: int | None = None,
    ) -> None:
        self.recipe = recipe
        self.overrides = overrides
        self.seed = seed
        self.cores = cores

    def fit(self, paths: Paths, Y: Any, groups: Sequence[Any] | None = None) -> Self:
        """Learn the dictionary, choose what is ``auto``, and train.

        Parameters
        ----------
        paths : sequence of paths
            Audio files, all of which must be usable.
        Y : array or data frame of shape (clips, tags)
            1 for yes, 0 for no, NaN for unknown.
        groups : sequence of shape (clips,), optional
            Each clip's artist. A group stays on one side of every inner split.
        """
        recipe, paths = resolve(self.recipe, self.overrides), list(paths)
        truth = _tag_matrix(Y, len(paths))
        if groups is not None and len(groups) != len(paths):
            raise TagbagError(f"There are {len(paths)} paths, but {len(groups)} groups.")
        self.tags_ = [str(tag) for tag in getattr(Y, "columns", range(truth.shape[1]))]
        self.classes_ = np.arange(len(self.tags_))
        with analysed(paths, features_to_fit(recipe), cores=self.cores) as found:
            clips = _usable(paths, found)
            self.model_ = fit_clips(
                recipe, paths, clips, truth, self.tags_, groups, seed=self.seed, cores=self.cores
            )
        return self

    def _pooled(self, paths: Paths) -> list[PooledClip]:
        check_is_fitted(self)
        paths = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
        with analysed(paths, self.model_.features, cores=self.cores) as found:
            return pool_clips(self.model_.vectors, _usable(paths, found), self.cores)

    def transform(self, paths: Paths) -> np.ndarray:
        """Return the (clips, dims) pooled features, before z-scores; segments are averaged."""
        return np.array([np.nanmean(joined([clip], 0).X, axis=0) for clip in self._pooled(paths)])

    def predict_proba(self, paths: Paths) -> np.ndarray:
        """Return the (clips, tags) probabilities."""
        return np.array([self.model_.predict_from_vectors(clip) for clip in self._pooled(paths)])

    def predict(self, paths: Paths) -> np.ndarray:
        """Return (clips, tags) ones where a tag is likelier than not."""
        return (self.predict_proba(paths) > 0.5).astype(int)

    def score(self, paths: Paths, Y: Any) -> float:
        """Return the mean ROC-AUC over the tags that have both classes among the known labels."""
        truth = _tag_matrix(Y, len(paths))
        return float(defined_mean(tag_auc(truth > 0, self.predict_proba(paths), ~np.isnan(truth))))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        return tags
