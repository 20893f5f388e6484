"""A library's commands, and the cache behind them."""

import csv
import io
import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from mediafile import MediaFile
from typer.testing import CliRunner

import tagbag
from audio_files import encode, noise, tone
from tagbag.cli.main import _app
from tagbag.errors import TagbagError
from tagbag.library.similarity import distances
from tagbag.library.suggestions import choose
from tagbag.pipeline import cached_file
from tagbag.pipeline.analysis import analysed


@pytest.fixture(scope="module")
def model(music, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "my.tagbag"
    overrides = {"features": {"kind": "texture"}, "pooling": "mean"}
    tagbag.train(
        music / "audio", music / "tags.csv", path, recipe="embeddings", overrides=overrides, cores=1
    )
    return path


@pytest.fixture
def songs(music, tmp_path, monkeypatch):
    """Six clips in ``songs/`` of the working directory, and an empty cache."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TAGBAG_CACHE", str(tmp_path / "cache"))
    os.mkdir("songs")
    return [shutil.copy(clip, "songs") for clip in sorted((music / "audio").iterdir())[:6]]


@pytest.fixture
def calls(monkeypatch):
    """The files that are decoded, and those that are read at all."""
    seen = {"listen": [], "identify": []}
    for name, real in (("listen", cached_file.listen), ("identify", cached_file.identify)):

        def spy(path, *rest, real=real, name=name, **options):
            seen[name].append(path)
            return real(path, *rest, **options)

        monkeypatch.setattr(cached_file, name, spy)
    return seen


def run(*arguments, stdin=None, status=0):
    result = CliRunner().invoke(_app(), [*map(str, arguments)], stdin, catch_exceptions=False)
    assert result.exit_code == status, result.stderr
    return result


def rows(*arguments, **options):
    return list(csv.DictReader(io.StringIO(run(*arguments, "--format=csv", **options).stdout)))


def paths(*arguments, **options):
    return list(dict.fromkeys(row["path"] for row in rows(*arguments, **options)))


@pytest.mark.parametrize("name", ["audio-words", "fusion", "mirex2009"])
def test_results_are_the_same_with_and_without_the_cache(songs, calls, monkeypatch, name):
    tagger = tagbag.load_model(Path(__file__).parent / "stored" / f"v1-{name}.tagbag")
    first, again = tagger.tag(songs[:2]), tagger.tag(songs[:2])
    tagger.key = "retrained"
    from_frames = tagger.tag(songs[:2])
    assert calls["listen"] == songs[:2]
    monkeypatch.setenv("TAGBAG_CACHE_GB", "0")
    assert all(map(tagger.tag(songs[:2]).equals, (first, again, from_frames)))
    assert calls["listen"] == songs[:2] * 2


def test_a_moved_or_retagged_file_is_a_hit_and_a_changed_one_never(
    model, songs, calls, monkeypatch
):
    monkeypatch.setattr(cached_file, "SETTLED_SECONDS", 0)
    tagger, song = tagbag.load_model(model), encode(Path("a.wav"), noise(2))
    before = tagger.tag([songs[0], song]).to_numpy()
    tagger.tag([songs[0], song])
    assert len(calls["identify"]) == 2

    media = MediaFile(shutil.move(songs[0], "moved.flac"))
    media.title = "Another title"
    media.save()
    times = os.stat(song)
    song.write_bytes(encode(Path("b.wav"), tone(2)).read_bytes())
    os.utime(song, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert os.stat(song).st_size == times.st_size
    after = tagger.tag(["moved.flac", song]).to_numpy()
    assert calls["listen"] == [songs[0], "a.wav", "a.wav"]
    assert (after[0] == before[0]).all() and (after[1] != before[1]).any()


def test_a_file_that_changes_while_it_is_heard_is_not_cached(model, songs, monkeypatch):
    tagger, listen = tagbag.load_model(model), cached_file.listen
    shutil.copy(songs[0], "copy.flac")
    with monkeypatch.context() as patch:
        patch.setattr(
            cached_file,
            "listen",
            lambda path, *a, **k: listen(shutil.copy(songs[1], path), *a, **k),
        )
        mixed_up = tagger.tag("copy.flac").to_numpy()
    assert (tagger.tag(songs[0]).to_numpy() != mixed_up).any()


def test_frames_are_shared_with_training_but_not_with_other_settings_or_code(
    model, songs, calls, monkeypatch
):
    def decoded(features):
        with analysed(songs[:1], [features], cores=1):
            return len(calls["listen"])

    tagger = tagbag.load_model(model)
    tagger.tag(songs[0])
    assert decoded(tagger.features[0]) == 1
    assert decoded(tagger.features[0].changed(seconds=4)) == 2
    monkeypatch.setattr(cached_file, "made_by", lambda *_: {"code": "edited"})
    assert decoded(tagger.features[0]) == 3


def test_the_cache_command(model, songs):
    run("tag", model, "songs")
    Path("cache/notes.txt").write_text("mine")
    assert ": 0.0 MB" not in run("cache").stdout
    assert ": 0.0 MB" in run("cache", "--clear").stdout
    assert os.listdir("cache") == ["notes.txt"]


def test_thresholds_and_other_files(model, songs):
    Path("songs/cover.jpg").touch()
    everything = rows("tag", model, "songs", "--all")
    expected = [row for row in everything if float(row["probability"]) >= 0.4]
    assert rows("tag", model, "songs", "--threshold=0.4") == expected
    assert 0 < len(expected) < len(everything)
    tagger = tagbag.load_model(model)
    own = dict(zip(tagger.tags, tagger.thresholds, strict=True))
    expected = [row for row in everything if float(row["probability"]) >= own[row["tag"]]]
    assert rows("tag", model, "songs", "--threshold=auto") == expected
    found = paths("search", model, expected[0]["tag"], "--in=songs", "--threshold=auto")
    assert sorted(found) == [row["path"] for row in expected if row["tag"] == expected[0]["tag"]]
    assert run("tag", model, "songs").stderr == "Passed over 1 other file: 1 .jpg.\n"
    with pytest.raises(TagbagError, match="from 0 to 1"):
        run("tag", model, "songs", "--threshold=50")


def test_playlists_go_from_one_command_to_the_next(model, songs):
    wanted, unwanted = tagbag.load_model(model).tags[:2]
    query = "search", model, wanted, "--not", unwanted
    listed = run(*query, "--in", *songs, "--top=3", "--format=m3u").stdout
    Path("songs/best.m3u").write_text(listed)
    expected = [*map(os.path.abspath, paths(*query, "--in=songs", "--top=3"))]
    assert expected and listed.split() == ["#EXTM3U", *expected]
    assert paths("tag", model, "songs/best.m3u", "--all") == expected
    assert paths("tag", model, "-", "--all", stdin=listed) == expected


def test_writing_and_undoing(model, songs):
    def genres():
        return [MediaFile(song).genres for song in songs]

    command = "tag", model, "songs", "--write=genre"
    shown = rows(*command, "--top=1")
    assert genres() == [None] * 6
    assert rows(*command, "--top=1", "--yes") == shown
    assert genres() == (first := [[row["tag"]] for row in shown])
    assert "Nothing to add" in run(*command, "--top=1", "--yes").stderr
    os.chmod(songs[0], 0o444)
    assert "read-only" in run(*command, "--top=2", "--yes", status=1).stderr
    os.chmod(songs[0], 0o644)
    run("undo", "songs")
    assert [*map(len, genres())] == [1, 2, 2, 2, 2, 2]
    run("undo", "songs", "--yes")
    assert genres() == first
    run("undo", "songs", "--yes", "--all")
    assert genres() == [None] * 6


def test_similar_finds_another_encoding_first_and_leaves_out_the_song(model, songs):
    import soundfile

    samples, rate = soundfile.read(songs[2], dtype="float32")
    encode(Path("songs/lossy.mp3"), samples, rate=rate)
    shutil.copy(songs[2], "songs/copy.flac")
    encode(Path("songs/silent.flac"), 0 * samples)
    found = rows("similar", model, songs[2], "--in", "songs")
    assert found[0]["path"] == "songs/lossy.mp3"
    assert {row["path"] for row in found[1:]} == {*songs} - {songs[2]}
    assert (np.diff([float(row["distance"]) for row in found]) >= 0).all()


def test_distances_agree_with_scipy():
    from scipy.spatial.distance import cdist

    views = [np.random.default_rng(dims).normal(size=(7, dims)) for dims in (3, 20)]
    expected = np.mean([cdist(view[:2], view, "cosine") for view in views], axis=0)
    assert distances([view[:2] for view in views], views) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("seed", range(5))
def test_variety_takes_one_song_of_each_unlabelled_style_before_an_oddity(seed):
    rng, styles = np.random.default_rng(seed), np.repeat(np.arange(6), [30, 30, 20, 10, 5, 1])
    X = np.repeat(np.eye(6), 4, axis=1)[styles] + rng.normal(0, 0.02, (len(styles), 24))
    X[rng.integers(len(X)), 0] = np.nan
    labelled = np.arange(len(X)) < 2
    assert sorted(styles[choose([X], labelled, 4)]) == [1, 2, 3, 4]
    assert sorted(choose([X], labelled, 1000)) == list(range(2, len(X)))


def test_suggest_writes_a_sheet_that_train_reads(model, songs):
    names = [os.path.basename(song) for song in songs]
    Path("tags.csv").write_text(f"clip,tags\n{names[0]},a\n{names[1]},b\n{names[2]},\n")
    shutil.copy(songs[0], "songs/copy.flac")
    for song in songs:
        media = MediaFile(song)
        media.update({"artist": f"={song}", "genre": "c" if song == songs[3] else None})
        media.save()
    run("tag", model, "songs", "--top=1", "--write=genre", "--yes")
    command = "suggest", model, "songs", "tags.csv", "--metadata=genre", "-o", "next.csv"
    run(*command, "--top=1")
    run(*command)
    text = Path("next.csv").read_text()
    sheet = list(csv.DictReader(io.StringIO(text)))
    assert sorted(row["clip"] for row in sheet) == [names[2], *names[4:]]
    assert all(row["artist"] == f"'=songs/{row['clip']}" and not row["tags"] for row in sheet)
    assert any(row["guesses"] for row in sheet)
    assert paths("tag", model, "next.m3u", "--all") == [
        os.path.abspath(f"songs/{row['clip']}") for row in sheet
    ]

    Path("next.csv").write_text(text.replace(".flac,,", ".flac,a,", 2))
    read = run("check", "songs", "tags.csv", "next.csv", "--format=json").stdout
    assert json.loads(read)["tags"] == {"a": 3, "b": 1}
    with pytest.raises(TagbagError, match="may hold your labels"):
        run(*command)


def test_timelines_of_songs_with_one_name_stay_apart(model, songs, monkeypatch):
    for _ in range(2):
        for folder, song in zip("AB", songs, strict=False):
            os.makedirs(folder, exist_ok=True)
            with monkeypatch.context() as patch:
                shutil.copy(song, f"{folder}/01.flac")
                patch.chdir(folder)
                run("tag", model, "01.flac", "--timeline=../t")
    assert len({file.read_bytes() for file in Path("t").iterdir()}) == len(os.listdir("t")) == 4


@pytest.mark.skipif(sys.platform == "darwin", reason="its file names are UTF-8")
def test_odd_names_go_through_tag_search_and_timelines(model, songs):
    os.mkdir("odd")
    names = ["caf\udce9.flac", "é" * 124 + "1.flac", "é" * 124 + "2.flac", "$x^$\n.flac"]
    files = {shutil.copy(song, f"odd/{name}") for song, name in zip(songs, names, strict=False)}
    saved = run("tag", model, "odd", "--all", "--format=csv", "--timeline=t").stdout_bytes
    Path("tagged.csv").write_bytes(saved)
    found = run("search", "tagged.csv", tagbag.load_model(model).tags[0], "--format=json")
    assert {row["path"] for row in json.loads(found.stdout)} == files
    assert len(os.listdir("t")) == 8


@pytest.mark.parametrize("module", ["typer", "numpy"])
def test_an_early_interruption_prints_nothing(model, songs, module):
    script = (
        "import signal, sys\n"
        "def interrupt(event, details):\n"
        f"    if event == 'import' and details[0] == {module!r}: signal.raise_signal(2)\n"
        "signal.signal(2, signal.default_int_handler); sys.addaudithook(interrupt)\n"
        "from tagbag.cli.main import main; main()"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, "tag", model, "songs"], capture_output=True
    )
    assert (done.returncode, done.stderr) == (128 + signal.SIGINT, b"")
