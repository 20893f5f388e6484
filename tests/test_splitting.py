"""Copies, groups and folds."""

import random
from dataclasses import replace

import numpy as np
import pytest
import soxr

from audio_files import encode
from tagbag.audio.decode import decode
from tagbag.dataset import fingerprints
from tagbag.dataset.collection import Clip, Collection
from tagbag.dataset.fingerprints import fingerprint, near_copies
from tagbag.dataset.folds import assign_folds, merge_groups
from tagbag.dataset.manifest import Inspected
from tagbag.dataset.splitting import labels_of, make_splits, plan_folds
from tagbag.dataset.summary import summarise
from tagbag.errors import TagbagError


def collection(rows, **fields):
    """From (artist, tags) or (artist, tags, unknown families)."""
    clips = [
        Clip(f"c{at}", f"c{at}.wav", None, (row[0],) if row[0] else (), tuple(row[1]), *row[2:])
        for at, row in enumerate(rows)
    ]
    return Collection("", False, clips, **fields)


def opened(found, contents=None):
    names = [clip.name for clip in found.clips]
    return [Inspected(*pair) for pair in zip(names, contents or names, strict=True)]


def homes(splits):
    return dict(splits.table()[1])


def drawn(rng, clips=60):
    artists = ["", *map(str, range(rng.choice([8, 50])))]
    return collection([(rng.choice(artists), rng.sample("ABCD", 2)) for _ in range(clips)])


@pytest.mark.parametrize("seed", range(8))
def test_folds_depend_on_no_bytes_or_order_and_keep_groups_whole(seed):
    rng = random.Random(seed)
    found = drawn(rng)
    first = homes(make_splits(found, opened(found), 4, 0))
    shuffled = replace(found, clips=rng.sample(found.clips, 60))
    other_bytes = opened(shuffled, [str(rng.random()) for _ in range(60)])
    assert homes(make_splits(shuffled, other_bytes, 4, 0)) == first
    assert homes(make_splits(found, opened(found), 4, 1)) != first
    pairs = {(clip.groups, first[clip.name]) for clip in found.clips if clip.groups}
    assert len(pairs) == len(dict(pairs))


def test_the_same_audio_is_one_clip_with_all_its_tags():
    rows = [("X", "A", (1,)), ("Y", "BM"), ("Y feat. Z", "AN"), ("Z", "B", (1,)), ("", "AM")]
    found = collection(rows, families=[("A", "B"), ("M", "N")])
    splits = make_splits(found, opened(found, "11234"), 2, 0)
    labels = labels_of(found, splits)
    assert (splits.names, splits.groups) == (["c0", "c2", "c3", "c4"], [0, 0, 1, 2])
    assert labels.Y.astype(int).tolist() == [[1, 1, 1, 0], [1, 0, 0, 1], [0, 1, 0, 0], [1, 0, 1, 0]]
    assert labels.known.sum(axis=1).tolist() == [4, 4, 2, 4]
    assert homes(splits)["c1"] == homes(splits)["c0"]
    summary = summarise(found, splits)
    assert (summary.clips, summary.copies, summary.groups, summary.ungrouped) == (4, 1, 3, 1)
    assert summary.unknown == {"A": 0, "B": 0, "M": 1, "N": 1}


def test_tags_are_chosen_before_a_folds_file_leaves_clips_out():
    roles = {"c0": "train", "c1": "train", "c2": "test", "c5": "test"}
    found = collection([("", tag) for tag in "ABABCA"], min_clips=2, splits={"1": roles})
    splits = make_splits(found, opened(found, "012340"), 0, 0)
    assert (splits.names, labels_of(found, splits).tags) == (["c0", "c1", "c2"], ["A", "B"])
    assert splits.skipped == [("c5", "a copy of c0, which is in another fold")]


def test_a_folds_file_may_not_split_an_artist_and_guests_are_reported():
    roles = {"1": {"c0": "train", "c1": "test"}}
    with pytest.raises(TagbagError, match="'x' on both sides"):
        plan_folds(collection([("X", "A"), ("x", "B")], splits=roles), 5, exactly=True)
    found = collection([("X", "A"), ("X feat. Y", "B")], splits=roles)
    assert plan_folds(found, 5, exactly=True) == 1
    said = summarise(found, make_splits(found, opened(found), 1, 0)).sentences()
    assert "The folds file has 1 group on both sides of a split." in said


@pytest.mark.parametrize("seed", range(20))
def test_a_few_groups_get_folds_that_can_be_scored(seed):
    rng = random.Random(seed)
    classes = "A" * rng.randint(2, 6) + "B" * rng.randint(2, 6)
    rows = [(str(at), tag) for at, tag in enumerate(classes) for _ in range(rng.randint(1, 12))]
    found = collection(rows)
    count = plan_folds(found, 5, exactly=False)
    assert count == min(5, classes.count("A"), classes.count("B"))
    splits = make_splits(found, opened(found), count, seed)
    Y = labels_of(found, splits).Y
    assert all(Y[tested].any(axis=0).all() for tested in splits.test.values())


def test_the_clips_on_which_a_tag_is_known_are_spread():
    rng = np.random.default_rng(0)
    Y, known = rng.random((300, 2)) < 0.3, np.ones((300, 2), bool)
    known[25:, 1] = False
    folds = assign_folds(Y & known, np.arange(300), 5, 0, known)
    assert np.bincount(folds[:25]).tolist() == [5] * 5
    assert (assign_folds(Y | ~known, np.arange(300), 5, 0, known) == folds).all()


def test_a_recording_is_found_in_any_form_and_no_other(music, tmp_path):
    def heard(path):
        recording = decode(path, fingerprints.RATE)
        return fingerprint(recording.read(0, recording.length))

    paths, rng = sorted((music / "audio").iterdir()), np.random.default_rng(0)
    prints = [heard(path) for path in paths]
    suffixes = ["mp3", "m4a", "opus", "ogg", "wav"]
    for path, suffix in zip(paths, suffixes, strict=False):
        recording = decode(path, 44100)
        signal = np.pad(recording.read(0, recording.length), (rng.integers(90_000), 0))
        prints.append(heard(encode(tmp_path / f"copy.{suffix}", signal * rng.uniform(0.1, 1))))
    assert {tuple(sorted(pair)) for pair in near_copies(prints)} == {
        (at, len(paths) + at) for at in range(len(suffixes))
    }


def test_tones_and_shared_noise_are_not_taken_for_copies():
    time = np.arange(3 * 22050) / 22050
    hiss = np.random.default_rng(0).normal(0, 0.02, len(time))
    tones = [np.sin(2 * np.pi * pitch * time) for pitch in (220, 330, 440, 442)]
    signals = [*tones, *(tone * np.exp(-time) for tone in tones), *(t + hiss for t in tones[:3])]
    prints = [fingerprint(soxr.resample(signal, 22050, fingerprints.RATE)) for signal in signals]
    assert near_copies([*prints, fingerprint(np.zeros(9000)), fingerprint(np.ones(3))]) == []


def test_groups_are_joined_through_shared_content():
    assert merge_groups(["x", "", "y", "y", ""], ["1", "2", "1", "3", "4"]).tolist() == [
        0,
        1,
        0,
        0,
        2,
    ]


def test_folds_spread_every_tag():
    rng = np.random.default_rng(0)
    Y, groups = rng.random((600, 12)) < np.geomspace(0.03, 0.5, 12), rng.integers(200, size=600)
    folds = assign_folds(Y, groups, 5, 0)
    shares = np.array([Y[folds == fold].sum(axis=0) for fold in range(5)]) / Y.sum(axis=0)
    assert np.abs(shares - 0.2).max() < 0.08 and np.ptp(np.bincount(folds)) < 12
