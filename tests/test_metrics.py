import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics as sk

from made_up_cells import predictions
from tagbag.errors import TagbagError
from tagbag.evaluation import metrics
from tagbag.evaluation.bootstrap import interval, resample, student_quantile
from tagbag.evaluation.cell import evaluate, load_cell, save_cell
from tagbag.evaluation.decisions import by_share, top_tags
from tagbag.evaluation.friedman import friedman


@pytest.fixture(params=[1, 12], ids=["ties", "no ties"])
def fold(request):
    made = predictions(clips=60)
    weights = np.random.default_rng(0).integers(0, 3, (3, 60)).astype(float)
    weights[0] = 1
    made.truth[:, 0] |= ~made.truth.any(axis=1)
    return made.truth, made.affinity.round(request.param), weights


def test_ranking_scores_match_scikit_learn(fold):
    truth, affinity, weights = fold
    ours, by_clip = metrics.retrieval(*fold), metrics.clip_auc(*fold)
    for row, weight in enumerate(weights):
        for name, theirs in (("rauc", sk.roc_auc_score), ("map", sk.average_precision_score)):
            expected = theirs(truth, affinity, average=None, sample_weight=weight)
            np.testing.assert_allclose(ours[name][row], expected)
    expected = sk.roc_auc_score(truth, affinity, average="samples", sample_weight=weights[1])
    assert by_clip[1] == pytest.approx(expected)


def test_pooled_auc_is_exact_and_its_replicates_are_close(fold):
    truth, affinity, weights = fold
    exact = [sk.roc_auc_score(truth, affinity, average="micro", sample_weight=w) for w in weights]
    ours = metrics.pooled_auc(*fold)
    assert ours[0] == pytest.approx(exact[0])
    np.testing.assert_allclose(ours, exact, atol=1e-3)
    assert np.ptp(exact) > 5e-3


def test_binary_scores_match_scikit_learn(fold):
    truth, affinity, weights = fold
    chosen = by_share(affinity, truth.mean(axis=0))
    precision = metrics.tag_precision(truth, chosen, weights)
    recall = metrics.tag_recall(truth, chosen, weights)
    expected = sk.precision_recall_fscore_support(truth, chosen, sample_weight=weights[1])
    ours = precision[1], recall[1], metrics.f_score(precision, recall)[1]
    np.testing.assert_allclose(ours, expected[:3])
    accuracy = metrics.tag_accuracy(truth, chosen, weights)[1].mean()
    assert accuracy == pytest.approx(1 - sk.hamming_loss(truth, chosen, sample_weight=weights[1]))


def test_precision_at_k_is_its_mean_over_random_tie_breaks(fold):
    truth, affinity, _ = fold
    broken = affinity + 1e-9 * np.random.default_rng(0).random((600, *truth.shape))
    best_clips = np.take_along_axis(truth[None], np.argsort(-broken, axis=1)[:, :10], 1)
    best_tags = np.take_along_axis(truth[None], np.argsort(-broken, axis=2)[:, :, :3], 2)
    ours = metrics.retrieval(*fold)["p_at_10"][0]
    np.testing.assert_allclose(ours, best_clips.mean(axis=(0, 1)), atol=0.015)
    assert metrics.clip_precision_at(*fold, 3)[0] == pytest.approx(best_tags.mean(), abs=0.003)


def test_both_annotation_protocols_match_a_plain_loop():
    made = predictions(clips=60)
    made.folds[:] = "1"
    made.affinity[:, 0], made.affinity[:, 1] = 0.0, made.affinity[:, 1] + 10
    cell = evaluate(made)
    centred = made.affinity - 1.25 * made.affinity.mean(axis=0)
    for suffix, scores, fallback in (("", made.affinity, 0), ("_nam", centred, 0.25)):
        chosen = scores >= np.sort(scores, axis=1)[:, [-10]]
        assert not chosen.any(axis=0).all()
        pairs = list(zip(made.truth.T, chosen.T, strict=True))
        p = np.array([has[got].mean() if got.any() else fallback for has, got in pairs])
        r = np.array([got[has].mean() for has, got in pairs])
        f = (2 * p * r / (p + r)).mean() if suffix else stats.hmean([p.mean(), r.mean()])
        ours = [cell.score(name + suffix) for name in ("precision", "recall", "f_score")]
        np.testing.assert_allclose(ours, [p.mean(), r.mean(), f])


def test_calibration_error_by_hand():
    truth = np.array([[1, 0], [0, 0]], dtype=bool)
    affinity = np.array([[0.9, 0.2], [1.0, 0.2]])
    error = metrics.calibration_error(truth, affinity, np.ones((1, 2)))
    assert error == pytest.approx([(abs(1 - 1.9) + 0.4) / 4])
    assert (
        "calibration_error" not in evaluate(replace(predictions(), probabilities=False)).replicates
    )


def test_decisions_treat_ties_alike():
    affinity = np.array([[4, 3, 2, 1, 0], [1, 1, 1, 1, 1], [5, 3, 3, 0, 0]], dtype=float)
    chosen = by_share(affinity.T, np.array([0.4, 0.2, 0.55])).T
    assert chosen.tolist() == [[1, 1, 0, 0, 0], [0, 0, 0, 0, 0], [1, 1, 1, 0, 0]]
    assert top_tags(affinity, 2).tolist() == [[1, 1, 0, 0, 0], [0.4] * 5, [1, 0.5, 0.5, 0, 0]]


def test_the_order_of_rows_changes_no_score_or_interval():
    made = predictions()
    made.affinity = made.affinity.round(1)
    order = np.random.default_rng(0).permutation(len(made.clips))
    fields = ("clips", "folds", "groups", "truth", "affinity")
    first = evaluate(made)
    second = evaluate(replace(made, **{name: getattr(made, name)[order] for name in fields}))
    for metric, replicates in first.replicates.items():
        np.testing.assert_allclose(second.replicates[metric], replicates, err_msg=metric)


def test_undefined_scores_are_left_out_and_counted():
    made = predictions()
    made.truth[made.folds == "1", 0] = False
    made.truth[made.folds == "3"] = False
    cell = evaluate(made)
    one, two = (made.folds == name for name in "12")
    expected = [
        sk.roc_auc_score(made.truth[one, 1:], made.affinity[one, 1:]),
        sk.roc_auc_score(made.truth[two], made.affinity[two]),
    ]
    np.testing.assert_allclose(cell.fold_scores["rauc"], [*expected, np.nan])
    assert cell.score("rauc") == pytest.approx(np.mean(expected))
    assert cell.counts["undefined_tags"].tolist() == [1, 0, 14]
    assert cell.counts["undefined_clips"][2] == 40
    assert cell.counts["prior_fallbacks"].tolist() == [0, 4, 0]


def test_a_cell_survives_its_file(tmp_path):
    made = predictions()
    made.folds = np.where(made.folds == "1", "z", made.folds)
    made.priors[made.folds == "z"] = 0.1
    cell = evaluate(made)
    save_cell(tmp_path / "cell.npz", cell)
    loaded = load_cell(tmp_path / "cell.npz")
    made.prior_fallbacks = {"z": 0, "2": 4, "3": 0}
    np.testing.assert_equal(vars(loaded.predictions), vars(made))
    np.testing.assert_equal(vars(loaded) | {"predictions": 0}, vars(cell) | {"predictions": 0})


def test_bad_predictions_are_refused():
    made = predictions()
    with pytest.raises(TagbagError, match="priors has shape"):
        replace(made, priors=made.priors[0])
    made.affinity[7, -1] = np.nan
    with pytest.raises(TagbagError, match="clip7 for slow"):
        replace(made)


def test_groups_are_resampled_whole_and_within_folds():
    groups = np.arange(48) // 3
    folds = (groups % 2).astype(str)
    weights = resample(folds, groups)
    assert (weights[0] == 1).all() and weights.std(axis=0).min() > 0.9
    assert (weights[:, ::3].repeat(3, axis=1) == weights).all()
    assert (weights[:, folds == "0"].sum(axis=1) == 24).all()


def test_testing_the_same_clips_twice_does_not_narrow_the_interval():
    once = predictions()
    once.folds[:] = "a"
    fields = ("clips", "groups", "truth", "affinity", "priors")
    doubled = {name: np.concatenate([getattr(once, name)] * 2) for name in fields}
    twice = replace(once, folds=np.repeat(["a", "b"], 120), **doubled)
    assert evaluate(twice).interval("rauc") == pytest.approx(evaluate(once).interval("rauc"))


def test_folds_of_one_group_get_an_interval_unless_there_is_only_one():
    made = predictions()
    each = evaluate(replace(made, groups=made.folds.astype(int))).interval("rauc")
    assert each.high - each.low > 0.01
    alone = evaluate(replace(made, groups=np.zeros(120))).interval("rauc")
    assert np.isnan(alone.low) and alone.estimate == each.estimate


@pytest.mark.parametrize("degrees", [1, 2, 3, 5, 30, 400])
def test_student_quantile(degrees):
    for probability in (0.975, 0.992):
        expected = stats.t.ppf(probability, degrees)
        assert student_quantile(probability, degrees) == pytest.approx(expected, rel=0.01)


def test_the_interval_of_a_mean_is_students():
    values = np.random.default_rng(0).normal(size=20)
    weights = resample(np.zeros(20), np.arange(20), replicates=5000)
    ours = interval(weights @ values / 20, 19)
    assert ours[1:] == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval(), abs=0.015)


def test_intervals_cover_with_grouped_clips_and_rare_tags():
    simulation = runpy.run_path(str(Path(__file__).parents[1] / "benchmarks/interval_coverage.py"))
    world = simulation["World"](groups=60, mean_size=4, tags=6, rarest=0.03, commonest=0.3, folds=2)
    rates = simulation["coverage"](world, trials=100)
    assert 0.91 <= np.mean([rates["rauc"], rates["aauc"], rates["map"]]) <= 0.985
    assert min(rates["rauc"]) >= 0.9


def test_friedman_matches_scipy_and_the_tabled_critical_difference():
    scores = np.random.default_rng(0).normal(size=(30, 4)) + np.array([0, 0, 0.5, 1])
    test = friedman(np.vstack([scores, [1, np.nan, 0, 0]]))
    assert test.blocks == 30 and np.argmin(test.mean_ranks) == 3
    assert test.critical_difference == pytest.approx(2.569 * (4 * 5 / (6 * 30)) ** 0.5, abs=1e-3)
    for sample in (scores, scores.round()):
        assert friedman(sample)[1:3] == pytest.approx(tuple(stats.friedmanchisquare(*sample.T)))
    assert friedman(np.ones((5, 3))).p_value == 1
