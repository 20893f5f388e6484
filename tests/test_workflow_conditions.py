"""Outside classifiers and conditions through the workflow, and its agreement with the rest."""

import shutil
import textwrap

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

import tagbag
from tagbag.dataset.synthetic import synthesise
from tagbag.planning import streams
from tagbag.planning.plan import Plan
from tagbag.planning.store import Store
from workflows import AFTER_TRAINING, Project

FUSION = {"features.parts.words": {"atoms": 16, "bands": 24, "sample": 500}}


def aucs(project, **where):
    scores = project.scores().query("metric == 'rauc'")
    for column, value in where.items():
        scores = scores[scores[column] == value]
    return scores.value.to_numpy()


def test_the_workflow_the_command_and_the_estimator_give_the_same_probabilities(tmp_path, music):
    project = Project(tmp_path, music, recipe="fusion", set=FUSION, export=True)
    project.run("results/scores.csv", "results/experiments/sweep/model.tagbag")
    table = pd.read_csv(music / "tags.csv").sample(frac=1, random_state=0)
    paths = np.array([f"{music}/audio/{clip}.flac" for clip in table["clip"]])
    Y = table.tags.str.get_dummies("; ")
    options = {"overrides": FUSION, "folds": 3, "min_clips": 2, "cores": 1}
    training = tagbag.train(music / "audio", music / "tags.csv", tmp_path / "model", **options)
    tagger = tagbag.Tagger("fusion", FUSION, cores=1).fit(paths, Y, groups=table.artist)
    with pytest.raises(tagbag.TagbagError, match="list of paths is empty"):
        tagger.predict_proba([])

    expected = tagger.predict_proba(paths[:3])
    assert expected.std(axis=0).mean() > 0.05
    for model in (tmp_path / "model", project.results / "experiments/sweep/model.tagbag"):
        found = tagbag.load_model(model).tag(paths[:3], cores=1)[tagger.tags_]
        assert found.to_numpy() == pytest.approx(expected, abs=1e-6)
    assert training.scores["rauc"].estimate == pytest.approx(aucs(project).mean(), abs=1e-6)
    assert tagger.transform(paths[:3]).shape[1] > 16

    stored = project.predictions()
    tested = stored["0/folds"] == "1"
    held = table["clip"].isin(stored["0/clips"][tested]).to_numpy()
    fold = clone(tagger).fit(paths[~held], Y[~held], groups=table.artist[~held])
    found = fold.predict_proba([f"{music}/audio/{clip}.flac" for clip in stored["0/clips"][tested]])
    assert found == pytest.approx(stored["0/none"][tested], abs=1e-4)


def test_parts_that_share_a_decoding_and_folds_that_have_a_job_each_are_not_mixed_up(
    tmp_path, music
):
    words = {"kind": "audio-words", "atoms": 16, "bands": 24, "sample": 500}
    parts = {"first": {"kind": "texture", "pooling": "mean"}, "second": words}
    classifier = {"kind": "ensemble", "C": 0.01, "stumps": 5, "combine": "probability"}
    overrides = {"features": {"kind": "combined", "parts": parts}, "classifier": classifier}
    project = Project(tmp_path, music, recipe="audio-words", set=overrides, degrade=["gain-0.001"])
    project.dataset["folds"] = 2
    jobs = project.score()
    assert (jobs["frame"], jobs["train"]) == (2 * jobs["inspect"], 2)
    assert aucs(project, test="gain-0.001") == pytest.approx(aucs(project, test="clean"), abs=0.02)

    stored, table = project.predictions(), pd.read_csv(music / "tags.csv", index_col="clip")
    paths = np.array([f"{music}/audio/{clip}.flac" for clip in stored["0/clips"]])
    tested, artists = stored["0/folds"] == "1", table.artist[stored["0/clips"]]
    tagger = tagbag.Tagger("audio-words", overrides, cores=1)
    tagger.fit(paths[~tested], stored["0/truth"][~tested], groups=artists[~tested])
    assert tagger.predict_proba(paths[tested]) == pytest.approx(stored["0/none"][tested], abs=1e-4)


def test_conditions_train_nothing_that_exists_already(tmp_path, music):
    project = Project(tmp_path, music)
    project.dataset["folds"] = 2
    project.score()
    clean = aucs(project)
    project.experiment["degrade"] = ["gain-0.001", "noise-0"]
    assert set(project.score()) - AFTER_TRAINING == {"frame", "encode", "predict"}
    assert aucs(project, test="clean") == pytest.approx(clean)
    assert aucs(project, test="gain-0.001") == pytest.approx(clean, abs=0.01)
    assert aucs(project, test="noise-0").mean() < clean.mean() - 0.03

    project.experiment["train_share"] = [0.5, 1]
    jobs = project.score()
    assert (set(jobs) - AFTER_TRAINING, jobs["train"]) == ({"tune", "train"}, 1)
    assert aucs(project, test="clean", train_share=1) == pytest.approx(clean)
    assert len(aucs(project, train_share=0.5)) == 2


def test_a_users_own_classifier_is_bagged_and_tested_on_new_clips_alone(tmp_path, music):
    classifier = {"kind": "centroid:Centroid", "tune": {"sign": [-1, 1]}}
    project = Project(tmp_path, music, recipe="echonest", set={"classifier": classifier})
    project.experiment |= {"bagging": ["intra", "inter"], "K": [2], "q": [0.8], "test_on": "other"}
    (code := project.folder / "centroid.py").write_text(
        textwrap.dedent("""
        class Centroid:
            def __init__(self, sign):
                self.sign = sign
            def fit(self, X, y):
                self.direction = self.sign * (X[y == 1].mean(0) - X[y == 0].mean(0))
            def decision_function(self, X):
                return X @ self.direction
        """)
    )
    synthesise(other := project.folder / "other", clips=24, seed=2)
    shutil.copy(music / "audio/clip-001.flac", other / "audio/clip-002.flac")
    table = pd.read_csv(other / "tags.csv")
    table["artist"] = "new " + table["clip"]
    table.loc[table["clip"] == "clip-003", "artist"] = pd.read_csv(music / "tags.csv").artist[0]
    table["tags"] = table.tags.str.replace("major", "theirs").str.upper()
    table.to_csv(other / "tags.csv", index=False)
    project.config["datasets"]["other"] = {"audio": "other/audio", "tags": "other/tags.csv"}
    project.score()

    for where in ({"bagging": "intra"}, {"bagging": "inter"}, {"test": "other"}):
        assert aucs(project, **where).mean() > 0.6
    (labels,) = project.results.glob("store/transfers/*/labels.npz")
    assert {"minor", "major", "theirs"} & set(np.load(labels)["tags"]) == {"minor"}
    assert " and 22 clips" in project.output
    code.write_text(code.read_text() + "# edited")
    assert set(project.run("-n", "results/scores.csv")) - AFTER_TRAINING == {
        "tune",
        "train",
        "predict",
    }


def test_a_plugins_frames_feed_the_dictionary(tmp_path, music, monkeypatch):
    (tmp_path / "coarse.py").write_text(
        "import numpy as np\n"
        "def bands(signal, rate):\n"
        "    frames = signal[: len(signal) // 512 * 512].reshape(-1, 512)\n"
        "    return np.log(np.abs(np.fft.rfft(frames))[:, :40] + 1e-3)\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    table = pd.read_csv(music / "tags.csv")
    paths, Y = [f"{music}/audio/{c}.flac" for c in table["clip"]], table.tags.str.get_dummies("; ")
    features = {
        "kind": "audio-words",
        "frames": {"kind": "coarse:bands"},
        "atoms": 32,
        "sample": 900,
    }
    tagger = tagbag.Tagger("audio-words", {"features": features}, cores=1).fit(paths[:24], Y[:24])
    assert tagger.transform(paths[:2]).shape == (2, 32)
    assert tagger.score(paths[24:], Y[24:]) > 0.55


def test_hours_of_spectra_are_not_kept_and_not_shared(tmp_path, music, monkeypatch):
    monkeypatch.chdir(tmp_path)
    dataset = {"audio": str(music / "audio"), "tags": str(music / "tags.csv")}
    experiment = {"name": "e", "dataset": "d", "sweep": {"features.atoms": [16, 32]}}
    for limit, kept, keys in ((1e9, True, 1), (1e3, False, 2)):
        monkeypatch.setattr(streams, "KEPT_FRAME_BYTES", limit)
        plan = Plan({"datasets": {"d": dataset}, "experiments": [experiment]}, Store())
        codings = [cells[0].system.streams[0] for cells in plan.experiment("e").cells]
        assert {coding.framing.kept for coding in codings} == {kept}
        assert len({coding.framing.key for coding in codings}) == keys
        assert all(coding.framing == coding.dictionary.framing for coding in codings)
