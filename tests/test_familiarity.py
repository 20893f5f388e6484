"""Sounds that are not music get no tags, unless a model was trained on them."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import soundfile
from scipy.signal import chirp, square

import tagbag
from tagbag.audio.decode import decode
from tagbag.audio.recording import Recording
from tagbag.features.character import RATE, Character, kind_of_sound
from tagbag.features.extraction import extract
from tagbag.pipeline.model import Model
from workflows import tagbag as run

STORED = Path(__file__).with_name("stored")


def noise(t, slope=0):
    spectrum = np.fft.rfft(np.random.default_rng(len(t)).normal(size=len(t)))
    return np.fft.irfft(spectrum / np.arange(1, len(spectrum) + 1) ** (slope / 2), len(t))


def syllables(t):
    """Synthetic speech: a gliding buzz whose resonance, length and pause change every syllable."""
    rng, pieces = np.random.default_rng(0), []
    while sum(map(len, pieces)) < len(t):
        own, harmonics = t[: int(rng.uniform(0.08, 0.3) * RATE)], np.arange(1, 30)[:, None]
        phase = 2 * np.pi * (rng.uniform(100, 140) * own + rng.uniform(-80, 80) * own**2)
        gains = 1 / (1 + (harmonics - rng.uniform(3, 20)) ** 2)
        pieces += [np.hanning(len(own)) * (gains * np.sin(harmonics * phase)).sum(axis=0)]
        pieces += [np.zeros(int(rng.uniform(0, 0.15) * RATE))]
    return np.concatenate(pieces)[: len(t)]


SOUNDS = {
    "white": ("noise", noise),
    "pink": ("noise", lambda t: noise(t, 1)),
    "brown": ("noise", lambda t: noise(t, 2)),
    "faded": ("noise", lambda t: noise(t, 1) * np.hanning(len(t))),
    "buzz": ("noise", lambda t: square(2 * np.pi * 220 * t)),
    "sine": ("tones", lambda t: np.sin(2 * np.pi * 440 * t)),
    "beeps": ("tones", lambda t: np.sin(2 * np.pi * 1000 * t) * (t % 0.6 < 0.3)),
    "sweep": ("tones", lambda t: chirp(t, 20, t[-1], 7900, "logarithmic")),
    "impulses": ("clicks", lambda t: np.arange(len(t)) % 8000 == 300),
    "ticks": ("clicks", lambda t: np.arange(len(t)) % RATE == 300),
    "metronome": ("clicks", lambda t: np.sin(6e3 * (1 + (t % 2 < 0.5)) * t) * 1e-43 ** (t % 0.5)),
}


def sound(name, seconds=6):
    signal = SOUNDS[name][1](np.arange(int(seconds * RATE)) / RATE)
    return 0.5 * signal / np.abs(signal.astype(float)).max()


def kind_of(signal):
    return kind_of_sound(np.vstack(list(extract(Recording.from_array(signal, RATE), Character()))))


@pytest.mark.parametrize("seconds", [2, 6, 30])
@pytest.mark.parametrize("name", SOUNDS)
def test_each_sound_is_known_at_any_length_and_level(name, seconds):
    assert {kind_of(gain * sound(name, seconds)) for gain in (1, 0.01)} == {SOUNDS[name][0]}


def test_syllables_are_speech_until_they_keep_a_beat():
    spoken = syllables(np.arange(12 * RATE) / RATE)
    assert kind_of(spoken) == "speech"
    assert kind_of(np.tile(spoken[:RATE], 12)) is None


def test_real_music_is_music(real_data):
    for path in sorted((real_data / "4q/audios").iterdir())[::25]:
        clip = decode(path, RATE)
        assert kind_of(clip.read(0, clip.length)) is None, path
        assert kind_of(clip.read(10 * RATE, 15 * RATE)) is None, path


@pytest.fixture(scope="module")
def sounds(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sounds")
    for name in ("white", "brown", "sine", "sweep", "impulses"):
        soundfile.write(folder / f"{name}.wav", sound(name, 4), RATE)
    return folder


@pytest.mark.parametrize("path", sorted(STORED.glob("*.tagbag")), ids=lambda path: path.stem)
def test_a_model_of_any_format_turns_them_away(path, sounds, music):
    *odd, song = tagbag.load_model(path).stream([sounds, music / "audio/clip-001.flac"], cores=1)
    assert ["sounds like" in str(each.problem) for each in odd] == [True] * 5
    assert np.isnan([each.probabilities for each in odd]).all()
    assert song.problem is None


@pytest.mark.usefixtures("musicnn_weights")
def test_the_commands_give_a_reason_and_leave_them_out(sounds, music):
    song = music / "audio/clip-001.flac"
    tagged = run("tag", "musicnn-msd", sounds / "white.wav", "--format=json")
    assert (tagged.returncode, json.loads(tagged.stdout)[0]["tags"]) == (0, {})
    assert "white.wav: sounds like noise" in tagged.stderr
    found = run("search", "musicnn-msd", "rock", "--in", sounds, "--in", song, "--format=json")
    assert [row["path"] for row in json.loads(found.stdout)] == [str(song)]


def test_a_model_of_tones_tags_tones_and_predict_proba_turns_nothing_away(sounds, tmp_path):
    time, paths = np.arange(2 * RATE) / RATE, [tmp_path / f"{n}.wav" for n in range(17)]
    pitches = np.random.default_rng(0).uniform(300, 900, len(paths))
    for path, pitch in zip(paths, pitches, strict=True):
        soundfile.write(path, 0.3 * np.sin(2 * np.pi * pitch * time), RATE)
    tagger = tagbag.Tagger("echonest", cores=1).fit(paths[1:], pitches[1:, None] > 600)
    contents = tagger.model_.contents
    as_format_1 = Model(replace(contents, header=contents.header.changed(sounds=None)))
    for model in tagger.model_, as_format_1:
        tagged = model.tag([paths[0], sounds / "white.wav"], cores=1)
        assert tagged["0"].isna().tolist() == [False, True]
    assert np.isfinite(tagger.predict_proba([sounds / "white.wav"])).all()
