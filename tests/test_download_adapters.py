"""Each built-in data set, from a replica on a loopback server to its collection."""

import csv
import gzip
import json
import shutil
import tarfile
from collections import Counter
from pathlib import Path

import pandas as pd
import pytest

import replicas
from tagbag.dataset.reading import read_collection
from tagbag.download.fetch import verify
from tagbag.download.obtain import obtain
from tagbag.download.sources import SOURCES
from tagbag.errors import TagbagError
from tagbag.settings.dataset import DataSetSettings


@pytest.fixture(autouse=True)
def server(tmp_path, monkeypatch):
    with replicas.serve(tmp_path / "served") as server:
        monkeypatch.setenv("TAGBAG_MIRROR", server.url)
        yield server


@pytest.fixture
def get(tmp_path, server):
    """Obtain a data set from its replica, or from ``path``: (collection, settings, stand-ins)."""

    def get(name, content=None, **options):
        options = {k: str(v) if isinstance(v, Path) else v for k, v in options.items()}
        if "path" not in options:
            options = replicas.build(name, server.root, server.url, **content or {}) | options
        result = obtain(name, options, tmp_path / "down loads", tmp_path / "prepared" / name)
        settings = json.loads(json.dumps(result["settings"]))
        return (
            read_collection(DataSetSettings.read(settings)),
            settings,
            " ".join(result["stand_ins"]),
        )

    return get


def counts(collection):
    return Counter(tag for clip in collection.placed for tag in clip.tags)


def roles(collection):
    (split,) = collection.splits.values()
    return Counter(split.values())


@pytest.mark.parametrize(
    ("name", "folds", "groups"),
    [("cal500", 5, 1), ("majorminer", 3, 1), ("majorminer-sordo", 3, 1), ("cal10k", 5, 20)],
)
def test_the_papers_data_sets_keep_every_label(get, name, folds, groups):
    collection, settings, stand_ins = get(name)
    assert sorted(clip.tags for clip in collection.placed) == sorted(
        tuple(sorted(replicas.tags_of(n))) for n in range(replicas.CLIPS)
    )
    assert collection.precomputed == SOURCES[name].precomputed
    assert not list(collection.reading.skipped)
    assert settings["folds"] == folds
    assert len({"".join(clip.groups) for clip in collection.placed}) == groups
    assert stand_ins


def test_cal500_keeps_common_tags_that_are_not_best_or_solo(get):
    tags = ["Genre-Rock", "Genre-Best-Rock", "Piano-Solo"]
    labels = {f"song-{n}": tags + ["Thirty"] * (n < 30) + ["Rare"] * (n < 29) for n in range(31)}
    collection, _, stand_ins = get("cal500", {"labels": labels})
    assert collection.vocabulary == ["Genre-Rock", "Thirty"]
    assert "reconstruction" in stand_ins


def test_cal500_joins_by_name_when_audio_is_missing(get, server, tmp_path):
    whole, *_ = get("cal500")
    own = tmp_path / "own"
    shutil.copytree(whole.root, own / "audio")
    shutil.copy(server.root / "cal500" / "CAL500_noAudioFeatures.tar.gz", own)
    (own / "audio" / whole.clips[3].file).unlink()
    collection, _, stand_ins = get("cal500", path=own, min_clips=5)
    assert collection.placed == whole.clips[:3] + whole.clips[4:]
    assert "1 of 40" in stand_ins


def test_cal500_with_its_original_files_agrees_with_the_jams_edition(get, real_data):
    labels = {}
    with tarfile.open(real_data / "cal500" / "jams.tar.gz") as archive:
        for entry in filter(tarfile.TarInfo.isfile, archive):
            jam = json.loads(gzip.decompress(archive.extractfile(entry).read()))
            tags = {row["value"] for row in jam["annotations"][0]["data"]}
            tags = {tag.replace("/_Aggr", "/_Agr") for tag in tags}  # as first published
            labels[jam["sandbox"]["content_path"]] = tags
    texts = {f.name: f.read_bytes() for f in (real_data / "original-labels" / "cal500").iterdir()}
    content = {"labels": labels, "texts": texts}
    collection, *_ = get("cal500", content)
    assert (len(collection.placed), len(collection.vocabulary)) == (502, 97)
    every_tag, *_ = get("cal500", content, min_clips=1)
    assert (len(counts(every_tag)), counts(every_tag).total()) == (174, 13074)
    assert {clip.name: set(clip.tags) for clip in every_tag.clips} == labels


def test_cal10k_has_stand_ins_until_the_originals_are_given(get, tmp_path):
    collection, _, stand_ins = get("cal10k", folds=3)
    assert "153 genre tags" in stand_ins and "3 new folds" in stand_ins
    songs = pd.read_csv(tmp_path / "prepared" / "cal10k" / "songs.csv")
    assert list(songs["clip"]) == [clip.name for clip in collection.placed]
    songs.assign(fold=songs["song"] % 2)[["clip", "fold"]].to_csv(tmp_path / "f.csv", index=False)
    own = {"folds": str(tmp_path / "f.csv"), "vocabulary": ["R&B"]}
    result = obtain("cal10k", own, tmp_path / "down loads", tmp_path / "again")
    collection = read_collection(DataSetSettings.read(result["settings"]))
    assert (collection.vocabulary, len(collection.splits), result["stand_ins"]) == (["R&B"], 2, [])


def test_cal10k_with_the_real_labels(get, real_data):
    labels = {}
    with gzip.open(real_data / "cal10k" / "tags.csv.gz", "rt", encoding="utf-8") as file:
        for row in csv.DictReader(file):
            labels.setdefault(row["clip"], (row["artist"], row["title"], []))[2].append(row["tag"])
    table = (real_data / "original-labels" / "cal10k" / "EchoNestTrackIDs.tab").read_bytes()
    collection, settings, stand_ins = get("cal10k", {"labels": labels, "table": table})
    assert len(collection.placed) == 9874 and "992 of 10866 songs" in stand_ins
    assert sum(count >= settings["min_clips"] for count in counts(collection).values()) == 579


def test_cal10k_takes_vaizmans_archive_as_folds(get, tmp_path):
    files = {
        f"fold_{k + 1}_{role}.tab": "".join(
            f'BAND {n // 2} - "Song {n}\t{tag}\r\n'
            for n in range(1, 45)
            for tag in ("one", "two")
            if (n % 5 == k) == (role == "test")
        )
        for k in range(5)
        for role in ("train", "test")
    }
    (tmp_path / "folds.zip").write_bytes(replicas.zip_of(files))
    collection, _, stand_ins = get("cal10k", folds=tmp_path / "folds.zip")
    assert list(collection.splits) == list("12345") and "leaves out 1 of" in stand_ins
    tested = {clip for clip, role in collection.splits["2"].items() if role == "test"}
    assert tested == {f"TR{n + 1:016}" for n in range(1, 40, 5)}
    (tmp_path / "folds.zip").write_bytes(replicas.zip_of({"other": ""}))
    with pytest.raises(TagbagError, match="not Vaizman's"):
        get("cal10k", folds=tmp_path / "folds.zip")


def test_sordo_keeps_only_numbers_that_all_clips_have_and_that_vary(get):
    _, settings, _ = get("majorminer-sordo")
    features = pd.read_csv(settings["precomputed"], index_col="clip")
    means = [f"lowlevel.mfcc.mean.{n}" for n in range(8)]
    assert list(features) == ["lowlevel.average_loudness", *means, "rhythm.bpm_estimates.0"]
    assert features["lowlevel.average_loudness"].min() == pytest.approx(1e-7)


def test_sordo_can_be_grouped_by_artist(get):
    collection, _, stand_ins = get("majorminer-sordo", columns={"group": "artist"})
    assert len({"".join(clip.groups) for clip in collection.placed}) == 20
    assert "changes the protocol of majorminer-sordo: columns" in stand_ins


def test_sordo_with_the_real_table_and_sig_files(get, real_data, tmp_path):
    folder = real_data / "majorminer"
    collection, *_ = get("majorminer-sordo", path=folder)
    assert (len(collection.placed), len(counts(collection))) == (2359, 40)
    shutil.copytree(folder / "sig", tmp_path / "own" / "features" / "majorminer")
    shutil.copy(folder / "majorminer.tsv", tmp_path / "own")
    _, settings, _ = get("majorminer-sordo", path=tmp_path / "own")
    ours = pd.read_csv(settings["precomputed"], index_col="clip")
    theirs = pd.read_csv(folder / "features.csv.gz", index_col="clip").loc[ours.index]
    varying = theirs.columns[theirs.nunique() > 1]
    pd.testing.assert_frame_equal(ours[varying], theirs[varying], rtol=1e-4, check_dtype=False)


def test_magnatagatune_variants_share_one_download(get, server):
    everything, *_ = get("magnatagatune")
    tagged, *_ = get("magnatagatune-tagged")
    assert len(everything.vocabulary) == 50 and "rare" not in everything.vocabulary
    assert roles(everything) == {"train": 24, "test": 6}
    assert tagged.placed == [clip for clip in everything.placed if clip.tags]
    assert len(tagged.placed) == 28
    assert len({"".join(clip.groups) for clip in everything.placed}) == 15
    assert all(len(clip.groups) == 1 for clip in everything.placed)
    assert len(server.requests) == 4


def test_gtzan_has_only_the_clips_of_the_filtered_split(get):
    collection, *_ = get("gtzan")
    assert roles(collection) == {"train": 6, "test": 4}
    assert all(clip.tags == (Path(clip.file).parent.name,) for clip in collection.placed)


def test_gtzan_with_its_original_lists(get, real_data):
    files = (real_data / "original-labels" / "gtzan").iterdir()
    content = {"lists": {file.name.partition("_")[0]: file.read_bytes() for file in files}}
    collection, *_ = get("gtzan", content)
    assert roles(collection) == {"train": 443, "test": 290} and len(counts(collection)) == 10
    assert collection.splits["1"]["jazz/jazz.00054"] == "train"
    assert len(get("gtzan", content, folds=5)[0].clips) == 930


def test_jamendo_with_its_real_lists(get, real_data, server):
    folder = real_data / "mtg-jamendo"
    lists = {file.stem.rpartition("-")[2]: file.read_bytes() for file in folder.glob("auto*.tsv")}
    collection, _, stand_ins = get("mtg-jamendo-mood", {"lists": lists})
    assert roles(collection) == {"train": 9949, "test": 4231} and not stand_ins
    assert collection.vocabulary == (folder / "moodtheme_split.txt").read_text().split()
    clip = next(clip for clip in collection.placed if clip.file == "24/3524.low.mp3")
    assert (clip.tags, collection.splits["1"][clip.name]) == (("mood/theme---melodic",), "test")
    sides = {
        ("".join(clip.groups), collection.splits["1"][clip.name]) for clip in collection.placed
    }
    assert len(sides) == len(dict(sides)) > 500  # no artist is on both
    assert len(server.requests) == 104


def test_jamendos_checksums_are_those_of_its_published_files(real_data):
    *lists, audio = SOURCES["mtg-jamendo-mood"].parts
    for file in [*(part.files[0] for part in lists), audio.checksum_list]:
        verify(real_data / "mtg-jamendo" / file.name, file.checksum)
    listed = (real_data / "mtg-jamendo" / audio.checksum_list.name).read_text().split()
    assert listed[1::2] == [file.name for file in audio.files]


def test_jamendo_holds_each_archive_to_the_list_and_resumes(server, tmp_path):
    options = replicas.build("mtg-jamendo-mood", server.root, server.url)
    tar = server.root / "mtg-jamendo-mood" / "autotagging_moodtheme_audio-low-07.tar"
    good = tar.read_bytes()
    tar.write_bytes(replicas.tar_of({"07/107.low.mp3": b"other"}))
    with pytest.raises(TagbagError, match="expected checksum"):
        obtain("mtg-jamendo-mood", options, tmp_path / "d", tmp_path / "p")
    tar.write_bytes(good)
    for done in (tmp_path / "d").glob("*/*.tar"):
        done.unlink()
    assert not obtain("mtg-jamendo-mood", options, tmp_path / "d", tmp_path / "p")["stand_ins"]
    assert [name for name, n in Counter(server.requests).items() if n > 1] == [tar.name]


@pytest.mark.parametrize("form", ["archives", "full quality"])
def test_jamendo_from_a_part_of_an_own_copy(get, server, tmp_path, form):
    files = {k: v for k, v in replicas.mtg_jamendo().items() if k.endswith(".tsv") or "-0" not in k}
    if form == "full quality":
        files = {k: v for k, v in files.items() if k.endswith(".tsv")}
        files |= {f"audio/{n}/1{n}.mp3": b"" for n in range(10, 40)}
    for name, data in files.items():
        (tmp_path / "own" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "own" / name).write_bytes(data)
    collection, _, stand_ins = get("mtg-jamendo-mood", path=tmp_path / "own")
    assert roles(collection) == {"train": 14, "test": 12} and "lacks 10 of 40" in stand_ins
    assert collection.placed[0].file.startswith("10/110.") and not server.requests


def test_fma_small_has_its_subset_and_split(get):
    collection, *_ = get("fma_small")
    assert roles(collection) == {"train": 24, "test": 10}
    assert set(counts(collection)) == {"Hip-Hop", "Old-Time / Historic"}
    assert collection.placed[0].file == "000/000002.mp3"
    assert len(list(collection.reading.skipped)) == 6  # the validation clips


def test_4q_half_takes_whole_artists(get):
    whole, *_ = get("4q")
    half, *_ = get("4q-half")
    artists = {"".join(clip.groups) for clip in half.clips}
    assert len(whole.clips) == 40 and 0 < len(artists) < 20
    assert half.clips == [clip for clip in whole.clips if "".join(clip.groups) in artists]


def test_4q_half_with_the_real_files(get, real_data):
    collection, settings, stand_ins = get("4q-half", path=real_data / "4q")
    assert (len(collection.placed), settings["folds"], stand_ins) == (446, 5, "")
    assert sum(count >= settings["min_clips"] for count in counts(collection).values()) == 60
    assert "446 clips, not 900" in get("4q", path=real_data / "4q")[2]


def test_4q_has_one_quadrant_a_clip(get, real_data):
    collection, *_ = get("4q-half", path=real_data / "4q", columns={"tags": "Quadrant"})
    assert set(counts(collection)) == {"Q1", "Q2", "Q3", "Q4"}
    assert [len(clip.tags) for clip in collection.placed] == [1] * 446
    assert all("".join(clip.groups) for clip in collection.placed)


@pytest.mark.parametrize(("tag", "encoding"), [("Café", None), ("Романс", "cp1251")])
def test_label_files_in_another_encoding(get, tmp_path, tag, encoding):
    rows = "".join(f"{n},Band {n},{tag},\n" for n in range(20))
    (own := tmp_path / "own").mkdir()
    table = own / "panda_dataset_taffc_metadata.csv"
    table.write_text(f"Song,Artist,MoodsStr,GenresStr\n{rows}", encoding or "cp1252")
    for n in range(20):
        (own / f"{n}.mp3").touch()
    assert counts(get("4q", path=own, encoding=encoding)[0]) == {tag: 20}


def test_uspop2002_is_a_corpus(get):
    collection, *_ = get("uspop2002")
    assert len(collection.placed) == 40 and not counts(collection)


def test_majorminer_packed_or_with_another_tag_file(get, tmp_path):
    files = replicas.majorminer()
    (tmp_path / "mm.zip").write_bytes(replicas.zip_of({f"mm/{k}": v for k, v in files.items()}))
    assert len(get("majorminer", path=tmp_path / "mm.zip")[0].clips) == 40
    (tmp_path / "list.txt").write_text("clip 1.mp3\tdrums\n")
    own = {"tags": str(tmp_path / "list.txt"), "columns": {"clip": 0, "tags": [1]}}
    assert get("majorminer", path=tmp_path / "mm.zip", **own)[0].vocabulary == ["drums"]
    (tmp_path / "bare").mkdir()
    with pytest.raises(TagbagError, match=r"bare has no tags\.csv"):
        get("majorminer", path=tmp_path / "bare")


def test_the_docs_example_of_a_new_data_set(server, tmp_path, monkeypatch):
    page = (Path(__file__).parents[1] / "docs" / "datasets.md").read_text()
    module = {}
    exec(page.partition("```python")[2].partition("```")[0], module)
    monkeypatch.setitem(SOURCES, "birds", module["SOURCE"])
    (folder := server.root / "birds").mkdir(parents=True)
    (folder / "labels.tsv").write_text("a\twren\towl\nb\n")
    (folder / "audio.zip").write_bytes(replicas.zip_of({"x/a.ogg": b"", "x/b.ogg": b""}))
    collection = read_collection(
        DataSetSettings.read(obtain("birds", {}, tmp_path / "d", tmp_path / "p")["settings"])
    )
    assert [clip.tags for clip in collection.placed] == [("owl", "wren"), ()]
