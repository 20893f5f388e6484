"""Thresholds, and the out-of-fold probabilities on which they are chosen."""

import numpy as np
import pytest
from sklearn.metrics import f1_score, precision_recall_curve, precision_score, recall_score

from tagbag.classifiers.bagging import Bagging
from tagbag.classifiers.multitag import Labels, Learner
from tagbag.kinds import read_kind
from tagbag.pipeline.bags import TrainingSet
from tagbag.pipeline.thresholds import choose_thresholds, judge_thresholds


def calibrated(clips, seed):
    rng = np.random.default_rng(seed)
    probabilities = rng.beta([0.2, 0.5, 1], [2, 1.5, 1], (clips, 3))
    return probabilities, rng.random((clips, 3)) < probabilities


def test_thresholds_come_near_the_best_f_score_on_new_clips():
    probabilities, Y = calibrated(300, 0)
    thresholds = choose_thresholds(probabilities, Y, np.ones_like(Y))
    for column, truth, threshold in zip(
        *(a.T for a in calibrated(20000, 1)), thresholds, strict=True
    ):
        precision, recall, _ = precision_recall_curve(truth, column)
        best = np.max(2 * precision * recall / (precision + recall + 1e-12))
        assert f1_score(truth, column >= threshold) > best - 0.04


@pytest.mark.parametrize("seed", range(3))
def test_unknown_labels_and_the_order_of_clips_change_no_threshold(seed):
    probabilities, Y = calibrated(200, seed)
    probabilities, rng = probabilities.round(1), np.random.default_rng(seed)
    known = rng.random(Y.shape) < 0.6
    found = choose_thresholds(probabilities, Y & known, known)
    for tag, threshold in enumerate(found):
        rows = rng.permutation(np.flatnonzero(known[:, tag]))
        alone = [each[rows][:, [tag]] for each in (probabilities, Y, known)]
        assert choose_thresholds(*alone) == [threshold]


def test_a_tag_that_was_not_learned_is_not_given_to_every_clip():
    Y = np.arange(100)[:, None] < [30, 1]
    assert choose_thresholds(np.full(Y.shape, 0.29), Y, np.ones_like(Y)) == [0.3, 1]


def test_precision_and_recall_are_scikit_learns_on_the_known_labels():
    probabilities, Y = calibrated(200, 0)
    known, given = np.random.default_rng(0).random(Y.shape) < 0.7, probabilities >= 0.4
    found = judge_thresholds(probabilities, np.full(Y.shape, 0.4), Y & known, known, list("abc"))
    overall, last = (Y[known], given[known]), (Y[known[:, 2], 2], given[known[:, 2], 2])
    assert found[:2] == pytest.approx((precision_score(*overall), recall_score(*overall)))
    assert found.by_tag["c"] == pytest.approx((precision_score(*last), recall_score(*last)))


@pytest.mark.parametrize("kind", ["kernel", "logistic"])
def test_held_out_probabilities_have_seen_nothing_of_their_own_group(kind):
    """One tag follows the features. The other is its artist's, whom the features give away."""
    rng, groups = np.random.default_rng(0), np.arange(240) % 60
    X = (rng.normal(size=(60, 60))[groups] + 0.1 * rng.normal(size=(240, 60))).astype("f4")
    X[:, :20] = rng.normal(size=(240, 1))
    Y = np.column_stack([X[:, 0] > 0, (rng.random(60) < 0.5)[groups]])
    labels = Labels(Y, np.ones_like(Y), groups, np.array([f"{n:03}" for n in range(240)]))
    training = TrainingSet(
        Learner(read_kind("classifier", {"kind": kind}), [True]), labels, range(240)
    )
    pooled = [[[row[None]]] for row in X]
    held_out = training.held_out(pooled, Bagging(), range(1), training.choose(pooled))[0, 0]
    learnable, memorised = ((held_out > 0.5) == Y).mean(axis=0)
    assert learnable > 0.85
    assert memorised < 0.7
