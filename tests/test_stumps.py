import numpy as np
import pytest
from sklearn.ensemble import AdaBoostClassifier
from sklearn.metrics import roc_auc_score

from tagbag.classifiers.stumps import boost, staged_scores


def problem(rows, dims, tags, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, dims)).astype(np.float32)
    latent = X @ rng.normal(size=(dims, tags)) / dims**0.5 + 0.5 * rng.normal(size=(rows, tags))
    return X, latent > np.linspace(0, 1.2, tags)


def reference(X, y, rounds):
    return AdaBoostClassifier(n_estimators=rounds, random_state=0).fit(X, y)


@pytest.mark.parametrize(("rows", "levels"), [(900, None), (900, 0.5)])
def test_equals_scikit_learn_with_and_without_ties(rows, levels):
    X, Y = problem(rows, 5, 3)
    if levels:
        X = np.round(X.clip(-1.5, 1.5) / levels)
    scores = staged_scores(boost(X, Y, 12), X, [12])[0]
    for tag in range(3):
        model = reference(X, Y[:, tag], 12)
        expected = model.decision_function(X) * model.estimator_weights_.sum() / 4
        np.testing.assert_allclose(scores[:, tag], expected, atol=1e-6)


def test_held_out_auc_is_that_of_scikit_learn():
    X, Y = problem(3600, 10, 18)
    train, test = slice(600), slice(600, None)
    ours = staged_scores(boost(X[train], Y[train], 30), X[test], [30])[0]
    theirs = np.transpose(
        [reference(X[train], y, 30).decision_function(X[test]) for y in Y[train].T]
    )
    assert roc_auc_score(Y[test], ours) == pytest.approx(roc_auc_score(Y[test], theirs), abs=0.003)


def test_one_run_gives_every_number_of_stumps():
    X, Y = problem(200, 8, 4)
    staged = staged_scores(boost(X, Y, 20), X, [20, 0, 5])
    assert staged.shape == (3, 200, 4)
    assert not staged[1].any()
    np.testing.assert_array_equal(staged[2], staged_scores(boost(X, Y, 5), X, [5])[0])


def test_zeroed_votes_cut_a_run_short():
    X, Y = problem(200, 8, 2)
    stumps = boost(X, Y, 20)
    short, full = staged_scores(stumps, X, [5, 20])
    stumps.below[0, 5:] = stumps.above[0, 5:] = 0
    cut = staged_scores(stumps, X, [20])[0]
    np.testing.assert_array_equal(cut, np.column_stack([short[:, 0], full[:, 1]]))


def test_a_tag_does_not_depend_on_the_others():
    X, Y = problem(700, 8, 35)
    for together, alone in zip(boost(X, Y, 10), boost(X, Y[:, 33:34], 10), strict=True):
        np.testing.assert_array_equal(together[33], alone[0])


@pytest.mark.parametrize("constant", [False, True])
@pytest.mark.parametrize("rows", [1, 2, 700])
def test_degenerate_tags_and_features_score_finitely(rows, constant):
    X = np.ones((rows, 3)) if constant else problem(rows, 3, 1)[0]
    Y = np.zeros((rows, 3), bool)
    Y[:, 1] = Y[0, 2] = True
    scores = staged_scores(boost(X, Y, 300), X, [300])[0]
    assert np.isfinite(scores).all()
    assert (scores[:, 0] < 0).all() and (scores[:, 1] > 0).all()
    assert scores[:, 2].argmax() == 0


def test_mismatched_shapes_are_refused():
    X, Y = problem(50, 8, 2)
    stumps = boost(X, Y, 10)
    with pytest.raises(ValueError, match="labels"):
        boost(X, Y[1:], 10)
    with pytest.raises(ValueError, match="rounds"):
        staged_scores(stumps, X, [11])
    with pytest.raises(ValueError, match="features"):
        staged_scores(stumps, X[:, :1], [10])


def test_each_tag_may_have_its_own_number_of_rounds():
    rng = np.random.default_rng(0)
    X, Y, rounds = rng.normal(size=(200, 5)), rng.random((200, 20)) < 0.3, rng.integers(1, 9, 20)
    own, full = boost(X, Y, rounds), boost(X, Y, 8)
    expected = staged_scores(full, X, rounds)[np.arange(20), :, np.arange(20)].T
    assert np.array_equal(staged_scores(own, X, [rounds.max()])[0], expected)
