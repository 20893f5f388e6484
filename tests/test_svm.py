"""The multi-tag SVM, held to LIBLINEAR, and the estimators, held to scikit-learn's conventions."""

import numpy as np
import pytest
from scipy.sparse import csr_matrix
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.svm import LinearSVC
from sklearn.utils.estimator_checks import check_estimator

from tagbag import InterSongBagging, IntraSongBagging, MultiTagSVM, TagbagError
from tagbag.classifiers.svm import Design


def objective(X, Y, weights, C):
    slack = np.maximum(0, 1 - (2 * Y - 1) * (X @ weights[:, :-1].T + weights[:, -1]))
    return 0.5 * np.square(weights).sum(axis=1) + C * np.square(slack).sum(axis=0)


def excess_over_liblinear(X, Y, C):
    pytest.importorskip("liblinear")
    from tagbag.classifiers import liblinear

    model = MultiTagSVM(C).fit(X, Y)
    ours = objective(X, Y, np.column_stack([model.coef_, model.intercept_]), C)
    return (
        ours
        / objective(X, Y, liblinear.Design(X, liblinear.PRIMAL, options="-e 1e-7").fit(Y, C), C)
        - 1
    )


def problem(rng, rows, dims, rank):
    X = rng.normal(size=(rows, rank)) @ rng.normal(size=(rank, dims)) / np.sqrt(rank * dims)
    Y = X @ rng.normal(size=(dims, 6)) + rng.choice([0, 1]) * rng.normal(size=(rows, 6)) > 0.5
    Y[:, 0], Y[:, 1], Y[:, 2] = False, True, np.arange(rows) == 0
    return X, Y


@pytest.mark.parametrize(("rows", "dims"), [(60, 200), (400, 30), (700, 520)])
@pytest.mark.parametrize("C", [0.01, 1, 30])
def test_the_objective_is_liblinears(rows, dims, C):
    X, Y = problem(np.random.default_rng(0), rows, dims, dims)
    assert np.abs(excess_over_liblinear(X, Y, C)).max() < 1e-3


@pytest.mark.parametrize("seed", range(60))
def test_any_scale_rank_offset_and_copies(seed):
    rng = np.random.default_rng(seed)
    rows, dims = rng.integers(2, 100, 2)
    X, Y = problem(rng, rows, dims, rng.integers(1, dims + 1))
    drawn = rng.integers(0, rows, rows) if seed % 2 else np.arange(rows)
    X = (X + rng.choice([0, 1])) * 10 ** rng.uniform(-2, 2)
    assert excess_over_liblinear(X[drawn], Y[drawn], 10 ** rng.uniform(-6, 3)).max() < 1e-3


@pytest.mark.parametrize("rows", [1, 7, 150, 403])
@pytest.mark.parametrize(("C", "tags"), [(0.1, 16), (3, 16), (1, 4), (1, 18), (1, 25)])
def test_coordinate_ascent_solves_pooled_words_by_itself(rows, C, tags, monkeypatch):
    rng = np.random.default_rng(rows)
    X = np.sqrt(rng.dirichlet(np.full(300, 0.7), rows))[rng.integers(0, rows, rows)]
    Y = np.hstack([problem(rng, rows, 3, 3)[1], X[:, : tags - 3] > 0.07])
    if rows > 1:
        monkeypatch.delattr(Design, "_descend")
    assert excess_over_liblinear(X, Y, C).max() < 5e-4


@pytest.mark.parametrize(("rows", "dims", "C"), [(90, 300, 1), (90, 300, 99), (500, 300, 1)])
def test_scores_on_a_subset_are_those_of_a_fit_on_it_alone(rows, dims, C):
    rng = np.random.default_rng(0)
    X, Y = problem(rng, rows, dims, dims)
    chosen = rng.random(rows) < 0.7
    expected = X @ Design(X[chosen]).fit(Y[chosen], C)[:, :-1].T
    assert Design(X).scores(Y, C, chosen) == pytest.approx(expected, abs=0.01)


def test_scikit_learns_own_checks():
    check_estimator(MultiTagSVM(), on_skip=None)


def songs(count, seed=0):
    rng = np.random.default_rng(seed)
    Y = rng.random((count, 3)) < 0.4
    return [rng.normal(size=(rng.integers(8, 30), 3)) + tags for tags in Y], Y


@pytest.mark.parametrize("bagging", [IntraSongBagging, InterSongBagging])
@pytest.mark.parametrize(
    "estimator", [MultiTagSVM(), LinearSVC(), LogisticRegression(), RandomForestClassifier(10)]
)
def test_any_classifier_learns(bagging, estimator):
    (X, Y), (unseen, truth) = songs(80), songs(60, seed=1)
    model = bagging(estimator, 3, 0.6, random_state=0).fit(X, Y)
    assert roc_auc_score(truth, model.predict_proba(unseen)) > 0.9
    assert (model.predict(unseen) == truth).mean() > 0.8


def test_one_whole_bag_is_the_plain_classifier():
    X, Y = songs(50)
    means = [clip.mean(axis=0) for clip in X]
    expected = LogisticRegression().fit(means, Y[:, 0]).predict_proba(means)
    for pool in ("mean", lambda instances: instances.mean(axis=0)):
        model = IntraSongBagging(LogisticRegression(), 1, 1.0, pool=pool, replace=False)
        assert model.fit(X, Y[:, 0]).predict_proba(X) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("bagging", [IntraSongBagging, InterSongBagging])
def test_results_depend_on_the_seed_and_not_on_order_or_company(bagging):
    X, Y = songs(40)
    model = bagging(MultiTagSVM(), 3, 0.5, random_state=1)
    expected = clone(model).fit(X, Y).predict_proba(X)
    assert model.fit(X[::-1], Y[::-1]).predict_proba(X[:5]) == pytest.approx(expected[:5])
    assert not np.allclose(model.set_params(random_state=2).fit(X, Y).predict_proba(X), expected)


def test_grid_search_with_named_classes_and_sparse_clips():
    X, Y = songs(60)
    X, names = [csr_matrix(clip) for clip in X], np.array(["a", "b", "c"])[Y[:, :2].sum(axis=1)]
    model = InterSongBagging(MultiTagSVM(), 2, 1.0, random_state=0)
    search = GridSearchCV(model, {"estimator__C": [1, 10]}, cv=2, error_score="raise").fit(X, names)
    assert (search.predict(X) == names).mean() > 0.6
    assert search.predict_proba(X).sum(axis=1) == pytest.approx(1)


def test_a_tag_without_positives_gets_the_smoothed_prior():
    X, Y = songs(38)
    Y[:, 0] = False
    model = IntraSongBagging(LogisticRegression(), 2, 0.5).fit(X, Y)
    assert model.predict_proba(X)[:, 0] == pytest.approx(1 / 40)


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"fraction": 1.5}, "at most 1"), ({"n_bags": 0}, "from 1"), ({"pool": "means"}, "'mean'")],
)
def test_bad_parameters(settings, message):
    with pytest.raises(TagbagError, match=message):
        IntraSongBagging(MultiTagSVM(), **settings).fit(*songs(10))


def test_one_instance_a_clip_is_refused():
    with pytest.raises(TagbagError, match="each clip has only one"):
        IntraSongBagging(MultiTagSVM()).fit(np.eye(6), np.eye(6, dtype=int))
