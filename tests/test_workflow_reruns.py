"""A change reruns what it affects, and nothing else."""

import json
import os
import re
import shutil
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
import soundfile

from workflows import AFTER_TRAINING, PUBLISHING, ROOT, Project, tagbag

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
    page = finished.results / "experiments/sweep/listen.html"
    links = re.findall(r'<li><a href="([^"#]+)(#t=)?', page.read_text())
    assert all((page.parent / link).is_file() for link, _ in links)
    assert {excerpt for _, excerpt in links} == {"", "#t="}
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
    assert (jobs["train"], jobs["evaluate"]) == (2, 2)
    assert set(jobs) <= AFTER_TRAINING | {"train"}
    project.experiment["q"] = [0.6]
    assert set(project.score()) == {"collect", "scores"}
    assert project.scores().equals(before)


def test_a_larger_k_trains_only_new_bags_and_equals_a_fresh_run(project, tmp_path, music):
    project.experiment["K"] = [1, 2, 5]
    assert "train" not in project.run("-n")
    project.experiment |= {"K": [1, 2, 16], "bagging": ["inter"]}
    assert project.score()["train"] == 1
    assert "bagging=inter, q=0.6, replace=with, repeat=0, fold=EACH, bags=15-30" in project.output

    fresh = Project(tmp_path / "fresh", music, **project.experiment)
    fresh.score(cores=1)
    assert fresh.scores().equals(project.scores())  # on one core and on two


def test_a_cell_is_the_same_whichever_other_k_its_jobs_have(project):
    before = project.predictions()
    project.experiment["K"] = [1]
    project.score()
    assert "bags=0-1\n" in project.output
    for bagging in ("intra", "inter"):
        one, two = (f"0/{bagging}-K{K}-q0.6-r0" for K in (1, 2))
        assert np.array_equal(project.predictions()[one], before[one])
        assert not np.array_equal(before[one], before[two])


def test_a_new_c_leaves_the_features_alone(project):
    project.experiment["set"]["classifier.C"] = "1e-1"
    assert set(project.run("-n")) - AFTER_TRAINING == {"train"}


@pytest.mark.parametrize("file", ["reporting/drawing.py", "reporting/paper.mplstyle"])
def test_an_edit_to_plotting_code_only_redraws(project, file):
    project.edit_code(file)
    jobs = set(project.run("-n"))
    assert (
        {"figure1", "figure2", "report"} <= jobs <= PUBLISHING - {"evaluate", "collect", "scores"}
    )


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
    kept = set(project.results.glob("store/bags/**/*.npz"))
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


def test_the_rule_graph_shows_the_whole_chain_before_anything_has_run(tmp_path):
    graph = tagbag("run", "--rulegraph", cwd=tmp_path).stdout
    names = dict(re.findall(r'(\d+)\[label = "(\w+)"', graph))
    edges = {(names[a], names[b]) for a, b in re.findall(r"(\d+) -> (\d+)", graph)}
    chain = ("synthesise", "frame", "dictionary", "encode", "tune", "train", "evaluate", "collect")
    assert set(pairwise([*chain, "figure2", "report"])) <= edges


def test_an_edit_to_the_table_reader_decodes_nothing(project):
    project.edit_code("dataset/tables.py")
    assert not {"frame", "dictionary", "encode", "train"} & set(project.run("-n"))


@pytest.mark.parametrize("forget", ["folder", "triggers"])
def test_stale_scores_are_noticed_without_snakemakes_own_records(project, forget):
    arguments = ["results/scores.csv", "--rerun-triggers=mtime"][: 1 + (forget == "triggers")]
    before, first = project.scores(), dict(project.experiment)
    for experiment in ({"K": [2], "set": first["set"] | {"classifier.C": 0.01}}, first):
        if forget == "folder":
            shutil.rmtree(project.folder / ".snakemake")
        project.experiment |= experiment
        assert project.run(*arguments)["collect"] == 1
        assert project.scores().equals(before) == (experiment is first)


def test_each_artefact_can_be_asked_for_alone_as_on_a_clusters_node(project):
    store = project.results / "store"
    stages = "clips", "folds", "labels", "frames", "codebooks", "codes", "chosen", "bags", "cells"
    records = [next((store / stage).rglob("*.job.json")) for stage in stages]
    files = [json.loads(record.read_text())["outputs"][0] for record in records]
    assert project.run(*files, "-n", "--force").total() >= len(stages)


def test_the_empty_record_of_a_failed_job_stops_nothing(project):
    (project.results / "store/published/scores/all.job.json").write_text("")
    (project.results / "store/frames/failed.job.json").touch()
    assert tagbag("clean", cwd=project.folder).returncode == 0
    assert project.run("-n", "--rerun-triggers=mtime", "--forcerun=figure1")["figure1"] == 1


def test_a_deleted_cell_is_made_again(project):
    next(project.results.glob("store/cells/**/intra/**/K1_2.npz")).unlink()
    jobs = project.run("-n")
    assert (jobs["evaluate"], jobs["collect"], jobs["train"]) == (1, 1, 0)


def test_a_hundred_values_of_k_fit_in_the_names_of_files(project):
    project.experiment |= {"K": list(range(1, 101)), "bagging": ["intra"], "q": [0.7]}
    project.run("results/experiments/sweep/scores.csv")
    scores = pd.read_csv(project.results / "experiments/sweep/scores.csv")
    assert set(scores.K.dropna()) == set(range(1, 101))


def test_another_version_of_a_library_reruns_the_stages_that_use_it(project, monkeypatch):
    def install(library):
        (folder := project.folder / library / f"{library}-99.dist-info").mkdir(parents=True)
        (folder / "METADATA").write_text(f"Name: {library}\nVersion: 99.1\n")
        monkeypatch.setenv("PYTHONPATH", f"{folder.parent}{os.pathsep}{ROOT / 'workflow'}")

    assert "99.1" not in (project.results / "report.html").read_text()
    install("soxr")
    assert project.run("-n")["frame"] == 2
    install("matplotlib")
    assert not set(project.run("-n")) - (PUBLISHING - {"evaluate"})


def test_a_model_does_not_outlive_its_export_and_a_users_file_outlives_a_rerun(project):
    folder = project.results / "experiments/sweep"
    (folder / "figures/mine.pdf").write_text("mine")
    project.experiment["export"] = True
    project.run("results/experiments/sweep/model.tagbag")
    project.experiment |= {"export": False, "K": [2]}
    project.run()
    assert not (folder / "model.tagbag").exists()
    assert (folder / "figures/mine.pdf").read_text() == "mine"


def test_the_published_folds_are_not_rewritten_while_they_are_in_use(project):
    folds, tags = project.results / "datasets/mine/folds.csv", project.folder / "music/tags.csv"
    before = folds.read_text()
    tags.write_text("".join(tags.read_text().splitlines(keepends=True)[:-6]))
    project.dataset["folds"] = "results/datasets/mine/folds.csv"
    project.experiment |= {"bagging": ["inter"], "K": [1]}
    project.run()
    assert len(project.predictions()["0/clips"]) == 30
    assert folds.read_text() == before
