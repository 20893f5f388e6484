import json

import h5py
import numpy as np
import pytest

from tagbag.dataset.precomputed import read_instances
from tagbag.dataset.reading import read_collection
from tagbag.errors import TagbagError, UnusableClip
from tagbag.settings.dataset import DataSetSettings

SEGMENTS = np.arange(5 * 24, dtype=np.float32).reshape(5, 24)


def collect(settings):
    return read_collection(DataSetSettings.read(settings))


def one(path):
    (item,) = read_instances(path, [None])
    return item


def write_songs(path, starts):
    fields = [("track_id", "S32"), ("idx_segments_timbre", "i4"), ("idx_segments_pitches", "i4")]
    with h5py.File(path, "w") as file:
        file["analysis/songs"] = np.array([(name, at, at) for name, at in starts.items()], fields)
        file["analysis/segments_timbre"] = SEGMENTS[:, :12]
        file["analysis/segments_pitches"] = SEGMENTS[:, 12:]


def test_a_folder_of_every_kind(tmp_path):
    np.save(tmp_path / "a.npy", SEGMENTS.astype(np.float16))
    np.savetxt(tmp_path / "b.csv", SEGMENTS, delimiter=",")
    write_songs(tmp_path / "c.h5", {"TR1": 0})
    segments = [{"pitches": row[12:], "timbre": row[:12]} for row in SEGMENTS.tolist()]
    (tmp_path / "d.json").write_text(json.dumps({"segments": segments}))
    (tmp_path / "tags.csv").write_text("clip,tag\na.mp3,x\nb,x\nc,y\nd,y\n")
    found = collect({"precomputed": tmp_path, "tags": tmp_path / "tags.csv"})
    assert (found.precomputed, len(found.clips), found.reading.skipped) == (True, 4, ())
    for clip in found.clips:
        np.testing.assert_array_equal(one(tmp_path / clip.file), SEGMENTS, strict=True)


def test_columns_are_matched_by_name(tmp_path):
    texts = [
        "b,a\n2,1",
        "a,b\n1,2",
        "a,b\n1,2",
        "time,B,A\n0,2,1",
        "1,2",
        "a,c\n1,2",
        "a,b,c\n1,2,3",
    ]
    for at, text in enumerate(texts):
        (tmp_path / f"{at}.csv").write_text(text)
    found = collect({"precomputed": tmp_path})
    assert found.features == ("a", "b")
    *same, other, wider = (
        next(read_instances(tmp_path / clip.file, [None], found.features)) for clip in found.clips
    )
    assert [values.tolist() for values in same] == [[[1, 2]]] * 5
    assert (str(other), str(wider)) == ("has no column 'b'", "has 3 columns, where most have 2")


def test_a_vector_is_one_instance(tmp_path):
    np.save(tmp_path / "a.npy", np.arange(3))
    assert one(tmp_path / "a.npy").tolist() == [[0, 1, 2]]


@pytest.mark.parametrize(
    "text",
    [
        "1.5,-2\n,4\n",
        "1,5;-2\nNA;4\n",
        "# made by savetxt\n1.5 -2e0\nnan 4\n",
        "Frames\n\nrms,flux,\n1.5,-2,\n,4,\n",
        ",0,1\n0,1.5,-2\n1,,4\n",
        "0,1\n1.5,-2\n,4\n",
        "name;frameTime;rms;flux\n'unknown';0.00;1.5;-2\n'unknown';0.01;;4\n",
    ],
)
def test_frames(tmp_path, text):
    (tmp_path / "a.csv").write_text(text)
    np.testing.assert_array_equal(one(tmp_path / "a.csv"), [[1.5, -2], [np.nan, 4]])


@pytest.mark.parametrize(
    "text",
    [
        "clip,a,b\n007,1.5,\nx.mp3,-2,4\n",
        "Features\nartist;a;File;b\nNA;1,5;007;n/a\nB52;-2;x.mp3;4\n",
        ",clip,a,b\n0,007,1.5,\n1,x.mp3,-2,4\n",
        ",0,1\n007,1.5,\nx.mp3,-2,4\n",
        "007,1.5,\nx.mp3,-2,4\n",
    ],
)
def test_a_table_with_a_row_a_clip(tmp_path, text):
    (tmp_path / "f.csv").write_text(text)
    found = collect({"precomputed": tmp_path / "f.csv"})
    assert found.root == str(tmp_path)
    assert [(c.name, c.file, c.row) for c in found.clips] == [
        ("007", "f.csv", "007"),
        ("x", "f.csv", "x.mp3"),
    ]
    second, absent, first = read_instances(tmp_path / "f.csv", ["x.mp3", "7", "007"])
    np.testing.assert_array_equal([first, second], [[[1.5, np.nan]], [[-2, 4]]])
    assert isinstance(absent, UnusableClip)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("clip,a\nx,1\nx,2\n", "line 3: a second row"),
        ("clip,a,b\nx,1,2\ny,#DIV/0!,3\n", "line 3: '#DIV/0!'"),
        ('clip,a\nx,"1,234"\ny,5\n', "line 2: '1,234'"),
    ],
)
def test_mistakes_in_a_table(tmp_path, text, message):
    (tmp_path / "f.csv").write_text(text)
    with pytest.raises(TagbagError, match=message):
        list(read_instances(tmp_path / "f.csv", ["x"]))


def test_tags_cannot_double_as_features(tmp_path):
    (tmp_path / "f.csv").write_text("clip,a,rock\nx,0.5,1\n")
    with pytest.raises(TagbagError, match="both features and tags"):
        collect({"precomputed": tmp_path / "f.csv", "tags": tmp_path / "f.csv"})


def test_several_songs_in_one_hdf5(tmp_path):
    write_songs(tmp_path / "all.h5", {"TR2": 0, "TR3": 2, "TR1": 2})
    rows = [clip.row for clip in collect({"precomputed": tmp_path / "all.h5"}).clips]
    last, first, empty = read_instances(tmp_path / "all.h5", rows)
    np.testing.assert_array_equal(np.vstack([first, last]), SEGMENTS)
    assert (len(first), str(empty)) == (2, "has no instances")
    assert "holds 3 songs" in str(one(tmp_path / "all.h5"))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.npy", np.array([{"a": 1}]), "pickles are never loaded"),
        ("a.npy", np.zeros((2, 3, 4)), "shape"),
        ("a.npy", np.array(["a"]), "not real numbers"),
        ("a.npy", np.array([1e300]), "too large"),
        ("a.npy", np.array([np.nan]), "missing"),
        ("a.npy", "", "empty file"),
        ("a.npy", "text", "not a whole .npy"),
        ("a.h5", "text", "not a Million Song"),
        ("a.json", "{", "not valid JSON"),
        ("a.json", '{"segments": [{"timbre": [1], "pitches": [1]}]}', "12 'timbre'"),
        ("a.csv", "a,b\n1,2\n3,oops\n", "line 3"),
    ],
)
def test_unusable_files(tmp_path, name, content, cause):
    if isinstance(content, str):
        (tmp_path / name).write_text(content)
    else:
        np.save(tmp_path / name, content)
    item = one(tmp_path / name)
    assert isinstance(item, UnusableClip)
    assert cause in str(item)


def test_real_million_song_files(real_data):
    paths = list((real_data / "msd" / "h5").iterdir())
    assert paths
    for path in paths:
        stored = one(real_data / "msd" / "segments" / f"{path.stem}.npy")
        np.testing.assert_allclose(one(path), stored, rtol=1e-3, atol=1e-4)
