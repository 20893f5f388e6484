import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score
from typer import Typer
from typer.testing import CliRunner

from made_up_cells import predictions
from tagbag.cli import scoring
from tagbag.errors import TagbagError

TAGS = ["rock", "Jazz", "song", "R&B"]


def score(*arguments, form="json"):
    app = Typer()
    app.command()(scoring.score)
    done = CliRunner().invoke(app, [*map(str, arguments), "--format", form], catch_exceptions=False)
    return (json.loads(done.stdout) if form == "json" else done.stdout), done.stderr


def wide(made):
    frame = pd.DataFrame(made.affinity, columns=TAGS)
    frame.insert(0, "path", [f"{clip}.mp3" for clip in made.clips])
    return frame


def long(made):
    return wide(made).melt("path", var_name="tag", value_name="probability")


@pytest.fixture
def made(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    made = predictions(tags=TAGS)
    labels = pd.DataFrame(made.truth.astype(int), columns=TAGS)
    labels.insert(0, "clip", made.clips)
    labels.assign(artist=[f"Artist {group}" for group in made.groups]).to_csv("t.csv", index=False)
    wide(made).to_csv("wide.csv", index=False)
    return made


def test_every_shape_gives_scikit_learns_scores(made):
    moved = long(made).sample(frac=1, random_state=0)
    moved = moved.assign(path="/music/" + moved["path"], tag=moved["tag"].str.lower())
    moved.to_csv("long.csv", index=False)
    wide(made).to_csv("excel.csv", sep=";", decimal=",", encoding="utf-16")
    expected = [f(made.truth, made.affinity) for f in (roc_auc_score, average_precision_score)]
    for first in ("wide.csv", "long.csv"):
        for found in score("t.csv", first, "excel.csv")[0]:
            assert [found["rauc"], found["pr_auc"]] == pytest.approx(expected)
            assert found["rauc_low"] < found["rauc"] < found["rauc_high"]
            assert (found["clips"], found["groups"]) == (120, 60)
            assert "f_score" not in found and "tag_f_score" not in found


def test_several_files_are_compared_in_pairs(made):
    long(predictions(1.5, 1, tags=TAGS)).to_csv("better.csv", index=False)
    (first, second), _ = score("t.csv", "wide.csv", "better.csv")
    gap = second["differences"][0]
    assert (second["name"], gap["other"], gap["metric"]) == ("better", "wide", "rauc")
    assert gap["difference"] == pytest.approx(second["rauc"] - first["rauc"])
    assert gap["low"] > 0 and gap["p_holm"] < 0.001
    for form, bold in (("table", "  better  ."), ("latex", r"\textbf"), ("markdown", "**.")):
        assert bold in score("t.csv", "wide.csv", "better.csv", form=form)[0]


def test_what_is_left_out_is_said(made):
    wide(made)[20:].drop(columns="R&B").assign(kazoo=0.5).to_csv("part.csv", index=False)
    (found,), said = score("t.csv", "part.csv")
    assert found["rauc"] == pytest.approx(
        roc_auc_score(made.truth[20:, :3], made.affinity[20:, :3])
    )
    assert all(text in said for text in ("(20)", "'R&B'", "'kazoo'", "groups from 'artist'"))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda frame: frame[1:], "lacks 1 of 480 values.*'clip0.mp3' for 'rock'.*--all"),
        (lambda frame: frame.assign(probability=frame["probability"].shift()), "line 2: ''"),
        (lambda frame: pd.concat([frame, frame.assign(probability=0)]), "line 482: a second"),
        (lambda frame: frame.assign(tag="polka"), "predicts none of the tags"),
        (lambda frame: frame.assign(score=1), "both 'probability' and 'score'"),
    ],
)
def test_bad_predictions_are_refused(made, spoil, message):
    spoil(long(made)).to_csv("bad.csv", index=False)
    with pytest.raises(TagbagError, match=message):
        score("t.csv", "wide.csv", "bad.csv")


def test_the_published_scores_of_mtg_jamendos_baseline(real_data, tmp_path):
    folder = real_data / "mtg-jamendo"
    tag_file = folder / "autotagging_moodtheme-test.tsv"
    paths = [line.split("\t")[3] for line in tag_file.read_text().splitlines()[1:]]
    tags = (folder / "moodtheme_split.txt").read_text().split()
    frame = pd.DataFrame(np.load(folder / "baseline_vggish_predictions.npy"), paths, tags)
    frame.to_csv(tmp_path / "vggish.csv")
    (found,), _ = score(tag_file, tmp_path / "vggish.csv")
    assert (round(found["rauc"], 6), round(found["pr_auc"], 6)) == (0.725821, 0.107734)
    assert (found["clips"], found["tags"], found["map"]) == (4231, 56, found["pr_auc"])
    assert round(found["pooled_auc"], 6) == 0.775029
