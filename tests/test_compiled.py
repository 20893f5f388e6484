"""The cache of compiled kernels: reuse, damage, edits, sharing, and a read-only home."""

import os
import subprocess
import sys

import pytest

from tagbag import compiled

STEP = "from tagbag.compiled import inner\n@inner\ndef step(x):\n    return x + {}\n"
MAIN = """
from tagbag.compiled import kernel
from toy.steps import step
@kernel
def twice(x):
    return step(step(x))
def show():
    print(twice(1), "compiled" if twice.stats.cache_misses else "loaded")
"""


@pytest.fixture
def start(tmp_path):
    """Return a function that starts a process, which runs a kernel of two files."""
    for folder in ("toy", "tmp"):
        (tmp_path / folder).mkdir()
    (tmp_path / "toy/steps.py").write_text(STEP.format(1))
    (tmp_path / "toy/main.py").write_text(MAIN)
    places = {"NUMBA_CACHE_DIR": str(tmp_path / "home/cache"), "TMPDIR": str(tmp_path / "tmp")}
    command = [sys.executable, "-Bc", "import toy.main; toy.main.show()"]
    return lambda: subprocess.Popen(
        command, cwd=tmp_path, env=os.environ | places, stdout=subprocess.PIPE, text=True
    )


def said(process):
    return process.communicate()[0].strip()


def test_one_process_compiles_for_all_and_damage_or_an_edit_compiles_again(start, tmp_path):
    assert sorted(map(said, [start(), start()])) == ["3 compiled", "3 loaded"]
    (file,) = (tmp_path / "home/cache/kernels").iterdir()
    sound = file.read_bytes()
    middle = len(sound) // 2
    for damaged in (b"", sound[:middle] + bytes(64 * [255]) + sound[middle + 64 :]):
        file.write_bytes(damaged)
        assert said(start()) == "3 compiled"
    assert said(start()) == "3 loaded"
    (tmp_path / "toy/steps.py").write_text(STEP.format(2))
    assert said(start()) == "5 compiled"


def test_without_a_home_a_private_temporary_folder_serves_and_an_open_one_does_not(start, tmp_path):
    (tmp_path / "home").touch()  # not even root can make a folder in a file
    assert [said(start()), said(start())] == ["3 compiled", "3 loaded"]
    (spare,) = (tmp_path / "tmp").iterdir()
    spare.chmod(0o777)
    assert said(start()) == "3 compiled"


def test_a_stopped_holder_of_the_lock_is_not_waited_for_for_ever(tmp_path, monkeypatch):
    monkeypatch.setattr(compiled, "LONGEST_WAIT", 0.1)
    with compiled._locked(tmp_path / "kernel"), compiled._locked(tmp_path / "kernel"):
        assert (tmp_path / "kernel").read_bytes() == b""
