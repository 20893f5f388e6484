"""From probabilities to yes or no, by a threshold for each tag."""

from typing import NamedTuple

import numpy as np

from tagbag.classifiers.multitag import MIN_CLIPS


def choose_thresholds(held_out: np.ndarray, Y: np.ndarray, known: np.ndarray) -> list[float]:
    """Return the thresholds that promise the best F-score.

    For calibrated probabilities the best threshold is half of the best F-score (Lipton, Elkan and
    Narayanaswamy, 2014). That is steadier than the cut at which a few clips happen to score best.
    The F-score of a tag that cannot be learned is best if every clip gets it, so no threshold lies
    below its tag's prior, or below a half for a tag that most clips have.

    Parameters
    ----------
    held_out : (clips, tags)
        Probabilities from classifiers that were not trained on the clip or its group.
    Y, known : (clips, tags) bool
    """
    positives, clips = Y.sum(axis=0), np.maximum(known.sum(axis=0), 1)
    order = np.argsort(np.where(known, -held_out, np.inf), axis=0, kind="stable")
    scores, truth, known = (
        np.take_along_axis(each, order, axis=0) for each in (held_out, Y, known)
    )
    f_scores = 2 * truth.cumsum(axis=0) / np.maximum(known.cumsum(axis=0) + positives, 1)
    f_scores[:-1][(scores[:-1] == scores[1:]) & known[1:]] = 0  # no cut parts equal scores
    thresholds = np.maximum(f_scores.max(axis=0) / 2, np.minimum(positives / clips, 0.5))
    return np.where(positives >= MIN_CLIPS, thresholds, 1.0).tolist()


class Decisions(NamedTuple):
    """What yes-or-no tags are worth. A precision is NaN where no clip was given the tag."""

    precision: float  # the share of all tags given that are right
    recall: float  # the share of all true tags that are given
    by_tag: dict[str, tuple[float, float]]  # the same two


def judge_thresholds(
    probabilities: np.ndarray,
    thresholds: np.ndarray,
    Y: np.ndarray,
    known: np.ndarray,
    tags: list[str],
) -> Decisions:
    """All are (clips, tags). Each clip's thresholds must have been chosen without it."""
    given = (probabilities >= thresholds) & known
    hits, totals = (given & Y).sum(axis=0), np.array([given.sum(axis=0), Y.sum(axis=0)])
    with np.errstate(invalid="ignore"):
        precision, recall = (hits.sum() / totals.sum(axis=1)).tolist()
        by_tag = zip(*(hits / totals).tolist(), strict=True)
    return Decisions(precision, recall, dict(zip(tags, by_tag, strict=True)))
