"""What a metric is given, and arithmetic in which the undefined stays undefined."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

Result = TypeVar("Result")


def ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """Divide, with NaN where ``bottom`` is zero."""
    return top / np.where(bottom > 0, bottom, np.nan)


def defined_mean(scores: np.ndarray, axis: int = -1) -> np.ndarray:
    """Average the scores that are defined; NaN if none is."""
    defined = ~np.isnan(scores)
    return ratio(np.where(defined, scores, 0).sum(axis=axis), defined.sum(axis=axis))


@dataclass
class Sample:
    """The test clips of one fold, or of all folds for a pooled metric."""

    truth: np.ndarray  # (clips, tags) bool, false where unknown
    known: np.ndarray  # (clips, tags) bool
    affinity: np.ndarray  # (clips, tags)
    priors: np.ndarray  # (clips, tags): each tag's share of the training clips
    weights: np.ndarray  # (replicates, clips): how many times each clip counts
    _results: dict[Callable, Any] = field(default_factory=dict, init=False)

    def once(self, function: Callable[["Sample"], Result]) -> Result:
        """Return ``function(self)``, computed once for all the metrics that ask for it."""
        if function not in self._results:
            self._results[function] = function(self)
        return self._results[function]

    @cached_property
    def positives(self) -> np.ndarray:
        """(replicates, tags) counts; NaN for a tag with one class, which cannot be scored."""
        positives = self.weights @ self.truth
        return np.where((positives > 0) & (positives < self.labelled), positives, np.nan)

    @cached_property
    def labelled(self) -> np.ndarray:
        """(replicates, tags) counts of the clips on which the tag is known."""
        return self.weights @ self.known

    def mean_over_clips(self, scores: np.ndarray) -> np.ndarray:
        """Average those of the (clips,) scores that are defined."""
        defined = ~np.isnan(scores)
        return ratio(self.weights @ np.where(defined, scores, 0), self.weights @ defined)
