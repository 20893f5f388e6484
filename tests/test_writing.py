"""Writing tags into files: adding only, whole or not at all, and undone exactly."""

import os
import resource
import shutil
import signal
import subprocess
import sys

import av
import mutagen
import numpy as np
import pytest
from mediafile import Image, MediaFile
from mutagen import id3

from audio_files import encode, noise
from tagbag.dataset.written_tags import Write, read_field, users_values, without
from tagbag.errors import TagbagError, UnusableClip
from tagbag.library import editing
from tagbag.library.writing import JOINTS, add_tags, remove_tags, writable_field

FORMATS = ("mp3", "flac", "ogg", "opus", "m4a")
PNG = b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 4


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("originals")
    for suffix in FORMATS:
        media = MediaFile(encode(folder / f"song.{suffix}", noise(0.5)))
        media.update({"title": "Été", "genres": ["Rock"], "comments": "a gift", "year": 1999})
        media.update({"artists": ["A", "B"], "images": [Image(PNG)]})
        media.save()
    return folder


@pytest.fixture
def song(originals, tmp_path, request):
    return shutil.copy(originals / f"song.{getattr(request, 'param', 'mp3')}", tmp_path)


def add(path, *tags, field="genre", time="1", apply=True):
    writes = add_tags(str(path), Write(time=time, field=field, tags=tags), apply=apply)
    return [tag for write in writes for tag in write.tags]


def read(path):
    with open(path, "rb") as file:
        return file.read()


def fields(path):
    media = MediaFile(path)
    return media.as_dict() | {"images": [image.data for image in media.images or []]}


def sound(path):
    with av.open(path) as file:
        return b"".join(frame.to_ndarray().tobytes() for frame in file.decode(audio=0))


@pytest.mark.parametrize("field", JOINTS)
@pytest.mark.parametrize("song", FORMATS, indirect=True)
def test_adding_and_undoing(song, field):
    os.chmod(song, 0o640)
    before, audio, data = fields(song), sound(song), read(song)
    keys, own = set(mutagen.File(song).keys()), read_field(MediaFile(song), field)
    assert add(song, "Pop/Soul", "雨", field=field, apply=False) == ["Pop/Soul", "雨"]
    assert read(song) == data

    add(song, "Pop/Soul", "雨", field=field)
    assert "; ".join(read_field(MediaFile(song), field)) == "; ".join([*own, "Pop/Soul", "雨"])
    assert {key for key, value in fields(song).items() if value != before[key]} == (
        {"genre": {"genres"}, "mood": set()}.get(field, {field})
    )
    assert (sound(song), os.stat(song).st_mode & 0o777) == (audio, 0o640)
    moved = shutil.move(song, song.replace("song.", "moved."))
    assert users_values(MediaFile(moved), field) == own

    data = read(moved)
    assert add(moved, "pop/soul", "雨", field=field, time="2") == []
    assert read(moved) == data

    remove_tags(moved, None, apply=True)
    assert (fields(moved), set(mutagen.File(moved).keys())) == (before, keys)
    assert os.listdir(os.path.dirname(moved)) == [os.path.basename(moved)]


def test_the_users_tags_stay_theirs(song):
    assert add(song, "rock", "jazz") == ["jazz"]
    add(song, "folk", time="2")
    media = MediaFile(song)
    media.genres = ["Rock; Jazz; folk; Blues"]  # as a tag editor joins and respells them
    media.save()
    assert users_values(MediaFile(song), "genres") == ["Rock; Blues"]
    remove_tags(song, "2", apply=True)
    assert MediaFile(song).genres == ["Rock; Jazz; Blues"]


@pytest.mark.parametrize("seed", range(20))
def test_taking_out_what_was_joined_on_restores_any_text(seed):
    rng = np.random.default_rng(seed)
    own = "x" + "".join(rng.choice(["a", "b", " ", ";", ",", "/", "\n", "("], 12))
    tags = [tag for tag in ("a", "b/a", "a b", "(b") if without([own], [tag]) == [own]]
    assert without(["; ".join([own, *tags])], tags) == [own]


def test_old_id3_tags_keep_their_version_and_frames(song):
    tags = id3.ID3()
    tags.add(id3.TIT2(text="Long title"))
    tags.add(id3.TPE1(text=["A", "B"]))
    tags.add(id3.TYER(text="about 1970"))
    tags.add(id3.TSOP(text="Sorted"))
    tags.add(id3.COMM(lang="deu", text="gut"))
    tags.add(id3.COMM(lang="fra", text="très bien"))
    tags.save(song, v2_version=3, v23_sep=None)
    ending = b"TAG" + b"Short title".ljust(124, b"\0") + bytes([17])  # 17 is Rock
    with open(song, "ab") as file:
        file.write(ending)
    add(song, "jazz")
    add(song, "calm", field="comments")
    saved = id3.ID3(song, translate=False, load_v1=False)
    assert (saved.version, read(song)[-128:]) == ((2, 3, 0), ending)
    assert saved["TCON"].text == ["Rock", "jazz"]
    assert [key for key in tags if saved[key].text != tags[key].text] == ["COMM::deu"]


def test_a_file_without_tags(tmp_path):
    song = encode(tmp_path / "bare.mp3", noise(0.5))
    id3.delete(song)
    add(song, "jazz")
    with av.open(str(song)) as file:
        assert file.metadata["genre"] == "jazz"


def test_links(song, tmp_path):
    (link := tmp_path / "link.mp3").symlink_to(song)
    add(link, "jazz")
    assert link.is_symlink() and MediaFile(song).genres == ["Rock", "jazz"]
    os.link(song, tmp_path / "hard.mp3")
    with pytest.raises(UnusableClip, match="hard links"):
        add(song, "folk", apply=False)


def test_refusals(song, originals, tmp_path):
    data = read(song)
    with pytest.raises(UnusableClip, match="cannot hold"):
        add(song, "80")  # ID3 reads it as the number of a genre
    os.chmod(song, 0o444)
    with pytest.raises(UnusableClip, match="read-only"):
        add(song, "jazz")
    assert read(song) == data
    with pytest.raises(UnusableClip, match="only MP3"):
        add(encode(tmp_path / "song.wav", noise(0.1)), "jazz")
    (latin := tmp_path / "latin.flac").write_bytes(
        read(originals / "song.flac").replace("Été".encode(), "Étété".encode("latin-1"))
    )
    with pytest.raises(UnusableClip, match="not UTF-8"):
        add(latin, "jazz")
    with pytest.raises(TagbagError, match="Choose from: genre"):
        writable_field("title")


def test_a_change_by_another_program_is_kept(song, monkeypatch):
    def meanwhile(*_):
        media = MediaFile(song)
        media.lyrics = "la " * 2000
        media.save()

    monkeypatch.setattr(editing, "_copy_permissions", meanwhile)
    with pytest.raises(UnusableClip, match="another program"):
        add(song, "jazz")
    assert MediaFile(song).lyrics


@pytest.mark.parametrize("room", [-100, 100])  # too little for the copy; for the new tags
def test_a_full_disk_leaves_the_old_file(song, room):
    data, limits = read(song), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(data) + room, limits[1]))
    try:
        with pytest.raises(UnusableClip, match="too large"):
            add(song, "long" * 2000)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (read(song), os.listdir(os.path.dirname(song))) == (data, ["song.mp3"])


def test_a_folder_is_listed_once_however_many_of_its_files_are_written(song, monkeypatch):
    copies = [shutil.copy(song, f"{song}.{number}.mp3") for number in range(3)]
    listed, scandir = [], os.scandir
    monkeypatch.setattr(os, "scandir", lambda path: listed.append(path) or scandir(path))
    assert [add(copy, "jazz") for copy in copies] == [["jazz"]] * 3
    assert len(listed) == 1


def test_a_kill_leaves_the_old_file_and_the_next_write_tidies_up(song):
    script = (
        "import os, sys; from tagbag.library.writing import *\n"
        "os.fsync = lambda _: os.kill(os.getpid(), 9)\n"
        "add_tags(sys.argv[1], Write(time='1', field='genre', tags=['jazz']), apply=True)"
    )
    data = read(song)
    assert subprocess.run([sys.executable, "-c", script, song]).returncode == -signal.SIGKILL
    assert read(song) == data
    add(song, "jazz")
    assert os.listdir(os.path.dirname(song)) == ["song.mp3"]
