"""A change reruns what it affects, and nothing else."""

import os
import shutil

import numpy as np
import pytest
import soundfile

from workflows import AFTER_TRAINING, Project, tagbag

pytestmark = pytest.mark.xdist_group("reruns")


@pytest.fixture(scope="module")
def finished(tmp_path_factory, music):
    project = Project(tmp_path_factory.mktemp("first"), music, bagging=["intra", "inter"])
    project.experiment |= {"K": [1, 2], "q": [0.6]}
    project.run()
    return project


@pytest.fixture
def project(finished, tmp_path):
    return finished.copy(tmp_path)


def test_the_default_targets_are_made(finished):
    tables = [f"tables/table{n}.{suffix}" for n in "12" for suffix in ("tex", "md", "csv")]
    figures = [f"figures/figure{n}.{suffix}" for n in "12" for suffix in ("pdf", "svg", "png")]
    for name in (*tables, *figures, "report.html", "datasets/mine/skipped.csv"):
        assert (finished.results / name).stat().st_size
    scores = finished.scores()
    assert (
        ",".join(scores)
        == "experiment,dataset,recipe,features,bagging,K,q,repeat,fold,metric,value"
    )
    aucs = scores[scores.metric == "rauc"]
    assert aucs.groupby("bagging").size().to_dict() == {"none": 3, "intra": 6, "inter": 6}
    assert aucs[aucs.bagging == "none"].value.mean() > 0.58


def test_local_jobs_are_free_of_the_rate_limit_that_keeps_the_scheduler_busy(project):
    project.experiment["q"] += [0.3]
    limit = "--max-jobs-per-timespan=1/1h"
    assert project.attempt("results/scores.csv", limit, timeout=200)[0] == 0


def test_a_second_run_does_nothing_even_in_a_moved_folder_with_touched_files(project):
    for file in (project.folder / "music").rglob("*.*"):
        os.utime(file)
    assert not project.run()


def test_a_new_q_runs_only_its_own_jobs_and_going_back_trains_nothing(project):
    before = project.scores()
    project.experiment["q"] = [0.3, 0.6]
    jobs = project.run()
    assert jobs["train"] == jobs["evaluate"] == 2
    assert set(jobs) <= AFTER_TRAINING | {"train"}
    project.experiment["q"] = [0.6]
    assert set(project.score()) == {"collect", "scores"}
    assert project.scores().equals(before)


def test_a_larger_k_trains_only_new_bags_and_equals_a_fresh_run(project, tmp_path, music):
    project.experiment["K"] = [1, 2, 5]
    assert project.score()["train"] == 2
    ranges = [path.name.split("-", 1)[1] for path in (project.results / "store/train").iterdir()]
    assert sorted(ranges) == ["0-1", "0-1", "0-2", "0-2", "2-5", "2-5"]

    fresh = Project(tmp_path / "fresh", music, **project.experiment)
    fresh.score(cores=1)
    assert fresh.scores().equals(project.scores())  # on one core and on two

    project.experiment["K"] = [3]
    assert "train" not in project.run("-n")


def test_a_new_c_leaves_the_features_alone(project):
    project.experiment["set"]["classifier.C"] = "1e-1"
    assert set(project.run("-n")) - AFTER_TRAINING == {"train"}


@pytest.mark.parametrize("file", ["reporting/drawing.py", "reporting/paper.mplstyle"])
def test_an_edit_to_plotting_code_only_redraws(project, file):
    project.edit_code(file)
    assert set(project.run("-n")) == {"figure2", "pipeline", "experiment_figures", "report"}


def test_an_edit_to_the_lasso_encodes_again_but_decodes_nothing(project):
    project.edit_code("words/descent.py")
    assert set(project.run("-n")) - AFTER_TRAINING == {"dictionary", "encode", "tune", "train"}


def test_a_replaced_file_is_noticed_even_with_its_size_and_time(project):
    clip = sorted((project.folder / "music/audio").iterdir())[0]
    project.run("-n")
    status, data = clip.stat(), bytearray(clip.read_bytes())
    data[-100] ^= 1
    clip.write_bytes(data)
    os.utime(clip, ns=(status.st_atime_ns, status.st_mtime_ns))
    jobs = project.run("-n")
    assert jobs["inspect"] == jobs["frame"] == 1
    assert jobs["train"] == 4


def test_an_edited_tag_file_is_noticed_but_decodes_nothing(project):
    tags = project.folder / "music/tags.csv"
    tags.write_text(tags.read_text().replace("major", "minor", 1))
    jobs = project.run("-n")
    assert jobs["train"] == 4
    assert not {"inspect", "frame"} & set(jobs)


def test_with_an_outside_corpus_a_new_clip_touches_one_shard(project):
    audio, corpus = project.folder / "music/audio", project.folder / "corpus"
    corpus.mkdir()
    for clip in sorted(audio.iterdir())[:6]:
        signal, rate = soundfile.read(clip)
        soundfile.write(corpus / clip.name, signal[::-1], rate)
    project.experiment |= {"set": project.experiment["set"] | {"features.corpus": "corpus"}}
    assert project.score()["dictionary"] == 1
    soundfile.write(audio / "new.wav", np.sin(np.arange(30000) / 9), 22050)
    with open(project.folder / "music/tags.csv", "a") as tags:
        tags.write("new,someone,major\n")
    jobs = project.run("-n")
    assert (jobs["frame"], jobs["dictionary"], jobs["encode"]) == (1, 0, 1)


def test_clean_deletes_only_what_no_experiment_uses(project):
    first = project.experiment.copy()
    project.experiment |= {"name": "other", "q": [0.2]}
    project.score()
    kept = {path.parent for path in project.results.glob("store/train/*/bags.npz")}
    assert tagbag("clean", "--delete", cwd=project.folder).returncode == 0
    assert all(path.exists() for path in kept)

    shutil.rmtree(project.results / "experiments/other")
    assert "--delete" in tagbag("clean", cwd=project.folder).stdout
    assert all(path.exists() for path in kept)
    tagbag("clean", "--delete", cwd=project.folder)
    assert sum(not path.exists() for path in kept) == 2
    project.experiment |= first
    assert set(project.run("-n")) <= AFTER_TRAINING - {"evaluate"}


def test_snakemakes_own_report_is_made(project):
    project.run("--report", "snakemake.html")
    assert "figure2.svg" in (project.folder / "snakemake.html").read_text()
