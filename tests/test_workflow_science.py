"""The rules of the science, through the real workflow."""

import shutil
import textwrap

import numpy as np
import pandas as pd
import pytest
import soundfile

from tagbag import load_model
from workflows import SMALL_WORDS, Project

FUSION = {f"features.parts.words.{key[9:]}": value for key, value in SMALL_WORDS.items()}
BAGS = {"bagging": ["intra", "inter"], "K": [2], "q": [0.6]}


def affinities(project, name="sweep"):
    stored = project.predictions(name)
    cells = [key for key in stored if key == "0/none" or key.startswith("0/int")]
    frame = pd.DataFrame(np.hstack([stored[key] for key in cells]), stored["0/clips"])
    return frame.sort_index(), pd.Series(stored["0/folds"], stored["0/clips"]).sort_index()


@pytest.mark.parametrize(
    "experiment",
    [BAGS, {"recipe": "fusion", "set": FUSION}],
    ids=["audio-words", "fusion"],
)
def test_a_test_clip_changes_no_other_prediction_in_its_fold(tmp_path, music, experiment):
    project = Project(tmp_path, music, **experiment)
    table = pd.read_csv(music / "tags.csv")
    table.assign(fold=pd.factorize(table.artist)[0] % 2)[["clip", "fold"]].to_csv(
        project.folder / "folds.csv", index=False
    )
    vocabulary = sorted({tag.strip() for tags in table.tags for tag in tags.split(";")})
    project.dataset |= {"folds": "folds.csv", "vocabulary": vocabulary}
    project.score()
    before, folds = affinities(project)
    victim = before.index[0]
    mates = (folds == folds[victim]) & (folds.index != victim)

    noise = np.random.default_rng(0).normal(0, 0.3, 90000).clip(-1, 1)
    soundfile.write(project.folder / f"music/audio/{victim}.flac", noise, 22050)
    table.loc[table["clip"] == victim, "tags"] = "; ".join(vocabulary[::2])
    table.to_csv(project.folder / "music/tags.csv", index=False)
    project.score()
    after = affinities(project)[0]
    assert after[mates].equals(before[mates])
    assert not after.loc[victim].equals(before.loc[victim])
    assert not after[folds != folds[victim]].equals(before[folds != folds[victim]])


def test_the_reference_solvers_give_the_same_predictions(tmp_path, music):
    pytest.importorskip("spams")
    settings = SMALL_WORDS | {"features.learner": "reference", "classifier.C": 1}
    project = Project(tmp_path, music, set=settings)
    reference = project.experiment | {"name": "reference", "solver": "reference"}
    project.config["experiments"] += [reference]
    jobs = project.score()
    assert (jobs["frame"], jobs["dictionary"], jobs["encode"]) == (2, 3, 4)
    difference = np.abs(affinities(project)[0] - affinities(project, "reference")[0]).to_numpy()
    assert 0 < difference.mean() < 0.005
    assert (
        project.scores().query("experiment == 'reference' and metric == 'rauc'").value.mean() > 0.58
    )


def test_odd_names_bad_files_and_copies(tmp_path, music):
    project = Project(tmp_path, music, recipe="echonest", set={})
    audio, table = project.folder / "music/audio", pd.read_csv(music / "tags.csv")
    names = ['-it\'s {a} $b, "c"', "摇滚/007", "other/007", "e\u0301te\u0301"]
    for row, name in enumerate(names):
        (audio / name).parent.mkdir(exist_ok=True)
        (audio / f"{table['clip'][row]}.flac").rename(audio / f"{name}.FLAC")
        table.loc[row, "clip"] = name.replace("e\u0301", "é").replace("/", "\\")
    shutil.copy(audio / "clip-010.flac", audio / "copy.flac")
    (audio / "empty.mp3").touch()
    soundfile.write(audio / "silent.wav", np.zeros(9000), 8000)
    soundfile.write(audio / "untagged.wav", np.sin(np.arange(9000)), 8000)
    extra = [[name, name, "major"] for name in ("copy", "empty", "silent", "gone")]
    table = pd.concat([table, pd.DataFrame(extra, columns=table.columns)])
    table["tags"] = table.tags.replace({"major": "<script>; =1+1", "minor": "50%_&"}, regex=True)
    table.to_csv(project.folder / "music/tags.csv", index=False)
    listing = sorted(audio.rglob("*"))
    project.run()

    assert sorted(audio.rglob("*")) == listing
    skipped = pd.read_csv(project.results / "datasets/mine/skipped.csv", index_col="clip").reason
    assert list(skipped.index) == ["empty", "gone", "silent", "untagged"]
    assert (skipped["empty"], skipped["silent"]) == ("empty file", "digital silence")
    folds = pd.read_csv(project.results / "datasets/mine/folds.csv", index_col="clip").fold
    assert len(folds) == 37
    assert folds["copy"] == folds["clip-010"]
    assert "&lt;script&gt;" in (project.results / "report.html").read_text()
    assert ",'=1+1," in (project.results / "experiments/sweep/per_tag.csv").read_text()

    before = project.scores()
    shutil.copy(project.results / "datasets/mine/folds.csv", project.folder)
    project.dataset["folds"] = "folds.csv"
    project.score()
    assert project.scores().equals(before)


def test_a_plugin_is_used_and_watched_and_its_model_needs_trust(tmp_path, music):
    project = Project(
        tmp_path, music, recipe="own", set={}, export={"bagging": "intra", "K": 2, "q": 0.5}
    )
    (project.folder / "my_features.py").write_text("from my_bands import bands\n")
    plugin = project.folder / "my_bands.py"
    plugin.write_text(
        textwrap.dedent("""
        import numpy as np
        def bands(signal, rate, count):
            frames = signal[: len(signal) // 512 * 512].reshape(-1, 512)
            return np.log(np.abs(np.fft.rfft(frames))[:, :count] + 1e-3)
        """)
    )
    features = {"kind": "my_features:bands", "options": {"count": 40}}
    project.config["recipes"] = {"own": {"features": features, "classifier": {"kind": "svm"}}}
    project.run("results/scores.csv", "results/experiments/sweep/model.tagbag")
    assert set(project.scores().features) == {"my_features:bands"}
    assert project.scores().query("metric == 'rauc'").value.mean() > 0.55
    with pytest.raises(ValueError, match="would run code from 'my_features:bands'"):
        load_model(project.results / "experiments/sweep/model.tagbag")
    plugin.write_text(plugin.read_text().replace("1e-3", "1e-2"))
    assert project.run("-n")["frame"] == 2


def test_the_mirex_ablation_trains_once_for_all_combinations(tmp_path, music):
    sweep = {"classifier.combine": ["rank", "probability", "svm", "adaboost"]}
    project = Project(tmp_path, music, recipe="mirex2009", set={}, sweep=sweep)
    jobs = project.run()
    assert (jobs["train"], jobs["evaluate"]) == (3, 4)  # a slow baseline has a job a fold
    cells = [project.predictions()[f"{variant}/none"] for variant in range(4)]
    assert cells[1] == pytest.approx((cells[2] + cells[3]) / 2)
    assert (cells[0].min(), cells[0].max()) == (0, 1)
    assert (project.results / "experiments/sweep/figures/mean_ranks.pdf").exists()
