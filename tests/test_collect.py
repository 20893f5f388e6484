import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import confusion_matrix, roc_auc_score

from made_up_cells import TAGS, collect, rows
from tagbag.evaluation.claims import RULED_OUT, pool, verdict
from tagbag.evaluation.joining import join_scores
from tagbag.evaluation.summary import Claim, read_summary

STORED = Path(__file__).with_name("stored")
BOTH = ("intra", "inter")
COLUMNS = "experiment,dataset,recipe,features,bagging,K,q,repeat,fold,metric,value"


@pytest.fixture(scope="module")
def sweep(tmp_path_factory):
    root = tmp_path_factory.mktemp("sweep")
    return collect(root, "sweep", bagging=BOTH, K=(1, 5), q=(0.2, 0.6), repeats=2, jitter=0.01)


def mean(path, column="value", **wanted):
    return np.mean([float(row[column]) for row in rows(path, **wanted)])


def test_scores_have_the_grid_and_nothing_else(sweep):
    assert sweep["scores"].read_text().splitlines()[0] == COLUMNS
    found = rows(sweep["scores"], metric="rauc")
    assert len(found) == 3 * (1 + 2 * 2 * 2 * 2)
    assert {row["q"] for row in found} == {"", "0.2", "0.6"}
    assert rows(sweep["scores"], metric="prior_fallbacks", fold="2")[0]["value"] == "4"


def test_stored_predictions_give_the_stored_scores(sweep):
    with np.load(sweep["predictions"]) as stored:
        test = stored["0/folds"] == "2"
        auc = roc_auc_score(stored["0/truth"][test], stored["0/inter-K5-q0.2-r1"][test])
        assert stored["0/tags"].tolist() == TAGS
    wanted = {"bagging": "inter", "K": "5", "q": "0.2", "repeat": "1", "fold": "2"}
    assert mean(sweep["scores"], metric="rauc", **wanted) == pytest.approx(auc)


def test_intervals_average_repeats_and_pair_gains(sweep):
    cell = {"bagging": "intra", "K": "5", "q": "0.6", "metric": "rauc"}
    (row,) = rows(sweep["intervals"], **cell)
    repeats = [mean(sweep["scores"], repeat=repeat, **cell) for repeat in "01"]
    gain = np.mean(repeats) - mean(sweep["scores"], bagging="none", metric="rauc")
    assert float(row["mean"]) == pytest.approx(np.mean(repeats))
    assert float(row["repeat_sd"]) == pytest.approx(np.std(repeats, ddof=1))
    assert float(row["gain"]) == pytest.approx(gain)
    assert 0 < float(row["gain_high"]) - gain < (float(row["high"]) - float(row["mean"])) / 2
    assert mean(sweep["per_tag"], "gain", bagging="intra", K="5", q="0.6") == pytest.approx(gain)
    assert mean(sweep["scores"], bagging="none", metric="pr_auc", fold="") == mean(
        sweep["intervals"], "mean", bagging="none", metric="pr_auc"
    )


def test_claims_are_the_contrasts_named_in_advance(sweep):
    claims = rows(sweep["claims"])
    assert [claim["verdict"] for claim in claims] == ["supported"] * 3
    assert float(claims[0]["level"]) == pytest.approx(1 - 0.05 / 3)
    (gain,) = rows(sweep["intervals"], bagging="intra", K="5", q="0.6", metric="rauc")
    assert claims[1]["effect"] == gain["gain"]
    assert float(claims[1]["low"]) < float(gain["gain_low"])
    gap = mean(sweep["comparisons"], "difference", K="5", metric="rauc")
    assert float(claims[2]["effect"]) == pytest.approx(gap)


@pytest.mark.parametrize(
    ("claim", "low", "high", "expected"),
    [
        (1, -0.004, 0.004, "supported"),
        (1, -0.006, 0.001, "inconclusive"),
        (1, -0.02, -0.006, "contradicted"),
        (2, 0.001, 0.02, "supported"),
        (2, -0.001, 0.02, "inconclusive"),
        (2, -0.0007, 0.0012, RULED_OUT),
        (2, -0.0013, 0.0027, "inconclusive"),
        (3, -0.02, -0.001, "contradicted"),
        (3, np.nan, np.nan, "inconclusive"),
    ],
)
def test_verdicts(claim, low, high, expected):
    assert verdict(claim, low, high) == expected


@pytest.mark.parametrize(("builtin", "cell"), [(True, "K = 5, q = 0.3"), (False, "K = 9, q = 0.6")])
def test_only_a_built_in_data_set_has_a_paper_cell(tmp_path, builtin, cell):
    grid = {"bagging": ["intra"], "K": (5, 9), "q": (0.3, 0.6)}
    claims = rows(collect(tmp_path, "majorminer", builtin=builtin, **grid)["claims"])
    assert cell in claims[1]["contrast"]
    assert claims[2]["verdict"] == "not run" and "inter-song" in claims[2]["reason"]


def test_claim_two_is_not_moved_to_another_q(tmp_path):
    (claim,) = rows(collect(tmp_path, "x", bagging=["intra"], q=[0.5])["claims"], claim="2")
    assert (claim["verdict"], claim["effect"]) == ("not run", "")


def test_an_experiment_that_was_not_run_writes_every_file(tmp_path):
    outputs = collect(tmp_path, "gone", not_run="No audio.")
    assert all(path.exists() for name, path in outputs.items() if name != "request")
    assert [row["reason"] for row in rows(outputs["claims"], verdict="not run")] == [
        "No audio."
    ] * 3
    assert json.loads(outputs["summary"].read_text())["not_run"] == "No audio."


def test_variants_are_ranked_and_seeds_are_not_paired(tmp_path):
    def skill(bagging, sweep):
        return 1.5 if sweep["features.segmentation"] else 1.0

    axes = {"features.segmentation": [False, True], "seed": [0, 1]}
    outputs = collect(tmp_path, "x", sweep=axes, skill=skill, recipe="mirex2009")
    assert not rows(collect(tmp_path, "y", sweep={"classifier.C": [1, 2]})["friedman"])
    worse, better = rows(outputs["friedman"])
    assert better["variant"] == "features.segmentation = true, seed = 0"
    assert float(better["mean_rank"]) < 1.1 and better["differs_from"] == worse["variant"]
    for row in rows(outputs["comparisons"], metric="rauc"):
        assert bool(row["low"]) != bool(row["note"])
        assert bool(row["low"]) == (row["variant"][-1] == row["other_variant"][-1])
    seeds = rows(outputs["intervals"], metric="rauc", **{"features.segmentation": "true"})
    spread = np.std([float(row["mean"]) for row in seeds], ddof=1)
    assert float(seeds[0]["seed_sd"]) == pytest.approx(spread)


def test_joined_scores_have_every_swept_key_and_inert_text(tmp_path):
    parts = [
        collect(tmp_path, "a", dataset="=1+1", sweep={"classifier.C": [1, "auto"]}),
        collect(tmp_path, "b", not_run="No audio."),
        collect(tmp_path, "c", sweep={"seed": [3]}),
    ]
    path = tmp_path / "all.csv"
    join_scores(path, [part["scores"] for part in parts])
    assert path.read_text().splitlines()[0] == COLUMNS + ",classifier.C,seed"
    found = {(row["dataset"], row["classifier.C"], row["seed"]) for row in rows(path)}
    assert found == {("'=1+1", "1", ""), ("'=1+1", "auto", ""), ("c", "", "3")}
    assert rows(parts[0]["per_tag"], tag="'=1+1")


def test_pooling_averages_the_effects_and_their_variances():
    claims = [
        Claim(claim=2, statement="", verdict="", effect=effect, error=error, degrees=10**6)
        for effect, error in ((0.004, 0.003), (0.010, 0.004))
    ]
    pooled = pool(dict(zip("ab", claims, strict=True)))
    assert (pooled.effect, pooled.low) == pytest.approx((0.007, 0.007 - 2.394 * 0.0025), abs=1e-6)
    assert (pooled.verdict, pooled.contrast) == ("supported", "mean over a, b")


def test_conditions_have_rows_of_their_own_and_paired_changes(tmp_path):
    grid = {"shares": (0.5, 1), "tests": ("noise-15", "other"), "test_on": ["other"]}
    outputs = collect(tmp_path, "x", bagging=["intra"], **grid)
    found = {
        (row["train_share"], row["test"]): row
        for row in rows(outputs["intervals"], bagging="none", metric="rauc")
    }
    clean, other = found["1.0", "clean"], found["1.0", "other"]
    assert len(found) == 4 and other["low"] and not (other["change"] or clean["change"])
    stored = np.load(outputs["predictions"])
    for key, name in ((("0.5", "clean"), "share-0.5"), (("1.0", "noise-15"), "test-noise-15")):
        row = {name: float(found[key][name]) for name in ("mean", "low", "change", "change_low")}
        assert row["change"] == pytest.approx(row["mean"] - float(clean["mean"]))
        assert 0 < row["change"] - row["change_low"] < (row["mean"] - row["low"]) / 2
        folds = [stored["0/folds"] == fold for fold in "123"]
        aucs = [roc_auc_score(stored["0/truth"][at], stored[f"0/{name}/none"][at]) for at in folds]
        assert row["mean"] == pytest.approx(np.mean(aucs))
    assert stored["0/test-other/tags"].tolist() == TAGS[-4:]
    (gain,) = rows(outputs["intervals"], bagging="intra", metric="rauc", train_share="1.0")
    assert rows(outputs["claims"], claim="2")[0]["effect"] == gain["gain"]
    join_scores(tmp_path / "all.csv", [collect(tmp_path, "y")["scores"], outputs["scores"]])
    plain = rows(tmp_path / "all.csv", experiment="y")
    assert {(row["train_share"], row["test"]) for row in plain} == {("1.0", "clean")}


def test_classes_get_a_confusion_matrix(tmp_path):
    outputs = collect(tmp_path, "x", classes=True, tags=list("abc"))
    stored = np.load(outputs["predictions"])
    expected = confusion_matrix(stored["0/truth"].argmax(axis=1), stored["0/none"].argmax(axis=1))
    assert [int(row["clips"]) for row in rows(outputs["confusion"])] == expected.ravel().tolist()


def test_the_scores_and_summary_of_the_first_release_open(tmp_path):
    summary, scores = read_summary(STORED / "v1-summary.json"), STORED / "v1-scores.csv"
    assert summary.variants[0].baseline["rauc"].mean == pytest.approx(mean(scores, metric="rauc"))
    join_scores(tmp_path / "all.csv", [scores])
    assert rows(tmp_path / "all.csv") == rows(scores)


@pytest.mark.parametrize(
    ("jobs", "absent"),
    [
        ("evaluate scores", "pydantic scipy pandas matplotlib numba sklearn"),
        ("collect tables report experiment_report", "pandas matplotlib numba sklearn"),
    ],
)
def test_short_jobs_import_no_heavy_library(jobs, absent):
    imports = "; ".join(f"import tagbag.jobs.{job}" for job in jobs.split())
    check = f"import sys; {imports}; assert not set({absent.split()}) & set(sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)


def test_a_new_metric_retrains_nothing():
    from tagbag import provenance

    read = []
    provenance._reach(["tagbag.jobs.train"], lambda m: read.append(m) or provenance._our_source(m))
    assert "tagbag.pipeline.bags" in read and "tagbag.evaluation.metrics" not in read
