"""Draws, pooling, sigmoids and the classifiers."""

import numpy as np
import pytest
from scipy.sparse import csr_matrix
from sklearn.calibration import _sigmoid_calibration
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import StandardScaler

from tagbag.classifiers import kernel, stacking
from tagbag.classifiers.bagging import Bagging
from tagbag.classifiers.layer import Layer
from tagbag.classifiers.platt import fit_sigmoids
from tagbag.classifiers.rows import TrainingRows, tag_auc
from tagbag.combining import combine
from tagbag.draws import bag_size, choose, draw_counts, uniforms
from tagbag.features.pooling import mean_std, sum_sqrt
from tagbag.pipeline.bags import TrainingSet, in_order_of_content, members, share_of
from tagbag.pipeline.recipe import resolve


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


def test_choosing_is_a_stable_sort_of_the_uniform_numbers():
    numbers = uniforms(["key"], [0, 1], 300_000)
    assert len(np.unique(numbers[0])) < 300_000
    expected = np.argsort(numbers, axis=1, kind="stable")
    assert np.array_equal(choose(["key"], [0, 1], 300_000, 300_000), expected)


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
    known = rng.random((50, 1)).repeat(3, axis=1) < 0.7
    expected = roc_auc_score(Y[known[:, 0]], scores[known[:, 0]], average=None)
    assert tag_auc(Y & known, scores, known) == pytest.approx(expected)


def test_the_rank_ensemble_averages_ranks_and_spans_zero_to_one():
    members = np.array([[0.1, 0.2, 0.9], [0.5, 0.99, 0.6]])[..., None]
    assert combine(members, "rank").ravel().tolist() == [0, 1, 1]


def test_left_out_scores_equal_refitting_without_the_group_and_the_unknown_rows():
    rng = np.random.default_rng(0)
    X, Y = rng.normal(size=(60, 5)).astype(np.float32), rng.random((60, 2)) < 0.4
    groups, known = np.arange(60) // 4, np.arange(60)[:, None] % [61, 3] != [-1, 0]
    rows = TrainingRows(X, Y & known, known, groups, groups % 3, np.zeros(5, int))
    regression = kernel._Regression(rows, 60, "gaussian")
    points, held = kernel._place(regression.state, X), groups == 3
    for tag, used in enumerate(known.T & ~held):
        peer = KernelRidge(1.0, kernel="rbf", gamma=1)
        expected = peer.fit(points[used], regression.targets[used, tag]).predict(points[held])
        assert regression.solve(1.0)[1][held, tag] == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("noise", [0, 1, 3])
def test_the_search_for_c_finds_the_best_of_the_whole_grid(noise):
    """The tags lie in faint directions, so the less noise they have, the larger the best C."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 60)).astype(np.float32)
    Y = X[:, :12] + noise * rng.normal(size=(300, 12)) > 1
    X[:, :12] *= 1 if noise > 1 else 0.3
    data = TrainingRows(
        X, Y, np.ones_like(Y), np.arange(300), np.arange(300) % 3, np.zeros(60, int)
    )
    layer = Layer(X, data)
    aucs = {C: data.inner_auc(layer.out_of_fold(C)).mean() for C in layer.grid()}
    chosen = stacking.StackedSvm(kind="svm", stacking=False).choose(data)
    assert chosen == {"C": max(aucs, key=aucs.get)}


def learn(recipe, overrides, X, Y, unseen, groups=None, bagging=None):
    learner = resolve(recipe, overrides, precomputed=True).learner()
    order, labels = in_order_of_content([f"{n:05}" for n in range(len(Y))], Y, groups)
    bags = range(3 if bagging else 1)
    train, test = ([[[row[None]] * len(bags)] for row in np.float32(x)] for x in (X[order], unseen))
    training = TrainingSet(learner, labels, range(len(order)))
    states = list(training.fit(train, bagging or Bagging(), bags, training.choose(train)))
    return members(learner.classifier, states, test).mean(axis=(0, 1))


def other(kind, **settings):
    return "audio-words", {"classifier": {"kind": kind, **settings}}


CLASSIFIERS = [("audio-words", {}), ("mirex2009", {}), ("fusion", {})]
SKLEARNS = [
    other("logistic"),
    other(
        "mlp", options={"hidden_layer_sizes": [32], "alpha": "1e-1", "learning_rate_init": 0.005}
    ),
    other("sklearn.svm:LinearSVC", tune={"C": [1e-9, 0.1]}),
    other(
        "sklearn.ensemble:RandomForestClassifier",
        options={"n_estimators": 30, "min_samples_leaf": 9, "max_features": None},
    ),
]


@pytest.mark.parametrize(
    ("recipe", "overrides"),
    [*CLASSIFIERS, *SKLEARNS[:3], ("fusion", {"classifier.landmarks": 250})],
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


@pytest.mark.parametrize("bagging", [None, Bagging("inter", 0.8)], ids=["baseline", "inter"])
@pytest.mark.parametrize(("recipe", "overrides"), CLASSIFIERS + SKLEARNS)
def test_an_unknown_label_is_not_a_no(recipe, overrides, bagging):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1400, 4))
    chances = 1 / (1 + np.exp(-2 * X))
    Y = (rng.random(chances.shape) < chances)[:400].astype(float)
    Y[:260, 1:3], Y[::2, 3] = np.nan, np.nan
    found = learn(recipe, overrides, X[:400], Y, X[400:], bagging=bagging)
    assert found.mean(axis=0) == pytest.approx(np.nanmean(Y, axis=0), abs=0.07)
    assert roc_auc_score(chances[400:] > 0.5, found, average=None).min() > 0.85


def test_the_saved_logistic_probe_is_scikit_learns():
    rng = np.random.default_rng(0)
    X, Y = rng.normal(size=(100, 6)), rng.random((100, 2)) < 0.4
    found = learn(*other("logistic", C=0.05, z_limit=None), X, Y, X)
    scaled = StandardScaler().fit_transform(X)
    for tag in range(2):
        expected = LogisticRegression(C=0.05).fit(scaled, Y[:, tag]).predict_proba(scaled)[:, 1]
        assert found[:, tag] == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("seed", range(3))
def test_training_shares_are_nested_sets_of_whole_groups(seed):
    groups = np.random.default_rng(seed).integers(0, 80, 200)
    _, labels = in_order_of_content([f"{n:03}" for n in range(200)], np.ones((200, 1)), groups)
    quarter, half, whole = (set(share_of(labels, range(200), s, seed)) for s in (0.25, 0.5, 1))
    assert quarter < half < whole == set(range(200))
    assert (len(quarter), len(half)) == pytest.approx((50, 100), abs=4)
    assert not set(groups[list(half)]) & set(groups[list(whole - half)])
