import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics as sk

from made_up_cells import TAGS, predictions
from tagbag.errors import TagbagError
from tagbag.evaluation import intervals
from tagbag.evaluation.bootstrap import resample
from tagbag.evaluation.cell import chance, evaluate, load_baseline, load_scores, save_cells
from tagbag.evaluation.decisions import by_share, top_tags
from tagbag.evaluation.friedman import friedman
from tagbag.evaluation.intervals import cell_estimates, estimates, holm, p_value
from tagbag.evaluation.metrics import METRICS, Sample


def score(name, truth, affinity, weights, known=None):
    known = np.ones_like(truth) if known is None else known
    priors = np.tile(truth.mean(axis=0), (len(truth), 1))
    return METRICS[name].score(Sample(truth & known, known, affinity, priors, weights))


def auc_interval(made):
    return cell_estimates(evaluate(made))["rauc"].interval


@pytest.fixture(params=[1, 12], ids=["ties", "no ties"])
def fold(request):
    made = predictions(clips=60)
    weights = np.random.default_rng(0).integers(0, 3, (3, 60)).astype(float)
    weights[0] = 1
    made.truth[:, 0] |= ~made.truth.any(axis=1)
    return made.truth, made.affinity.round(request.param), weights


@pytest.mark.parametrize("share_known", [1, 0.8])
def test_ranking_scores_match_scikit_learn_on_the_known_labels(fold, share_known):
    truth, affinity, weights = fold
    known = np.random.default_rng(0).random(truth.shape) < share_known
    average_precision = sk.average_precision_score
    theirs = {"rauc": sk.roc_auc_score, "map": average_precision, "pr_auc": average_precision}
    for name, function in theirs.items():
        ours = score(name, *fold, known)
        for row, tag in [(0, 0), (0, 13), (1, 5), (2, 13)]:
            on = known[:, tag]
            expected = function(truth[on, tag], affinity[on, tag], sample_weight=weights[row, on])
            assert ours[row, tag] == pytest.approx(expected, rel=1e-6 if row else 1e-12)
    tagged = np.flatnonzero((truth & known).any(axis=1))
    by_clip = [sk.roc_auc_score(truth[at, known[at]], affinity[at, known[at]]) for at in tagged]
    expected = np.average(by_clip, weights=weights[1, tagged])
    assert score("aauc", *fold, known)[1] == pytest.approx(expected)
    expected = sk.roc_auc_score(truth[known], affinity[known])
    assert score("pooled_auc", *fold, known)[0] == pytest.approx(expected)


@pytest.mark.parametrize(("clips", "tags"), [(20_000, 3), (8000, 70)])
def test_ranking_scores_hold_where_the_counts_outgrow_short_integers(clips, tags):
    random = np.random.default_rng(0)
    truth = random.random((clips, tags)) < 0.5
    affinity, weights = (truth + random.normal(size=truth.shape)).round(2), np.full((2, clips), 2.0)
    expected = sk.average_precision_score(truth[:, -1], affinity[:, -1])
    np.testing.assert_allclose(score("map", truth, affinity, weights)[:, -1], expected, rtol=1e-5)


def test_unknown_clips_score_as_if_they_were_not_there():
    made = predictions()
    kept = np.arange(120) % 4 > 0
    hidden = evaluate(replace(made, known=np.tile(kept[:, None], len(TAGS))), 0)
    fields = ("clips", "folds", "groups", "truth", "known", "affinity", "priors")
    deleted = evaluate(replace(made, **{name: getattr(made, name)[kept] for name in fields}), 0)
    # The decisions of Nam's and MIREX's protocols look across all test clips.
    for metric in (name for name in hidden.replicates if METRICS[name].needs != "priors"):
        assert hidden.score(metric) == pytest.approx(deleted.score(metric)), metric


def test_an_unknown_label_is_neither_a_hit_nor_a_false_alarm():
    truth = np.array([[1], [0], [0], [0]], dtype=bool)
    known = np.array([[1], [0], [1], [1]], dtype=bool)
    affinity = np.array([[0.9], [0.8], [0.2], [0.1]])
    sample = Sample(truth, known, affinity, np.full((4, 1), 0.5), np.ones((1, 4)))
    for name in ("tag_precision", "tag_accuracy", "tag_f_score"):
        assert METRICS[name].score(sample) == [[1]]
    assert METRICS["precision_nam"].score(sample) == [[1 / 3]]


def test_pr_auc_is_over_all_folds_and_map_within_each():
    made = predictions()
    cell, folds = evaluate(made), [made.folds == name for name in "123"]
    within = [sk.average_precision_score(made.truth[at], made.affinity[at]) for at in folds]
    assert cell.score("map") == pytest.approx(np.mean(within))
    assert cell.score("pr_auc") == pytest.approx(
        sk.average_precision_score(made.truth, made.affinity)
    )
    assert "accuracy" not in cell.replicates


def test_classes_get_accuracy_and_macro_f1():
    made = predictions(classes=True, tags=TAGS[:5])
    made.truth[:3] = False
    true, best = made.truth[3:].argmax(axis=1), made.affinity[3:].argmax(axis=1)
    cell, guess = evaluate(made), chance(made)
    assert cell.score("accuracy") == pytest.approx(sk.accuracy_score(true, best))
    assert cell.score("macro_f1") == pytest.approx(sk.f1_score(true, best, average="macro"))
    assert guess.score("accuracy") == pytest.approx(np.bincount(true).max() / len(true))
    assert (guess.score("rauc"), guess.score("pr_auc")) == pytest.approx((0.5, made.truth.mean()))


def test_a_fold_of_one_class_is_never_counted_as_perfect():
    made = predictions(classes=True, tags=["A", "B"])
    made.truth[made.folds == "1"] = True, False
    for metric, by_fold in evaluate(made).fold_scores.items():
        if metric in ("rauc", "map", "p_at_10") or "precision" in metric or "f_score" in metric:
            assert np.isnan(by_fold).tolist() == [True, False, False], metric


def test_pooled_auc_is_exact_and_its_replicates_are_close(fold):
    truth, affinity, weights = fold
    exact = [sk.roc_auc_score(truth, affinity, average="micro", sample_weight=w) for w in weights]
    ours = score("pooled_auc", *fold)
    assert ours[0] == pytest.approx(exact[0])
    np.testing.assert_allclose(ours, exact, atol=1e-3)
    assert np.ptp(exact) > 5e-3


def test_binary_scores_match_scikit_learn(fold):
    truth, affinity, weights = fold
    chosen = by_share(affinity, truth.mean(axis=0))
    expected = sk.precision_recall_fscore_support(truth, chosen, sample_weight=weights[1])
    ours = [score(f"tag_{name}", *fold)[1] for name in ("precision", "recall", "f_score")]
    np.testing.assert_allclose(ours, expected[:3])
    accuracy = score("tag_accuracy", *fold)[1].mean()
    assert accuracy == pytest.approx(1 - sk.hamming_loss(truth, chosen, sample_weight=weights[1]))


def test_precision_at_k_is_its_mean_over_random_tie_breaks(fold):
    truth, affinity, _ = fold
    broken = affinity + 1e-9 * np.random.default_rng(0).random((600, *truth.shape))
    best_clips = np.take_along_axis(truth[None], np.argsort(-broken, axis=1)[:, :10], 1)
    best_tags = np.take_along_axis(truth[None], np.argsort(-broken, axis=2)[:, :, :3], 2)
    ours = score("p_at_10", *fold)[0]
    np.testing.assert_allclose(ours, best_clips.mean(axis=(0, 1)), atol=0.015)
    assert score("clip_p_at_3", *fold)[0] == pytest.approx(best_tags.mean(), abs=0.003)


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
    error = score("calibration_error", truth, affinity, np.ones((1, 2)))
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
        np.testing.assert_allclose(second.replicates[metric], replicates, 1e-5, err_msg=metric)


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
    save_cells(tmp_path / "cell.npz", [(1, cell)])
    loaded = load_baseline(tmp_path / "cell.npz")
    made.prior_fallbacks = {"z": 0, "2": 4, "3": 0}
    np.testing.assert_equal(vars(loaded.predictions), vars(made))
    save_cells(tmp_path / "part.npz", [(1, chance(made)), (5, cell)], whole=False)
    part = load_scores(tmp_path / "part.npz", 5)
    np.testing.assert_equal((part.fold_scores, part.counts), (cell.fold_scores, cell.counts))
    np.testing.assert_allclose(part.tag_replicates, cell.tag_replicates, atol=2e-4)
    for metric, replicates in cell.replicates.items():
        assert part.score(metric) == cell.score(metric)
        np.testing.assert_allclose(part.replicates[metric], replicates, atol=1e-7)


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
    fields = ("clips", "groups", "truth", "known", "affinity", "priors")
    doubled = {name: np.concatenate([getattr(once, name)] * 2) for name in fields}
    twice = replace(once, folds=np.repeat(["a", "b"], 120), **doubled)
    assert auc_interval(twice) == pytest.approx(auc_interval(once))


def test_folds_of_one_group_get_an_interval_unless_there_is_only_one():
    made = predictions()
    each = auc_interval(replace(made, groups=made.folds.astype(int)))
    assert each.high - each.low > 0.01
    alone = auc_interval(replace(made, groups=np.zeros(120)))
    assert np.isnan(alone.low) and alone.estimate == each.estimate


def test_the_interval_and_the_test_of_a_mean_are_students():
    values = np.random.default_rng(0).normal(0.4, size=20)
    weights = resample(np.zeros(20), np.arange(20), replicates=5000)
    (ours,) = estimates(weights @ values[:, None] / 20, 19, [""])
    theirs = stats.ttest_1samp(values, 0)
    assert (ours.low, ours.high) == pytest.approx(theirs.confidence_interval(), abs=0.015)
    assert p_value(ours, 19) == pytest.approx(theirs.pvalue, rel=0.1)


def test_holms_correction_by_hand():
    found = holm([0.04, np.nan, 0.01, 0.03, 0.6])
    np.testing.assert_allclose(found, [0.09, np.nan, 0.04, 0.09, 0.6])


@pytest.mark.parametrize("seed", range(12))
def test_an_interval_is_proper_or_a_sentence_says_why_not(seed):
    random = np.random.default_rng(seed)
    shape = {"clips": random.choice([6, 12, 40]), "tags": TAGS[: random.choice([2, 5, 14])]}
    made = predictions(random.choice([0, 2, 30]), seed=seed, classes=seed % 2, **shape)
    cell = evaluate(made)
    by_tag = intervals.tag_estimates(cell.tag_replicates, made.held_out(), paired=False)
    for found in [*cell_estimates(cell).values(), *by_tag]:
        if found.note:
            assert np.isnan([found.low, found.high]).all()
        else:
            assert 0 <= found.low < found.value < found.high <= 1


def test_intervals_that_cover_poorly_are_withheld():
    made = predictions(clips=400)
    made.truth[:, 0] = np.arange(400) < 18
    cell, held_out = evaluate(made), made.held_out()
    rare, common, *_ = intervals.tag_estimates(cell.tag_replicates, held_out, paired=False)
    assert (rare.note, common.note) == (intervals.RARE_TAG, "")
    many, few = cell_estimates(cell), cell_estimates(evaluate(predictions(clips=60)))
    assert many["precision"].note and few["clip_p_at_3"].note and not many["clip_p_at_3"].note


def test_intervals_cover_with_grouped_clips_and_rare_tags():
    simulation = runpy.run_path(str(Path(__file__).parents[1] / "benchmarks/interval_coverage.py"))
    world = simulation["World"](groups=60, mean_size=4, tags=6, rarest=0.03, commonest=0.3, folds=2)
    rates = simulation["coverage"](world, trials=100)
    assert 0.91 <= np.mean([rates["rauc"], rates["aauc"], rates["map"]]) <= 0.985
    assert min(rates["rauc"]) >= 0.9


def test_friedman_matches_scipy_and_the_tabled_critical_difference():
    scores = np.random.default_rng(0).normal(size=(30, 4)) + np.array([0, 0, 0.5, 1])
    test = friedman(list("abcd"), np.vstack([scores, [1, np.nan, 0, 0]]))
    assert test.blocks == 30 and np.argmin(test.mean_ranks) == 3
    assert test.critical_difference == pytest.approx(2.569 * (4 * 5 / (6 * 30)) ** 0.5, abs=1e-3)
    for sample in (scores, scores.round()):
        test = friedman(list("abcd"), sample)
        assert (test.statistic, test.p_value) == pytest.approx(
            tuple(stats.friedmanchisquare(*sample.T))
        )
    assert friedman(list("abc"), np.ones((5, 3))).p_value == 1
