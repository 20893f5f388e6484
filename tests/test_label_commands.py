"""Labels through the commands and the workflow."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
from mediafile import MediaFile

from audio_files import encode
from tagbag import TagbagError, load_model, train
from tagbag.audio.decode import decode
from workflows import Project, tagbag


def test_check_counts_copies_once_and_says_what_would_stop_training(tmp_path, music):
    songs = sorted((music / "audio").iterdir())
    for name, song in {"p/1": 0, "q/1": 0, "p/2": 1, "q/3": 2, "4": 3}.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        shutil.copy(songs[song], tmp_path / f"{name}.flac")
    media = MediaFile(tmp_path / "q/1.flac")
    media.genre = "jazz"
    media.save()
    recording = decode(songs[1], 44100)
    encode(tmp_path / "p/2 again.mp3", np.pad(recording.read(0, recording.length), 9000) / 2)
    options = "--folders", "--metadata", "genre"
    found = json.loads(tagbag("check", tmp_path, *options, "--format", "json").stdout)
    assert [found[key] for key in ("clips", "unlabelled", "groups", "copies")] == [4, 1, 3, 1]
    assert found["tags"] == {"jazz": 1, "p": 3, "q": 2}
    assert found["unknown"] == {"jazz": 3, "p": 0, "q": 0}
    said = " ".join(tagbag("check", tmp_path, *options, "--min-clips", 9).stdout.split())
    assert "artists may cross folds" in said and "Training would stop. No tag can be" in said


def test_train_on_folders_and_a_sheet(tmp_path, music):
    for at, song in enumerate(sorted((music / "audio").iterdir())[:12]):
        (folder := tmp_path / "music" / "pq"[at % 2]).mkdir(parents=True, exist_ok=True)
        shutil.copy(song, folder / f"{at}.flac")
    rows = "".join(f"{at},{'uv'[at // 4] if at < 8 else ''},w\n" for at in range(12))
    (tmp_path / "sheet.csv").write_text("clip,tags,guesses\n" + rows)
    options = {"recipe": "echonest", "min_clips": 2, "folds": 2, "cores": 1}
    files = tmp_path / "music", [tmp_path / "sheet.csv"], tmp_path / "m.tagbag"
    found = train(*files, folders=True, **options)
    assert found.labels.unknown == {"p": 0, "q": 0, "u": 4, "v": 4}
    assert list(load_model(files[2]).priors) == [0.5] * 4
    with pytest.raises(TagbagError, match="--folders or --metadata"):
        train(files[0], None, files[2])


def test_features_are_matched_by_name_in_training_other_sets_and_the_model(tmp_path):
    project, rng = (
        Project(tmp_path, recipe="echonest", export=True, test_on="other"),
        np.random.default_rng(0),
    )
    del project.experiment["set"]
    for name, swapped in (("mine", range(1, 24, 3)), ("other", range(24))):
        (folder := project.folder / name).mkdir()
        for clip in range(24):
            frames = pd.DataFrame(
                rng.normal(size=(3, 2)) + np.array([9, -9]) * (clip % 2), columns=["u", "v"]
            )
            frames[["v", "u"] if clip in swapped else ["u", "v"]].to_csv(
                folder / f"{clip}.csv", index=False
            )
        project.config["datasets"][name] = {"precomputed": name, "tags": "tags.csv", "folds": 2}
    rows = "".join(f"{clip},{'pq'[clip % 2]}\n" for clip in range(24))
    (project.folder / "tags.csv").write_text("clip,tag\n" + rows)
    model = "results/experiments/sweep/model.tagbag"
    project.run("results/scores.csv", "results/datasets/mine/summary.json", model)
    assert "artists may cross folds" in project.output
    scores = project.scores().query("metric == 'rauc'")
    assert dict(zip(scores["test"], scores["value"], strict=True)) == {"clean": 1, "other": 1}
    tagged = tagbag("tag", project.folder / model, project.folder / "other/1.csv", "--top", 1)
    assert tagged.stdout.split()[-1] == "q"
