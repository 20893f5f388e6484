"""From probabilities to yes or no, by a threshold for each tag."""

import numpy as np

from tagbag.classifiers.multitag import MIN_CLIPS


def choose_thresholds(held_out: np.ndarray, Y: np.ndarray, known: np.ndarray) -> list[float]:
    """Return the thresholds that promise the best F-score.

    For calibrated probabilities the best threshold is half of the best F-score (Lipton, Elkan and
    Naryanaswamy, 2014). That is steadier than the cut at which a few clips happen to score best.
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
