import os

import mediafile
import mutagen.apev2
import mutagen.id3
import numpy as np
import pytest
import soundfile

from audio_files import RATE, encode, noise
from tagbag.atomic import write_text
from tagbag.audio.folder import AUDIO_SUFFIXES, count_by_suffix, find_files, list_folder
from tagbag.audio.identity import identify
from tagbag.errors import UnusableClip
from tagbag.stamps import stamp

PICTURE = b"\x89PNG\r\n\x1a\n" + np.random.default_rng(0).bytes(1_200_000)


@pytest.mark.parametrize(
    "suffix", ["wav", "aiff", "flac", "mp3", "ogg", "opus", "m4a", "wma", "wv"]
)
def test_tags_and_cover_art_leave_the_identity(tmp_path, suffix):
    path = encode(tmp_path / f"a.{suffix}", noise(2))
    before = identify(path)
    assert before.seconds == pytest.approx(2, abs=0.06)
    tags = mediafile.MediaFile(path)
    tags.update({"title": "Пісня", "genres": ["Rock", "Pop"], "comments": "x" * 9000})
    tags.images = [mediafile.Image(PICTURE, "front", mediafile.ImageType.front)]
    tags.save()
    assert path.stat().st_size > len(PICTURE)
    assert identify(path) == before
    mediafile.MediaFile(path).delete()
    assert identify(path.rename(tmp_path / "b.mp3")) == before
    assert identify(encode(path, noise(2, seed=1))).hash != before.hash


def test_tags_after_a_frame_that_is_cut_short(tmp_path):
    path = encode(tmp_path / "a.mp3", noise(2))
    path.write_bytes(path.read_bytes()[:-200])
    before = identify(path)
    ape = mutagen.apev2.APEv2()
    ape["Cover Art (Front)"] = b"front\0" + PICTURE
    ape.save(path)
    assert identify(path) == before
    mutagen.id3.ID3().save(path, v1=2)
    assert path.read_bytes()[-128:-125] == b"TAG"
    assert identify(path) == before


def test_any_change_of_the_audio_changes_the_hash(tmp_path):
    signal = (noise(1) * 2**15).astype(np.int16)
    last = signal.copy()
    last[-1] += 1
    versions = [(signal, RATE), (last, RATE), (signal[:-1], RATE), (signal, 48000)]
    hashes = set()
    for values, rate in [*versions, (signal.reshape(-1, 2), RATE)]:
        soundfile.write(tmp_path / "a.wav", values, rate)
        hashes.add(identify(tmp_path / "a.wav").hash)
    assert len(hashes) == 5


def test_the_length_is_counted_and_not_read_from_the_header(tmp_path):
    for name in ("a.mp3", "a.ogg"):
        path = encode(tmp_path / name, noise(2))
        path.write_bytes(path.read_bytes() * 3)
        assert identify(path).seconds == pytest.approx(6, abs=0.2)
    assert identify(encode(tmp_path / "a.mka", noise(9), "aac")).seconds == pytest.approx(9, 0.005)


@pytest.mark.parametrize(("content", "cause"), [(b"", "empty"), (b"<html>" * 99, "text")])
def test_a_file_without_audio_has_no_identity(tmp_path, content, cause):
    (tmp_path / "a.mp3").write_bytes(content)
    with pytest.raises(UnusableClip, match=cause):
        identify(tmp_path / "a.mp3")


def test_a_stamp_notices_a_rewrite_that_keeps_size_and_time(tmp_path):
    assert stamp(tmp_path / "a") is None
    (tmp_path / "a").write_text("one")
    before = stamp(tmp_path / "a")
    while stamp(tmp_path / "a").changed == before.changed:  # the clock moves in ticks
        (tmp_path / "a").write_text("two")
        os.utime(tmp_path / "a", ns=(0, before.modified))
    assert stamp(tmp_path / "a")[:2] == before[:2] == (3, before.modified)


def test_files_that_are_passed_over_are_counted(tmp_path):
    music, others = ["a.M4B", "b.mkv", "c.mov"], ["README", "a.jpg", "b.JPG"]
    for name in [*music, *others, ".DS_Store"]:
        (tmp_path / name).touch()
    assert list_folder(tmp_path, AUDIO_SUFFIXES) == (music, others)
    assert find_files(tmp_path) == sorted(music + others)
    assert count_by_suffix(others) == "2 .jpg, 1 without a suffix"


@pytest.mark.parametrize("name", ["é" * 125 + "a.csv", "1." + "a" * 253])
def test_a_name_of_255_bytes_can_be_replaced(tmp_path, name):
    write_text(tmp_path / name, "whole")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, "whole")]
