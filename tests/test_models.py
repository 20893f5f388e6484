"""Training, saving and using models, from the command line and from Python."""

import io
import json
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile
import soxr
from sklearn.metrics import roc_auc_score

import tagbag
from tagbag.dataset.synthetic import synthesise
from tagbag.pipeline import streaming
from test_musicnn import ORIGINAL, synthetic
from workflows import tagbag as run

pytestmark = pytest.mark.xdist_group("models")

SMALL = {"features.parts.words.atoms": 32, "features.parts.words.sample": 1500}
STORED = Path(__file__).with_name("stored")


@pytest.fixture(scope="module")
def trained(tmp_path_factory, music):
    path = tmp_path_factory.mktemp("model") / "my.tagbag"
    options = [f"--set={key}={value}" for key, value in SMALL.items()]
    table = pd.read_csv(music / "tags.csv")
    table.loc[table.artist == table.artist[0], "tags"] += "; one artist's"
    table.loc[0, "tags"] += "; one clip's"
    table.to_csv(tags := path.with_name("tags.csv"), index=False)
    finished = run("train", music / "audio", tags, "-o", path, "--min-clips=2", *options)
    assert finished.returncode == 0, finished.stderr
    return path, finished.stdout


@pytest.fixture(scope="module")
def model(trained):
    return tagbag.load_model(trained[0])


def test_train_prints_its_score_and_what_it_cannot_learn(trained):
    assert "AUC per tag       0." in trained[1]
    assert "one artist's (0.50)" in " ".join(trained[1].partition("cannot learn")[2].split())
    assert "more than one artist: one artist's\n" in trained[1]
    assert "on fewer than 2 clips: one clip's" in trained[1]


def test_the_model_tags_unseen_music(model, tmp_path):
    synthesise(tmp_path, clips=36, seed=2)
    tagged = model.tag(tmp_path / "audio")
    truth = pd.read_csv(tmp_path / "tags.csv").sort_values("clip").tags.str.get_dummies("; ")
    assert roc_auc_score(truth, tagged[truth.columns]) > 0.65
    assert len({tuple(model.top(row, 3)) for row in tagged.to_numpy()}) > 10


def test_a_result_does_not_depend_on_company_or_cores(model, music, monkeypatch):
    monkeypatch.setattr(streaming, "BYTES_FOR_WORKERS", 0)
    monkeypatch.setenv("TAGBAG_CACHE_GB", "0")
    files = sorted((music / "audio").iterdir())[:4]
    assert model.tag(files, cores=2).iloc[2:3].equals(model.tag(files[2]))


def test_format_level_and_padding_change_little(model, music, tmp_path):
    original = sorted((music / "audio").iterdir())[0]
    signal, rate = soundfile.read(original)
    soundfile.write(tmp_path / "quiet.wav", signal / 30, rate, "FLOAT")
    soundfile.write(tmp_path / "padded.flac", np.pad(signal, 5 * rate + 77), rate)
    wide = soxr.resample(signal, rate, 44100)
    soundfile.write(tmp_path / "narrow.wav", soxr.resample(signal, rate, 16000), 16000)
    soundfile.write(tmp_path / "lossy.mp3", wide, 44100)
    soundfile.write(tmp_path / "opposite.aiff", np.column_stack([wide, -wide]), 44100)
    differences = np.abs(model.tag(tmp_path).to_numpy() - model.tag(original).to_numpy())
    assert differences.mean(axis=1).max() < 0.03


def test_tag_carries_on_past_bad_files(trained, music, tmp_path):
    shutil.copy(music / "audio/clip-001.flac", tmp_path / "=-odd, name.FLAC")
    soundfile.write(tmp_path / "blip.wav", np.sin(np.arange(200)), 8000)
    soundfile.write(tmp_path / "silent.wav", np.zeros(9000), 8000)
    (tmp_path / "cover.jpg").write_bytes(b"x")
    finished = run("tag", trained[0], ".", "--format", "json", "--top", "2", cwd=tmp_path)
    assert finished.returncode == 0
    assert [len(clip["tags"]) for clip in json.loads(finished.stdout)] == [2, 2, 0]

    (tmp_path / "a.mp3").write_text("text")
    finished = run(
        "tag", trained[0], "a.mp3", "gone.mp3", "=-odd, name.FLAC", "--format=csv", cwd=tmp_path
    )
    assert finished.returncode == 1
    assert finished.stderr == "a.mp3: text, not audio\ngone.mp3: no such file\n"
    rows = pd.read_csv(io.StringIO(finished.stdout))
    assert list(rows) == ["path", "tag", "probability"]
    assert rows.path.tolist() == ["'=-odd, name.FLAC"] * 5


def test_search_agrees_between_a_model_a_saved_table_and_python(trained, model, music, tmp_path):
    saved, audio, query = tmp_path / "tagged.csv", music / "audio", model.tags[:2]
    saved.write_text(run("tag", trained[0], audio, "--all", "--format", "csv").stdout)
    tagged = model.tag(audio)
    expected = (tagged[query[0]] * tagged[query[1]]).nlargest(3).index.tolist()
    assert tagbag.search(tagged, query, top=3).index.tolist() == expected
    for source in ([saved], [trained[0], "--in", audio]):
        found = run("search", *source, query[0].upper(), query[1], "--top=3", "--format=json")
        assert [row["path"] for row in json.loads(found.stdout)] == expected
    assert "There is no tag 'polka'" in run("search", saved, "polka").stderr


def test_a_timeline_follows_the_music(trained, model, music, tmp_path):
    clips = [music / f"audio/clip-00{n}.flac" for n in (1, 9)]
    first, second = (np.resize(soundfile.read(clip)[0], 20 * 22050) for clip in clips)
    soundfile.write(tmp_path / "mix.wav", np.concatenate([first, 0 * first, second]), 22050)
    timeline, alone = model.timeline(tmp_path / "mix.wav"), model.tag(clips).to_numpy()
    assert timeline.loc[25].isna().all(axis=None)
    for start, clip in ((5, 0), (45, 1)):
        assert np.abs(timeline.loc[start].to_numpy() - alone).sum(axis=1).argmin() == clip
    assert (
        run("tag", trained[0], tmp_path / "mix.wav", "--timeline", tmp_path / "t").returncode == 0
    )
    assert len(pd.read_csv(tmp_path / "t/mix.wav.csv")) == timeline.count().sum()
    assert (tmp_path / "t/mix.wav.png").read_bytes().startswith(b"\x89PNG")


def test_a_failed_training_harms_no_file(trained, music, tmp_path):
    shutil.copytree(music, tmp_path, dirs_exist_ok=True)
    shutil.copy(trained[0], tmp_path / "my.tagbag")
    for clip in sorted((tmp_path / "audio").iterdir())[:9]:
        clip.write_bytes(b"")
    shutil.make_archive(tmp_path / "songs", "zip", tmp_path / "audio")
    others = [(name, "is not a model") for name in ("tags.csv", "songs.zip")]
    for output, message in (("my.tagbag", "9 x empty file"), *others):
        before = (tmp_path / output).read_bytes()
        finished = run("train", "audio", "tags.csv", "-o", output, cwd=tmp_path)
        assert finished.returncode == 1
        assert message in finished.stderr
        assert "Traceback" not in finished.stderr
        assert (tmp_path / output).read_bytes() == before


@pytest.mark.parametrize("recipe", ["echonest", "mirex2009"])
def test_other_recipes_tag_a_single_file(recipe, music, tmp_path):
    path = tmp_path / "model"
    training = tagbag.train(
        music / "audio", music / "tags.csv", path, recipe=recipe, folds=2, cores=1
    )
    assert training.scores["rauc"].estimate > 0.55
    row = tagbag.load_model(path).tag(music / "audio/clip-001.flac").iloc[0]
    assert row.between(0, 1, inclusive="neither").all()
    assert row.nunique() == len(row)


def test_train_says_what_its_thresholds_are_worth_and_tag_uses_them(trained, model, music):
    assert re.search(r"expect a precision of 0\.\d\d .* recall of 0\.\d\d", trained[1])
    clip = music / "audio/clip-001.flac"
    row = model.tag(clip).iloc[0]
    found = json.loads(run("tag", trained[0], clip, "--threshold=auto", "--format=json").stdout)
    assert set(found[0]["tags"]) == set(row.index[row >= model.thresholds]) != set()
    refused = run("tag", STORED / "v1-echonest.tagbag", clip, "--threshold=auto")
    assert refused.returncode == 1
    assert "format 1" in refused.stderr


def test_only_believed_tags_are_given_by_default(model):
    row = np.full(len(model.tags), 0.004)
    assert model.believed(row) == {}
    row[:3] = 0.9, model.priors[1] - 0.01, 0.6
    assert model.believed(row) == {model.tags[0]: 0.9, model.tags[2]: 0.6}
    assert len(model.believed(row + 0.7)) == 5


@pytest.mark.usefixtures("musicnn_weights")
@pytest.mark.parametrize("network", ["msd", "mtt"])
def test_a_ready_tagger_gives_the_originals_mean_over_patches(network, tmp_path):
    soundfile.write(tmp_path / "song.wav", synthetic(), 16000, "FLOAT")
    ready, expected = tagbag.load_model(f"musicnn-{network}"), np.mean(ORIGINAL[network]["tags"], 0)
    row = ready.tag(tmp_path).iloc[0]
    np.testing.assert_allclose(row, expected, atol=0.002)
    assert list(ready.top(row, 3)) == [ready.tags[at] for at in np.argsort(-expected)[:3]]


@pytest.mark.usefixtures("musicnn_weights")
def test_whole_hears_what_the_excerpts_pass_over(tmp_path):
    song = np.resize(synthetic(), 70 * 16000)
    soundfile.write(tmp_path / "a.wav", song, 16000)
    song[:16000] = song[48000:64000]  # before the first excerpt
    soundfile.write(tmp_path / "b.wav", song, 16000)
    excerpts, whole = (
        tagbag.load_model("musicnn-msd", whole=whole)
        .tag(tmp_path, cores=1)
        .diff()
        .abs()
        .max(axis=None)
        for whole in (False, True)
    )
    assert excerpts == 0
    assert whole > 1e-3


def test_a_mistyped_ready_tagger_is_named():
    with pytest.raises(tagbag.TagbagError, match="Did you mean 'musicnn-msd'"):
        tagbag.load_model("musicnn_msd")
