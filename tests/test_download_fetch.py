"""One checksummed file, fetched once."""

import hashlib
import resource
import subprocess
import sys

import pytest

import replicas
from tagbag.download import fetch
from tagbag.download.fetch import Unreachable, fetch_once
from tagbag.errors import TagbagError

DATA = bytes(range(256)) * 4096
SHA = hashlib.sha256(DATA).hexdigest()
SCRIPT = (
    "import os, sys; from pathlib import Path; from tagbag.download.fetch import fetch_once\n"
    "{}\n"
    f"fetch_once('', Path(sys.argv[1]), '{SHA}', mirrored_as='a net/weights')"
)


@pytest.fixture(autouse=True)
def server(tmp_path, monkeypatch):
    monkeypatch.setattr(fetch, "PAUSES", (0, 0))
    (tmp_path / "served" / "a net").mkdir(parents=True)
    (tmp_path / "served" / "a net" / "weights").write_bytes(DATA)
    with replicas.serve(tmp_path / "served") as server:
        monkeypatch.setenv("TAGBAG_MIRROR", server.url)
        yield server


@pytest.fixture
def path(tmp_path):
    return tmp_path / "models" / "weights"


def get(path, checksum=SHA):
    return fetch_once("", path, checksum, mirrored_as="a net/weights")


def test_without_a_mirror_the_url_is_used_once(server, path, monkeypatch):
    monkeypatch.delenv("TAGBAG_MIRROR")
    for _ in range(2):
        fetch_once(f"{server.url}/a%20net/weights", path, SHA, mirrored_as="absent")
    assert path.read_bytes() == DATA and server.requests == ["weights"]


@pytest.mark.parametrize("algorithm", ["md5", "sha1", "sha256"])
def test_each_kind_of_checksum(path, algorithm):
    assert get(path, f"{algorithm}:{hashlib.new(algorithm, DATA).hexdigest().upper()}") == path


@pytest.mark.parametrize("faults", [[404], [503] * 3, ["cut"] * 3, ["page"]])
def test_a_dead_link_is_unreachable(server, path, faults):
    server.faults["weights"] = list(faults)
    with pytest.raises(Unreachable):
        get(path)
    assert [file.name for file in path.parent.iterdir()] == [".lock"]


def test_a_wrong_checksum_is_not_unreachable_and_a_users_file_stays(path):
    with pytest.raises(TagbagError, match="expected checksum") as error:
        get(path, "0" * 64)
    assert error.type is TagbagError and not path.exists()
    path.write_bytes(b"mine")
    with pytest.raises(TagbagError, match="Replace it"):
        get(path)
    assert path.read_bytes() == b"mine"


def test_a_full_disk_is_not_unreachable_and_is_not_retried(server, path):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(DATA) // 2, limits[1]))
    try:
        with pytest.raises(TagbagError, match="free space") as error:
            get(path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert error.type is TagbagError and server.requests == ["weights"]


def test_after_a_kill_two_processes_share_one_download(server, path):
    kill = SCRIPT.format("os.replace = lambda *_: os.kill(os.getpid(), 9)")
    assert subprocess.run([sys.executable, "-c", kill, path]).returncode == -9
    assert not path.exists() and list(path.parent.glob(".partial-*"))
    runs = [subprocess.Popen([sys.executable, "-c", SCRIPT.format(""), path]) for _ in range(2)]
    assert [run.wait() for run in runs] == [0, 0]
    assert path.read_bytes() == DATA and len(server.requests) == 2
    assert not list(path.parent.glob(".partial-*"))


def test_a_mirror_can_be_a_folder(server, path, monkeypatch):
    monkeypatch.setenv("TAGBAG_MIRROR", (server.root / "absent").as_uri())
    with pytest.raises(Unreachable):
        get(path)
    monkeypatch.setenv("TAGBAG_MIRROR", server.root.as_uri())
    assert get(path).read_bytes() == DATA and not server.requests
