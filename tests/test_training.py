"""Draws, pooling, folds, sigmoids and the classifiers."""

import numpy as np
import pytest
from scipy.sparse import csr_matrix
from sklearn.calibration import _sigmoid_calibration
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics import roc_auc_score
from tagbag.planning.recipes import resolve

from tagbag.classifiers import kernel, multitag, stacking
from tagbag.classifiers.layer import Layer
from tagbag.classifiers.platt import fit_sigmoids
from tagbag.classifiers.rows import TrainingRows, tag_auc
from tagbag.combining import combine
from tagbag.dataset.folds import assign_folds, merge_groups
from tagbag.draws import bag_size, draw_counts
from tagbag.features.pooling import mean_std, sum_sqrt


def test_a_bag_holds_the_floor_and_at_least_one():
    assert [bag_size(0.29, 100), bag_size(0.5, 7), bag_size(0.1, 3)] == [29, 3, 1]


@pytest.mark.parametrize("replace", [True, False])
def test_draws_are_uniform_and_independent_of_the_other_bags(replace):
    counts = draw_counts(("key",), range(4000), 50, 0.6, replace=replace)
    assert set(counts.sum(axis=1)) == {30}
    assert counts.mean(axis=0) == pytest.approx(0.6, abs=0.05)
    assert (counts > 0).mean() == pytest.approx(1 - 0.98**30 if replace else 0.6, abs=0.005)
    assert np.array_equal(draw_counts(("key",), [7], 50, 0.6, replace=replace)[0], counts[7])
    assert not np.array_equal(draw_counts(("other",), [7], 50, 0.6, replace=replace)[0], counts[7])


def test_pooling_equals_pooling_the_drawn_rows():
    rng = np.random.default_rng(0)
    values = (rng.normal(size=(5000, 4)) * (rng.random((5000, 4)) < 0.5)).astype(np.float32)
    counts = draw_counts((0,), [0], 5000, 0.7, replace=True)
    drawn = np.repeat(values, counts[0], axis=0).astype(float)
    sums = np.abs(drawn).sum(axis=0)
    for instances in (values, csr_matrix(values)):
        assert sum_sqrt(instances, counts).ravel() == pytest.approx(
            np.sqrt(sums / sums.sum()), 1e-5
        )
        assert mean_std(instances, counts).ravel() == pytest.approx([*drawn.mean(0), *drawn.std(0)])
    gaps = np.array([[1, np.nan, 0.1], [np.nan, np.nan, 0.1], [3, np.nan, 0.1]])
    np.testing.assert_allclose(
        mean_std(gaps, np.ones((1, 3)))[0, 0], [2, np.nan, 0.1, 1, np.nan, 0]
    )


@pytest.mark.parametrize("seed", range(5))
def test_folds_keep_groups_whole_and_spread_tags(seed):
    rng = np.random.default_rng(seed)
    Y, groups = rng.random((400, 20)) < 0.06, rng.integers(0, 250, 400)
    folds = assign_folds(Y, groups, 5, seed)
    assert len(set(zip(groups, folds, strict=True))) == len(set(groups))
    assert np.ptp(np.bincount(folds)) <= 8
    assert np.array([Y[folds == fold].sum(axis=0) for fold in range(5)]).std(axis=0).mean() < 1
    assert np.array_equal(folds, assign_folds(Y, 999 - groups, 5, seed))
    assert not np.array_equal(folds, assign_folds(Y, groups, 5, seed + 1))


def test_identical_files_join_their_groups():
    groups = merge_groups(["a", "b", "b", "", ""], ["x", "x", "y", "z", "w"])
    assert groups.tolist() == [0, 0, 0, 1, 2]


@pytest.mark.parametrize("separation", [0.5, 2, 10])
def test_sigmoids_are_scikit_learns(separation):
    rng = np.random.default_rng(0)
    Y = rng.random((300, 4)) < [0.03, 0.2, 0.5, 0.9]
    scores = 7 * (rng.normal(size=Y.shape) + separation * Y) - 20
    expected = [_sigmoid_calibration(*pair) for pair in zip(scores.T, Y.T, strict=True)]
    assert fit_sigmoids(scores, Y) == pytest.approx(-np.transpose(expected), rel=0.01, abs=0.01)
    assert np.all(fit_sigmoids(-scores, Y)[0] > 0)


def test_the_inner_auc_counts_ties_as_scikit_learn_does():
    rng = np.random.default_rng(0)
    Y, scores = rng.random((50, 3)) < 0.3, rng.integers(0, 4, (50, 3)).astype(float)
    assert tag_auc(Y, scores) == pytest.approx(roc_auc_score(Y, scores, average=None))


def test_the_rank_ensemble_averages_ranks_and_spans_zero_to_one():
    members = np.array([[0.1, 0.2, 0.9], [0.5, 0.99, 0.6]])[..., None]
    assert combine(members, "rank").ravel().tolist() == [0, 1, 1]


def test_left_out_scores_equal_refitting_without_the_group():
    rng = np.random.default_rng(0)
    X, Y = rng.normal(size=(60, 5)).astype(np.float32), rng.random((60, 2)) < 0.4
    groups = np.arange(60) // 4
    regression = kernel._Regression(TrainingRows(X, Y, groups, groups % 3, np.zeros(5, int)), 60)
    points, held = kernel._place(regression.state, X), groups == 3
    peer = KernelRidge(1.0, kernel="rbf", gamma=1).fit(points[~held], regression.targets[~held])
    assert regression.solve(1.0)[1][held] == pytest.approx(peer.predict(points[held]), abs=0.01)


@pytest.mark.parametrize("noise", [0, 1, 3])
def test_the_search_for_c_finds_the_best_of_the_whole_grid(noise):
    """The tags lie in faint directions, so the less noise they have, the larger the best C."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 60)).astype(np.float32)
    Y = X[:, :12] + noise * rng.normal(size=(300, 12)) > 1
    X[:, :12] *= 1 if noise > 1 else 0.3
    data = TrainingRows(X, Y, np.arange(300), np.arange(300) % 3, np.zeros(60, int))
    layer = Layer(X, data, "fast")
    aucs = {C: data.inner_auc(layer.out_of_fold(C)).mean() for C in layer.grid()}
    chosen = stacking.tune(data, {"C": "auto", "stacking": False, "solver": "fast"})
    assert chosen == {"C": max(aucs, key=aucs.get)}


def learn(recipe, overrides, X, Y, unseen, groups=None):
    settings = resolve(recipe, {}, overrides, precomputed=True).classifier("fast")
    groups = np.arange(len(Y)) if groups is None else groups
    labels = multitag.Labels(Y, groups, assign_folds(Y, groups, 3, 0))
    train, test = (multitag.Clips.join([[row[None]] for row in np.float32(x)]) for x in (X, unseen))
    data = train, labels, np.arange(len(Y))
    state = multitag.fit(*data, settings | multitag.tune(*data, settings))
    return multitag.predict(state, settings["kind"], test).mean(axis=0)


CLASSIFIERS = [("audio-words", {}), ("mirex2009", {}), ("fusion", {})]


@pytest.mark.parametrize(
    ("recipe", "overrides"), [*CLASSIFIERS, ("fusion", {"classifier.landmarks": 250})]
)
def test_classifiers_find_the_true_chances_despite_gaps_constants_and_rare_tags(recipe, overrides):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(3600, 8))
    chances = 1 / (1 + np.exp(1.5 - 2 * X[:, :4]))
    Y = rng.random(chances.shape) < chances
    Y[:, 3] = np.arange(len(Y)) == 0
    X[:, 4], X[:, 5], X[::3, 6] = 7, np.nan, np.nan
    found = learn(recipe, overrides, X[:600], Y[:600], X[600:])
    assert np.abs(found - chances[600:])[:, :3].mean() < 0.1
    assert found[:, 3] == pytest.approx(2 / 602)


@pytest.mark.parametrize(("recipe", "overrides"), CLASSIFIERS)
def test_copies_in_one_group_do_not_make_noise_look_learnable(recipe, overrides):
    rng = np.random.default_rng(0)
    X, Y, groups = rng.normal(size=(90, 100)), rng.random((90, 8)) < 0.3, np.arange(270) // 3
    found = learn(recipe, overrides, X[groups], Y[groups], rng.normal(size=(200, 100)), groups)
    assert found.std(axis=0).mean() < 0.07


def test_a_small_c_on_z_scores_still_learns_rare_tags():
    """With a bias that is as costly as a weight, the offset of the features swamps them."""
    rng = np.random.default_rng(0)
    X = rng.exponential(size=(1500, 60)) ** 2
    Y = X[:, :6] > 12
    settings = {"classifier.C": 1e-4, "classifier.stacking": False}
    assert roc_auc_score(Y[600:], learn("audio-words", settings, X[:600], Y[:600], X[600:])) > 0.98
