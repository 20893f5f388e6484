from pathlib import Path

import numpy as np
import pytest
import soundfile

import tagbag
from audio_files import RATE, encode, noise, samples, tone
from tagbag.audio import blocks
from tagbag.audio.decode import decode
from tagbag.audio.recording import Recording
from tagbag.audio.silence import gaps
from tagbag.features.extraction import extract, listen, listen_whole
from tagbag.kinds import read_kind
from tagbag.pipeline.recipe import resolve

STORED = Path(__file__).with_name("stored")


def features(kind, **settings):
    return read_kind("features", {"kind": kind, **settings})


def frames(path, each, **options):
    return np.vstack(list(extract(listen(path, [each], **options)[0], each)))


def write(path, signal, rate=22050):
    soundfile.write(path, signal, rate, "FLOAT")
    return path


def beats(seconds):
    """Bursts over a drone at 22,050 Hz, with no sample near zero."""
    time = np.arange(int(seconds * 22050)) / 22050
    bursts = noise(seconds)[: len(time)] * np.exp(-20 * (time % 0.4))
    signal = bursts + 0.1 * np.sin(2 * np.pi * (200 + 5 * time) * time)
    return signal + 0.02 * np.sign(signal + 1e-9)


@pytest.mark.parametrize("kind", ["spectrum", "texture", "open-echonest"])
@pytest.mark.parametrize("normalise", [False, True])
@pytest.mark.parametrize("seconds", [None, 7])
def test_silence_in_and_around_a_song_does_not_count(tmp_path, kind, normalise, seconds):
    each, song = features(kind, normalise=normalise, seconds=seconds), beats(9)
    pause = np.zeros(4 * 22050)
    gapped = np.r_[pause, song[:70001], pause, pause, song[70001:], pause]
    np.testing.assert_allclose(
        frames(write(tmp_path / "b.wav", gapped), each),
        frames(write(tmp_path / "a.wav", song), each),
        rtol=1e-4,
        atol=1e-4,
    )


def test_a_gap_moves_no_tag_of_a_format_1_model_and_no_time_in_its_timeline(tmp_path):
    model, song = tagbag.load_model(STORED / "v1-fusion.tagbag"), beats(10)
    gapped = write(tmp_path / "b.wav", np.insert(song, [5 * 22050] * 15 * 22050, 0))
    found = model.tag([write(tmp_path / "a.wav", song), gapped]).to_numpy()
    np.testing.assert_allclose(found[1], found[0], atol=1e-6)
    timeline = model.timeline(gapped)
    assert list(timeline.index) == [(0, 10), (5, 15), (10, 20), (15, 25)]
    assert list(timeline.isna().all(axis=1)) == [False, True, True, False]
    assert [each.seconds for each in model.features] == [None, None]


@pytest.mark.parametrize("name", ["a.mp3", "a.flac"])
def test_a_clip_no_longer_than_seconds_is_heard_whole(tmp_path, name):
    path = encode(tmp_path / name, noise(7))
    whole = frames(path, features("texture", normalise=True))
    np.testing.assert_array_equal(
        frames(path, features("texture", normalise=True, seconds=7)), whole
    )
    assert len(frames(path, features("texture", normalise=True, seconds=6.9))) == 2 != len(whole)


def test_a_recording_reads_as_zeros_outside_itself():
    whole = np.arange(1, 21, dtype=np.float32)
    recording, padded = Recording.from_array(whole, RATE).excerpt(5, 12), np.pad(whole[5:12], 9)
    for start in range(-9, 16):
        for stop in range(start, 17):
            assert np.array_equal(recording.read(start, stop), padded[start + 9 : stop + 9])


def test_no_frame_has_a_seam(tmp_path):
    path = write(tmp_path / "a.wav", tone(20, 22050))
    heard, whole = (frames(path, features("spectrum", seconds=s))[:, 100:] for s in (10, None))
    assert len(heard) == 3 * 128
    assert heard.max() <= whole.max() + 256


def test_parts_share_one_decoding_and_hear_what_they_would_alone(tmp_path, monkeypatch):
    path = encode(tmp_path / "a.flac", noise(20))
    parts = [features("texture", seconds=7), features("spectrum", rate=16000, seconds=7)]
    mixers, mix = set(), blocks.Mixer.mix
    monkeypatch.setattr(blocks.Mixer, "mix", lambda *both: mixers.add(both[0]) or mix(*both))
    listen(path, parts)
    assert [mixer.seconds < 8 for mixer in mixers] == [True]
    parts += [
        features("texture"),
        features("open-echonest", seconds=12),
        features("mirex", seconds=19, segmentation=False),
    ]
    together = listen(path, parts)
    assert [round(each.seconds, 2) for each in together] == [6.02, 6.02, 20, 10, 19]
    for each, heard in zip(parts, together, strict=True):
        np.testing.assert_array_equal(samples(listen(path, [each])[0]), samples(heard))
    assert {each.seconds for each in listen_whole(path, parts)} == {20}


def test_a_corpus_clip_is_heard_from_its_middle(tmp_path):
    path = write(tmp_path / "a.wav", beats(20))
    (heard,) = listen(path, [features("spectrum")], middle_seconds=4)
    np.testing.assert_array_equal(samples(heard), decode(path, None).read(8 * 22050, 12 * 22050))


def test_every_feature_type_hears_the_same_degraded_clip(tmp_path):
    path = encode(tmp_path / "a.flac", tone(4))
    parts = [features("spectrum", rate=rate) for rate in (RATE, 16000)]
    own, low = listen(path, parts, degradation="noise-10")
    assert np.std(samples(own) - tone(4)) == pytest.approx(0.354 / 10**0.5, rel=0.02)
    np.testing.assert_allclose(
        samples(decode(write(tmp_path / "b.wav", samples(own), RATE), 16000)),
        samples(low),
        atol=1e-6,
    )
    again = listen(path.rename(tmp_path / "c.flac"), parts[1:], degradation="noise-10")[0]
    np.testing.assert_array_equal(samples(again), samples(low))


@pytest.mark.parametrize("name", ["fusion", "audio-words", "echonest"])
def test_seconds_reaches_every_part_of_a_recipe(name):
    for seconds in (12, None):
        parts = resolve(name, {"features.seconds": seconds}).parts
        assert {part.features.seconds for part in parts} == {seconds}


def test_seconds_reaches_the_frames_under_audio_words():
    overrides = {"features.seconds": 12, "features.frames": {"kind": "texture"}}
    assert resolve("audio-words", overrides).parts[0].features.seconds == 12


def test_real_songs_have_no_gaps_and_sound_when_60_db_down(tmp_path, real_data):
    for path in sorted((real_data / "4q" / "audios").iterdir())[::60]:
        clip = decode(path, 22050)
        assert gaps(clip) == []
        assert decode(write(tmp_path / "a.wav", samples(clip) / 1000), None).length == clip.length
