"""Scores of yes-or-no decisions, by the three published protocols.

Decisions are made once, on the real test set and without its labels. Only their scoring is
resampled, and only the pairs whose label is known are scored.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tagbag.evaluation.decisions import by_share, top_tags, top_tags_nam
from tagbag.evaluation.metrics.sample import Sample, defined_mean, ratio

LENGTH = 10


class Annotation(NamedTuple):
    """Each is (replicates, tags)."""

    precision: np.ndarray
    recall: np.ndarray
    f_score: np.ndarray


def harmonic_mean(precision: np.ndarray, recall: np.ndarray) -> np.ndarray:
    """Zero wherever recall is zero."""
    return np.where(recall == 0, 0, ratio(2 * precision * recall, precision + recall))


def _score(sample: Sample, chosen: np.ndarray, unpredicted: float | np.ndarray) -> Annotation:
    """A tag that no clip gets has the precision ``unpredicted``, on which protocols differ."""
    hits = sample.weights @ (sample.truth * chosen)
    predicted = sample.weights @ (sample.known * chosen)
    recall = hits / sample.positives
    precision = np.where(predicted > 0, ratio(hits, predicted), unpredicted)
    precision[np.isnan(recall)] = np.nan
    return Annotation(precision, recall, harmonic_mean(precision, recall))


def best_ten(sample: Sample) -> Annotation:
    return _score(sample, top_tags(sample.affinity, LENGTH), 0.0)


def nam(sample: Sample) -> Annotation:
    return _score(sample, top_tags_nam(sample.affinity, LENGTH), sample.priors[0])


def mirex_decisions(sample: Sample) -> np.ndarray:
    return by_share(sample.affinity, sample.priors)


def mirex(sample: Sample) -> Annotation:
    return _score(sample, sample.once(mirex_decisions), np.nan)


def part(protocol: Callable[[Sample], Annotation], name: str) -> Callable[[Sample], np.ndarray]:
    """Return the metric that is one field of a protocol's scores."""
    return lambda sample: getattr(sample.once(protocol), name)


def f_of_means(sample: Sample) -> np.ndarray:
    """The plain protocol takes F of the means over tags, where the others take the mean of F."""
    precision, recall, _ = sample.once(best_ten)
    return harmonic_mean(defined_mean(precision), defined_mean(recall))


def tag_accuracy(sample: Sample) -> np.ndarray:
    """Per tag, the share of clips that MIREX's protocol decides rightly."""
    right = (sample.truth == sample.once(mirex_decisions)) & sample.known
    return ratio(sample.weights @ right, sample.labelled)
