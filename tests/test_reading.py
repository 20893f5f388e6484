import gzip
import subprocess
import sys
from collections import Counter

import pytest

from tagbag.audio.folder import AUDIO_SUFFIXES, find_files
from tagbag.dataset.reading import NO_FOLD, NO_ROW, read_collection
from tagbag.dataset.spelling import lead_artist_key
from tagbag.dataset.tables import write_csv
from tagbag.dataset.tag_file import NO_FILE
from tagbag.errors import TagbagError
from tagbag.settings.dataset import DataSetSettings


def collect(settings):
    return read_collection(DataSetSettings.read(settings))


def touch(root, names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()


@pytest.fixture
def read(tmp_path):
    def read(text, files=("a.wav", "b.wav", "c.wav"), folds=None, **settings):
        touch(tmp_path / "audio", files)
        for key, content in (("tags", text), ("folds", folds)):
            if content is not None:
                settings[key] = str(tmp_path / f"{key}.csv")
                (tmp_path / f"{key}.csv").write_text(content, encoding="utf-8")
        return collect({"audio": str(tmp_path / "audio"), **settings})

    return read


def tags(collection):
    return {clip.name: clip.tags for clip in collection.clips}


def test_find_files(tmp_path):
    root = tmp_path / "audio"
    wanted = ["...And So.mp3", "A.MP3", "x.wav/y/b.flac"]
    touch(root, [*wanted, "._A.MP3", ".git/c.wav", "cover.jpg", "all.m3u", "../more/d.ogg"])
    touch(tmp_path, ["beside.wav"])
    for link, target in (("loop", root), ("up", tmp_path), ("alias", root / "x.wav" / "y")):
        (root / link).symlink_to(target)
    (root / "z").symlink_to(tmp_path / "more")
    (tmp_path / "more" / "back").symlink_to(root)
    assert find_files(root, AUDIO_SUFFIXES) == [*wanted, "z/d.ogg"]
    with pytest.raises(TagbagError, match="absent"):
        find_files(tmp_path / "absent", AUDIO_SUFFIXES)


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("clip,tag\na,Pop/Rock\na,hip hop\nb,hip hop\nb,hip hop\nc,\n", None),
        ("File Name,Labels\na.wav,hip hop; Pop/Rock;\nb.wav,hip hop\nc.wav\n", None),
        ("clip,tags\na,hip hop|Pop/Rock\nb,hip hop\nc,\n", None),
        ('clip,tags\na,"hip hop, Pop/Rock"\nb,hip hop\nc,\n', None),
        ("clip,tags\na,\"['hip hop', 'Pop/Rock']\"\nb,['hip hop']\nc,[]\n", None),
        ("clip,tag1,tag2\na,hip hop,Pop/Rock\nb,hip hop,\nc,,\n", None),
        ("clip,tag,value\na,hip hop,1\na,Pop/Rock,1\nb,hip hop,1\nc,hip hop,0\n", None),
        ("clip,year,Pop/Rock,hip hop\na,1999,1,1.0\nb,2004,,TRUE\nc,2001,0,no\n", None),
        (
            "clip_id\tPop/Rock\thip hop\tmp3_path\n2\t1\t1\ta.mp3\n6\t0\t1\tb.mp3\n7\t0\t0\tc.mp3",
            None,
        ),
        ("clip,Pop/Rock,g,n\na,1,hip hop,1\nb,0,hip hop,1\nc,0,,1", {"tags": ["g", "Pop/Rock"]}),
        ("clip,class,x\na,Pop/Rock,hip hop\nb,,hip hop\nc,,", {"tags": ["class", "x"]}),
        ("hip hop\ta\nPop/Rock\ta\nhip hop\tb\n\tc\n", {"clip": 1, "tags": 0}),
        ("clip,tags\na,hip hop+Pop/Rock\nb,hip hop\nc,\n", {"separator": "+"}),
    ],
)
def test_shapes(read, text, columns):
    expected = {"a": ("Pop/Rock", "hip hop"), "b": ("hip hop",), "c": ()}
    assert tags(read(text, columns=columns, blank="negative")) == expected


def test_a_flag_column_may_have_a_name_that_lists_tags_elsewhere(read):
    text = "clip,instrument,group,voice\na,1,0,0\nb,0,1,1\n"
    assert tags(read(text)) == {"a": ("instrument",), "b": ("group", "voice")}
    chosen = read(text, columns={"tags": ["instrument", "voice"]})
    assert tags(chosen) == {"a": ("instrument",), "b": ("voice",)}


def test_gzipped_tag_file(tmp_path):
    touch(tmp_path, ["a.wav"])
    (tmp_path / "t.csv.gz").write_bytes(gzip.compress(b"clip,tag\na,x\n"))
    assert tags(collect({"audio": tmp_path, "tags": tmp_path / "t.csv.gz"})) == {"a": ("x",)}


def test_text_stays_text(read):
    text = "clip,artist,tag\n007,NA,None\n7,None,NA\n1e3,,=1+1\n"
    found = read(text, ["007.wav", "7.wav", "1e3.wav"])
    assert [(clip.name, clip.groups, clip.tags) for clip in found.clips] == [
        ("007", ("NA",), ("None",)),
        ("1e3", (), ("=1+1",)),
        ("7", ("None",), ("NA",)),
    ]


@pytest.mark.parametrize("step", [1, -1])
def test_spellings_merge_whatever_the_row_order(read, step):
    rows = ["a,The Trio,ROCK;Jazz", "b,the  trio , rock ;jazz", "c,TheTrio,rock"][::step]
    found = read("\n".join(["clip,artist,tags", *rows]))
    assert tags(found) == {"a": ("Jazz", "rock"), "b": ("Jazz", "rock"), "c": ("rock",)}
    assert {lead_artist_key(*clip.groups) for clip in found.clips} == {"thetrio"}


def test_groups_can_be_turned_off_and_must_agree(read):
    text = "clip,artist,tag\na,one,x\na,two,y\n"
    assert read(text, columns={"group": None}).clips[0].groups == ()
    with pytest.raises(TagbagError, match="two groups, 'one' and 'two'"):
        read(text)


@pytest.mark.parametrize(
    "text",
    [
        'clip,tag\na,"Folk, World"\na,rock\nb,rock\n',
        'clip,tags\na,"Folk, World; rock"\nb,rock\n',
    ],
)
def test_commas_stay_in_tags_when_tags_are_listed_another_way(read, text):
    assert tags(read(text))["a"] == ("Folk, World", "rock")


@pytest.mark.parametrize(
    "text",
    [
        'clip,genre\na,"Folk, World"\nb,rock\n',
        'clip,tags\na,"Folk, World, & Country"\nb,rock\n',
        'clip,tags\na,"jazz, rock"\nb,jazz; rock\n',
    ],
)
def test_an_ambiguous_comma_asks_for_the_separator(read, text):
    with pytest.raises(TagbagError, match=r"line 2.*columns\.separator"):
        read(text)
    assert len(tags(read(text, columns={"separator": ";"}))["a"]) == 1
    assert len(tags(read(text, columns={"separator": ","}))["a"]) > 1


@pytest.mark.parametrize(
    ("cell", "file", "name"),
    [
        ("x\\y\\a.wav", "x/y/a.wav", "x/y/a"),
        ("a", "x/y/a.WAV", "x/y/a"),
        ("./X/A.wav", "x/a.wav", "x/a"),
        ("D:\\music\\audio\\x\\a.wav", "x/a.wav", "x/a"),
        ("a.mp3", "a.flac", "a"),
        ("blues.00042", "blues.00042.au", "blues.00042"),
        ("Caf\u00e9", "Cafe\u0301.wav", "Caf\u00e9"),
        ("Cafe\u0301\u00a0b", "Caf\u00e9 b.wav", "Caf\u00e9 b"),
        ('"-it\'s ""{a}"", $曲"', '-it\'s "{a}", $曲.wav', '-it\'s "{a}", $曲'),
    ],
)
def test_ways_to_name_a_clip(read, cell, file, name):
    (clip,) = read(f"clip,tag\n{cell},t\n", [file]).clips
    assert (clip.name, clip.file) == (name, file)


def test_the_same_stem_twice(read):
    files = ["x/a.wav", "y/a.wav", "b.wav", "b.mp3"]
    found = read("clip,tag\nx/a,1\ny/a.wav,2\nb.wav,3\nb.mp3,4\n", files)
    assert tags(found) == {"x/a": ("1",), "y/a": ("2",), "b.wav": ("3",), "b.mp3": ("4",)}
    with pytest.raises(TagbagError, match=r"'a' could be 'x/a\.wav' or 'y/a\.wav'"):
        read("clip,tag\na,t\n", files)


def test_rows_without_files_lend_no_tags_to_namesakes(read):
    found = read("clip,tag\na.wav,x\na.mp3,y\nother/b.wav,z\nc,x\n")
    assert tags(found) == {"a": ("x",), "c": ("x",)}
    assert list(found.reading.skipped) == [
        ("a.mp3", NO_FILE),
        ("b", NO_ROW),
        ("other/b.wav", NO_FILE),
    ]


def test_a_corpus_needs_no_tags(read):
    found = read(None)
    assert (tags(found), list(found.reading.skipped)) == ({"a": (), "b": (), "c": ()}, [])


def test_vocabulary(read, tmp_path):
    (tmp_path / "v.txt").write_text("Rock\n\nFolk, World\nrock\n")
    text = 'clip,tags\na,rock\nb,"folk, world"\nc,jazz\n'
    for vocabulary in (["Rock", "Folk, World"], str(tmp_path / "v.txt")):
        found = read(text, vocabulary=vocabulary)
        assert found.vocabulary == ["Rock", "Folk, World"]
        assert tags(found) == {"a": ("Rock",), "b": ("Folk, World",), "c": ()}


@pytest.mark.parametrize(
    ("text", "settings", "message"),
    [
        ("Song,Moods\na,x", {"columns": {"clip": "Song", "tags": "Mods"}}, "mean 'Moods'"),
        ("a,x\nb,y", {}, "positions from 0"),
        ("a,x\nb,y", {"columns": {"clip": 0, "tags": 2}}, "no column 2"),
        ("clip,title\na,Song", {}, "Set columns.tags"),
        ("clip,tag\nq,x", {}, "none of the clips"),
        ("clip,tag\na,", {}, "no clip a tag"),
        ("clip,tag\na,x\n,y\nb,x", {}, "line 3: the clip cell is empty"),
        ("clip,x,y\na,1,0\nb,0,?\nc,0,1", {}, "line 3: '\\?' under 'y'"),
        ("clip,tag\na,x", {"vocabulary": ["y"]}, "no tag of the vocabulary"),
    ],
)
def test_mistakes_name_the_file_and_the_cure(read, text, settings, message):
    with pytest.raises(TagbagError, match=rf"tags\.csv.*{message}"):
        read(text, **settings)


def test_folds(read):
    found = read(None, folds="note,Clip,Fold\nx,a.wav,10\ny,b,2.0\nz,gone,3\n")
    assert list(found.splits.items()) == [
        ("2", {"a": "train", "b": "test"}),
        ("10", {"a": "test", "b": "train"}),
    ]
    assert [clip.name for clip in found.placed] == ["a", "b"]
    assert found.reading.skipped == (("c", NO_FOLD),)


@pytest.mark.parametrize("header", ["clip,role\n", "clip,split\n", ""])
def test_one_fixed_split(read, header):
    found = read(None, folds=header + "a,Train\nb,valid\nc,test\n")
    assert found.splits == {"1": {"a": "train", "b": "validation", "c": "test"}}


def test_several_fixed_splits(read):
    found = read(None, folds="clip,split,role\na,x,train\nb,x,test\nb,y,train\nc,y,test\n")
    assert found.splits == {"x": {"a": "train", "b": "test"}, "y": {"b": "train", "c": "test"}}


def test_written_folds_are_read_back(read, tmp_path):
    files = ["=1+1.wav", "-a.wav", "a.wav", "a.mp3", "a.wav.flac", "'=b.wav", "x/a.wav", "A.wav"]
    names = list(tags(read(None, files)))
    write_csv(tmp_path / "f.csv", ["clip", "fold"], [(n, at % 2) for at, n in enumerate(names)])
    found = collect({"audio": tmp_path / "audio", "folds": tmp_path / "f.csv"})
    assert found.splits["0"] == {n: "train" if at % 2 else "test" for at, n in enumerate(names)}


@pytest.mark.parametrize(
    ("folds", "message"),
    [
        ("clip,fold\na,1\nb,2\na,2", "line 4: 'a' is in both"),
        ("clip,fold\na,1\nb,2\nc,NaN", "line 4: fold 'nan'"),
        ("clip,fold\na,1\nb,1", "no train clips"),
        ("clip,role\na,train\nb,tset", "'tset' is not a role"),
        ("clip,role\na,train\nb,validation", "no test clips"),
        ("clip,part\na,1", "no column called 'fold'"),
    ],
)
def test_mistakes_in_a_folds_file(read, folds, message):
    with pytest.raises(TagbagError, match=message):
        read(None, folds=folds)


def test_reading_imports_nothing_heavy():
    code = "import sys, tagbag.dataset.reading; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "pandas", "soundfile", "h5py"} & set(loaded)


@pytest.mark.parametrize(
    ("source", "tag_file", "columns", "expected"),
    [
        (
            {"audio": "4q/audios"},
            "4q/panda_dataset_taffc_metadata.csv",
            {"clip": "Song", "tags": ["MoodsStr", "GenresStr"], "group": "Artist"},
            (446, 60),
        ),
        (
            {"precomputed": "majorminer/features.csv.gz"},
            "majorminer/majorminer.tsv",
            {"clip": 0, "tags": 5, "group": 2},
            (2359, 40),
        ),
        ({"precomputed": "msd/segments"}, "msd/tags.csv", None, (279, 77)),
    ],
)
def test_real_collections(real_data, source, tag_file, columns, expected):
    paths = {key: real_data / path for key, path in {**source, "tags": tag_file}.items()}
    found = collect({**paths, "columns": columns})
    counts = Counter(tag for clip in found.clips for tag in clip.tags)
    assert (len(found.clips), sum(count >= 20 for count in counts.values())) == expected
    assert not found.reading.skipped
