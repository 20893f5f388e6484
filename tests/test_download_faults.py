"""Dead links, bad files, cuts and kills, and the user's own copies."""

import errno
import io
import shutil
import signal
import subprocess
import sys
import tarfile
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from unittest.mock import Mock

import pytest

import replicas
from tagbag.dataset.reading import read_collection
from tagbag.download import fetch
from tagbag.download.fetch import Unreachable
from tagbag.download.obtain import obtain
from tagbag.download.sources import SOURCES
from tagbag.download.unpack import unpack
from tagbag.errors import TagbagError
from tagbag.settings.dataset import DataSetSettings

AUDIO, LABELS = "CAL500_32kps.tar", "CAL500_noAudioFeatures.tar.gz"
SONGS = {f"song-{n}": ["rock"] for n in range(30)}


@pytest.fixture(autouse=True)
def server(tmp_path, monkeypatch):
    monkeypatch.setattr(fetch, "PAUSES", (0, 0))
    with replicas.serve(tmp_path / "served") as server:
        monkeypatch.setenv("TAGBAG_MIRROR", server.url)
        replicas.build("cal500", server.root, server.url, labels=SONGS)
        yield server


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "downloads" / "cal500").mkdir(parents=True)
    return tmp_path / "downloads" / "cal500"


@pytest.fixture
def clips(tmp_path):
    def clips(name="cal500", **options):
        options = {k: str(v) if isinstance(v, Path) else v for k, v in options.items()}
        result = obtain(name, options, tmp_path / "downloads", tmp_path / "prepared")
        return len(read_collection(DataSetSettings.read(result["settings"])).clips)

    return clips


def traces(folder):
    """Whatever is left of the audio download."""
    return [*folder.glob(f"{AUDIO}*"), *folder.glob(".partial*")]


def test_a_download_shows_progress_and_happens_once(clips, server, folder, capsys):
    assert clips() == 30
    output = capsys.readouterr()
    assert f"{AUDIO}: 100%" in output.err and not output.out
    (folder / AUDIO).unlink()
    assert clips() == 30
    assert server.requests == [LABELS, AUDIO]


def test_passing_faults_are_retried(clips, server):
    server.faults[AUDIO] = [503, "cut"]
    assert clips() == 30
    assert server.requests.count(AUDIO) == 3


@pytest.mark.parametrize(
    ("faults", "cause"),
    [
        ([404], "HTTP 404"),
        ([500] * 3, "HTTP 500"),
        (["cut"] * 3, "connection was cut"),
        (["cut silently"], "damaged"),
        (["page"], "web page"),
    ],
)
def test_a_failure_says_what_to_put_where_and_is_tried_again(clips, server, folder, faults, cause):
    server.faults[AUDIO] = list(faults)
    with pytest.raises(TagbagError, match=cause) as error:
        clips()
    assert (error.type is Unreachable) == (cause != "damaged")
    assert str(folder / AUDIO) in str(error.value)
    assert server.requests.count(AUDIO) == len(faults)
    assert not traces(folder)
    assert clips() == 30


def test_a_server_that_is_down(clips, tmp_path):
    with replicas.serve(tmp_path) as gone:
        pass
    with pytest.raises(Unreachable, match="refused"):
        clips(mirror=gone.url)


@pytest.mark.parametrize("name", [name for name in SOURCES if name != "cal500"])
def test_every_dead_source_gives_a_cure(clips, name):
    with pytest.raises(Unreachable, match=r"put it at|no public audio"):
        clips(name)


def test_files_without_an_address_are_all_named_at_once(clips, server, monkeypatch):
    labels = replace(SOURCES["cal10k"], parts=SOURCES["cal10k"].parts[:3])
    assert not any(file.url for part in labels.parts for file in part.files)
    monkeypatch.setitem(SOURCES, "cal10k", labels)
    monkeypatch.delenv("TAGBAG_MIRROR")
    with pytest.raises(Unreachable, match=r"songList.tab, PandoraTagSong.tab, EchoNestTrackIDs"):
        clips("cal10k")


def test_a_wrong_checksum_is_refused(clips, server, folder):
    with pytest.raises(TagbagError, match="expected checksum") as error:
        clips(checksums={AUDIO: "sha1:" + "0" * 40})
    assert error.type is TagbagError and not traces(folder)
    replicas.build("gtzan", server.root, server.url)
    with pytest.raises(TagbagError, match="b28cc067"):
        clips("gtzan")


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EACCES])
def test_a_local_fault_in_unpacking_is_no_dead_link_and_keeps_the_archive(clips, server, code):
    with pytest.MonkeyPatch.context() as patch, pytest.raises(TagbagError, match="space") as error:
        patch.setattr(tarfile.TarFile, "makefile", Mock(side_effect=OSError(code, "local")))
        clips()
    assert error.type is TagbagError
    assert clips() == 30 and server.requests == [LABELS, AUDIO]


def test_what_release_0_1_0_unpacked_is_not_fetched_or_unpacked_again(server, tmp_path, capsys):
    options = replicas.build("magnatagatune", server.root, server.url)
    folder = shutil.copytree(server.root, tmp_path / "old") / "magnatagatune"
    pieces = sorted(folder.glob("mp3.zip.*"))
    with zipfile.ZipFile(io.BytesIO(b"".join(map(Path.read_bytes, pieces)))) as archive:
        archive.extractall(folder / "mp3.zip.001.unpacked")
    lines = [f"{p.name} {p.stat().st_size} {p.stat().st_mtime_ns}" for p in pieces]
    (folder / "mp3.zip.001.unpacked" / ".unpacked-from").write_text("\n".join(lines))
    pieces[1].unlink()
    moved = shutil.copytree(folder.parent, tmp_path / "moved")
    settings = obtain("magnatagatune", options, moved, tmp_path / "prepared")["settings"]
    assert Path(settings["audio"]).name == "mp3.zip.001.unpacked"
    assert not server.requests and "unpacking" not in capsys.readouterr().err


def test_later_copies_are_held_to_the_first(clips, server, folder):
    clips()
    other = replicas.cal500(SONGS | {"another": ["rock"]})[AUDIO] + bytes(512)
    (folder / AUDIO).write_bytes(other)
    with pytest.raises(TagbagError, match="first copy"):
        clips()
    (folder / f"{AUDIO}.sha256").unlink()
    assert clips() == 30
    assert (folder / f"{AUDIO}.unpacked" / "CAL500_32kps" / "another.mp3").exists()


def test_a_dropped_file_is_used_and_never_deleted(clips, server, folder):
    whole = (server.root / "cal500" / AUDIO).read_bytes()
    (folder / AUDIO).write_bytes(whole[:2048])
    with pytest.raises(TagbagError, match="Put a good copy"):
        clips()
    assert traces(folder) == [folder / AUDIO]
    (folder / AUDIO).write_bytes(whole)
    assert clips() == 30
    assert AUDIO not in server.requests


@pytest.mark.parametrize("step", ["os.replace", "tarfile.TarFile.makefile"])
def test_a_kill_leaves_nothing_that_is_trusted(clips, folder, tmp_path, step):
    script = (
        "import os, sys, tarfile; from tagbag.download.obtain import obtain\n"
        f"{step} = lambda *_: os.kill(os.getpid(), 9)\n"
        "obtain('cal500', {}, *sys.argv[1:])"
    )
    run = subprocess.run([sys.executable, "-c", script, folder.parent, tmp_path / "prepared"])
    assert run.returncode == -signal.SIGKILL and list(folder.glob(".partial*"))
    assert clips() == 30
    assert not list(folder.glob(".partial*"))


def test_jobs_at_once_share_one_download(clips, server):
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(clips, ["cal500"] * 3)) == [30] * 3
    assert server.requests == [LABELS, AUDIO]


@pytest.mark.parametrize("pack", [replicas.tar_of, replicas.zip_of])
def test_members_cannot_leave_the_folder(tmp_path, folder, pack):
    for name in ("../../escaped", "..\\escaped", str(tmp_path / "escaped")):
        (tmp_path / "archive").write_bytes(pack({"fine": b"1", name: b"2"}))
        with pytest.raises(TagbagError, match="outside"):
            unpack([tmp_path / "archive"], folder / "out")
        assert not list(folder.iterdir()) and not list(tmp_path.rglob("escaped"))


def test_links_are_not_unpacked(tmp_path, folder):
    with tarfile.open(tmp_path / "archive", "w") as archive:
        link = tarfile.TarInfo("link")
        link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path)
        archive.addfile(link)
        archive.addfile(tarfile.TarInfo("link/escaped"), io.BytesIO())
    unpack([tmp_path / "archive"], folder / "out")
    assert not (tmp_path / "escaped").exists()


@pytest.mark.parametrize("form", ["archives", "one archive", "unpacked", "repacked"])
def test_an_own_copy_is_only_read(clips, server, tmp_path, form):
    own = path = server.root / "cal500"
    if form == "one archive":
        path = own / AUDIO
    if form == "unpacked":
        for name in (AUDIO, LABELS):
            unpack([own / name], own / name.replace(".", "_"))
            (own / name).unlink()
    if form == "repacked":
        path = own / "mine.zip"
        path.write_bytes(replicas.zip_of({n: (own / n).read_bytes() for n in (AUDIO, LABELS)}))
    before = {file: file.stat().st_mtime_ns for file in [own, *own.rglob("*")]}
    assert clips(path=path) == 30
    assert before == {file: file.stat().st_mtime_ns for file in [own, *own.rglob("*")]}
    assert not server.requests


def test_only_what_an_own_copy_lacks_is_downloaded(clips, server, tmp_path):
    (server.root / "cal500" / AUDIO).rename(tmp_path / AUDIO)
    assert clips(path=tmp_path / AUDIO) == 30
    assert server.requests == [LABELS]


def test_mistakes_in_the_entry(clips, server, tmp_path):
    (tmp_path / "empty").mkdir()
    for options, message in [
        ({"name": "cal50"}, "Did you mean 'cal500'"),
        ({"pth": "x"}, "Did you mean 'path'"),
        ({"path": tmp_path / "absent"}, "does not exist"),
        ({"path": tmp_path / "empty"}, "holds none of"),
        ({"checksums": {"CAL500.tar": "0" * 64}}, f"Did you mean '{AUDIO}'"),
        ({"checksums": {AUDIO: "xyz"}}, "not a checksum"),
        ({"mirror": "a folder"}, "not a URL"),
    ]:
        with pytest.raises(TagbagError, match=message) as error:
            clips(**options)
        assert error.type is TagbagError
    assert not server.requests


def test_label_files_that_disagree(clips, server):
    texts = {"songNames.txt": b"a\nb\n", "vocab.txt": b"rock\n", "hardAnnotations.txt": b"1\n"}
    (server.root / "cal500" / LABELS).write_bytes(replicas.tar_of(texts))
    with pytest.raises(TagbagError, match="not laid out as published"):
        clips()
