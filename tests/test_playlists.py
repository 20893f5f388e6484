"""Playlists as players write them, and ranking for a query."""

import os
import unicodedata

import pandas as pd
import pytest

from tagbag import TagbagError, search
from tagbag.library.playlists import playlist, read_list, read_playlist

NAMES = ["café.mp3", "#1 hit.mp3", "100% [live].mp3", "two\nlines.mp3", "caf\udce9.mp3", "end "]
TAGGED = pd.DataFrame(
    {"Jazz": [0.9, 0.8, 0.4, 0.1, None], "Vocal": [0.6, 0.36, 0.0, 0.2, None]}, list("abcde")
)


@pytest.fixture
def songs(tmp_path):
    (tmp_path / "an album").mkdir()
    paths = [tmp_path / "an album" / name for name in NAMES]
    for path in paths:
        path.touch()
    return [str(path) for path in paths]


def test_a_playlist_reads_back_from_anywhere(songs, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path / "an album")
    data = os.fsencode(playlist(NAMES))
    monkeypatch.chdir("/")
    (tmp_path / "list.m3u").write_bytes(data)
    assert read_playlist(str(tmp_path / "list.m3u")) == read_list(data) == songs


@pytest.mark.parametrize(
    ("line", "encoding"),
    [
        ("an album/café.mp3", "utf-8-sig"),
        ("an album\\café.mp3", "cp1252"),
        ("an album\\café.mp3", "utf-16"),
        (unicodedata.normalize("NFD", ' "an album/café.mp3" '), "utf-8"),
        ("file://{}/an%20album/caf%C3%A9.mp3", "ascii"),
    ],
)
def test_playlists_of_other_players(songs, tmp_path, line, encoding):
    if encoding == "cp1252":
        os.remove(songs[4])  # which these very bytes name
    text = f"#EXTM3U\r\n#EXTINF:30,A - B\r\n\r\n{line.format(tmp_path)}\r\ngone.mp3\r\n"
    (tmp_path / "list.m3u").write_bytes(text.encode(encoding))
    assert read_playlist(str(tmp_path / "list.m3u")) == [songs[0], str(tmp_path / "gone.mp3")]


def test_the_output_of_find(songs, monkeypatch):
    monkeypatch.chdir(os.path.dirname(songs[0]))
    assert read_list(os.fsencode("\0".join(NAMES) + "\0")) == NAMES
    assert read_list(os.fsencode("\n".join(NAMES[:3]))) == NAMES[:3]


def test_excluding_a_tag():
    ranking = search(TAGGED, "jazz", without="vocal")
    assert ranking.to_dict() == pytest.approx({"b": 0.512**0.5, "c": 0.4**0.5, "d": 0.08**0.5})
    assert list(ranking.index) == ["b", "c", "d"]
    with pytest.raises(TagbagError, match="both asks for 'Jazz'"):
        search(TAGGED, "jazz", without="JAZZ")


def test_a_query_may_compose_its_accents_either_way():
    tagged = TAGGED.rename(columns={"Jazz": "Café"})
    assert list(search(tagged, unicodedata.normalize("NFD", "café"), 1).index) == ["a"]


def test_thresholds():
    assert list(search(TAGGED, "jazz", thresholds=0.8).index) == ["a", "b"]
    levels = {"Jazz": 0.3, "Vocal": 0.3, "Other": 0.1}
    assert list(search(TAGGED, "jazz", without="vocal", thresholds=levels).index) == ["c"]
