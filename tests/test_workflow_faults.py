"""Mistakes, kills and a full disk."""

import os
import resource
import signal
import subprocess
import time
from contextlib import chdir

import pytest
from platformdirs import user_cache_path

from tagbag.atomic import write_text
from tagbag.planning.store import Store
from workflows import Project, tagbag

STAGES = ("inspect", "frame", "dictionary", "encode", "tune", "train", "evaluate", "collect")
BAGS = {"bagging": ["intra"], "K": [2], "q": [0.6]}


def kill_during(project, stage, *arguments):
    """Start the workflow, and kill it and its jobs soon after it starts one of ``stage``."""
    piped = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(project.command(*arguments), start_new_session=True, **piped) as process:
        assert any(line.endswith(f"rule {stage}:\n") for line in process.stdout), stage
        time.sleep(0.1)
        os.killpg(process.pid, signal.SIGKILL)


def test_kills_and_a_full_disk_cost_only_the_unfinished_work(tmp_path, music):
    clean, project = (Project(tmp_path / name, music, **BAGS) for name in ("clean", "killed"))
    clean.score()

    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    kill_during(project, "inspect", "--until=inspect")  # else framing may run, and finish, first
    status, output = project.attempt(preexec_fn=fill_disk)
    assert status != 0
    assert "tagbag: [Errno 27] File too large" in output
    assert not list(project.results.glob("store/frames/**/*.h5"))

    for stage in STAGES[1:]:
        kill_during(project, stage)
    kill_during(project, "figure2")
    jobs = project.run()
    assert not set(jobs) & set(STAGES[:-1])
    assert project.scores().equals(clean.scores())
    assert not list(project.results.rglob(".partial-*"))


def test_a_device_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    write_text(pipe, "scores")
    assert os.read(reader, 9) == b"scores"
    os.close(reader)


def test_a_second_run_in_the_same_folder_is_refused(tmp_path, music):
    project = Project(tmp_path, music)
    project.run("-n")
    store = Store()
    with chdir(project.folder):
        store.lock()
    status, output = project.attempt()
    assert status != 0
    assert "Another run is using" in output
    assert not list(project.results.glob("store/clips/**/*.json"))


@pytest.mark.parametrize(
    ("experiment", "dataset", "message"),
    [
        ({"baging": ["intra"]}, {}, "Did you mean 'bagging'?"),
        ({}, {"folds": 50}, "12 groups cannot fill 50 folds"),
        ({}, {"tags": "music/tag.csv"}, "music/tag.csv"),
        ({}, {"min_clips": 100}, "Lower `min_clips`"),
        ({"set": {"features.corpus": "music/audio"}}, {}, "would leak test clips"),
    ],
)
def test_a_mistake_is_a_line_or_two_before_any_job(tmp_path, music, experiment, dataset, message):
    project = Project(tmp_path, music, **experiment)
    project.dataset |= dataset
    status, output = project.attempt()
    assert status != 0
    assert message in output
    assert len(output.splitlines()) <= 3, output


def test_a_key_given_twice_is_refused(tmp_path):
    text = "experiments:\n- name: a\n  dataset: demo\n  bagging: [intra]\n  bagging: [inter]\n"
    (tmp_path / "my.yaml").write_text(text)
    finished = tagbag("run", "--configfile", "my.yaml", "--directory", "elsewhere", cwd=tmp_path)
    assert finished.returncode == 1
    assert "line 5: 'bagging' is given twice" in finished.stderr


def test_more_than_a_tenth_unusable_stops_the_run(tmp_path, music):
    project = Project(tmp_path, music)
    for clip in sorted((project.folder / "music/audio").iterdir())[:4]:
        clip.write_text("not music")
    status, output = project.attempt()
    assert status != 0
    assert "4 of 36 clips are unusable, which is over a tenth: 4 x text, not audio" in output
    assert "Traceback" not in output


def test_run_ends_with_the_scores_in_a_few_lines_even_with_a_read_only_home(tmp_path, music):
    project = Project(tmp_path, music)
    project.command()
    (home := tmp_path / "home").write_text("no folder can be made in a file, even by root")
    environment = {key: value for key, value in os.environ.items() if key != "XDG_CACHE_HOME"}
    environment |= {"HOME": str(home), "NUMBA_CACHE_DIR": str(user_cache_path("tagbag"))}
    finished = tagbag("run", "--configfile", "my.yaml", cwd=project.folder, env=environment)
    assert finished.returncode == 0, finished.stderr
    score = project.scores().query("metric == 'rauc'").value.mean()
    assert f"{score:.3f}".lstrip("0") in finished.stderr
    assert "results/report.html" in finished.stderr
    assert len(finished.stderr.splitlines()) < 25
