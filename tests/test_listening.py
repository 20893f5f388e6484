"""The errors and atoms that listen.html plays."""

from types import SimpleNamespace
from urllib.parse import unquote

import numpy as np
import pytest
import soundfile

from tagbag.features.extraction import extract, listen
from tagbag.features.spectrum import Spectrum
from tagbag.pipeline.atoms import spans_from_audio, spans_from_codes
from tagbag.reporting.listening import render, worst_errors
from tagbag.settings.words import Words
from tagbag.words.coder import WordCoder

RATE = 22050


def test_the_worst_errors_are_known_labels_and_names_stay_text(tmp_path):
    clips = np.array(["a #1", "<b>", "c", "d", "e", "f"])
    predictions = SimpleNamespace(
        clips=clips,
        tags=np.array(["<script>"]),
        truth=np.array([1, 1, 0, 0, 0, 0], bool)[:, None],
        known=np.array([1, 1, 1, 1, 1, 0], bool)[:, None],
        affinity=np.array([0.1, 0.8, 0.2, 0.7, 0.5, 0.9])[:, None],
    )
    (sounds,) = worst_errors(predictions)
    assert {what: [sound.clip for sound in each] for what, each in sounds.lists.items()} == {
        "Misses": ["a #1", "<b>"],
        "False alarms": ["d", "e", "c"],
    }
    files = {clip: tmp_path / "music" / f"{clip}.mp3" for clip in clips}
    page = render("title", [sounds], files, tmp_path / "results" / "listen.html")
    assert page.count("<script>") == 1
    assert "<b>" not in page
    assert unquote(page.split('<li><a href="')[1].split('"')[0]) == "./../music/a #1.mp3"
    assert "%23" in page


@pytest.mark.parametrize("pause", [0, 6])
def test_an_atoms_excerpt_is_where_its_sound_is_even_after_a_gap(tmp_path, pause):
    noise = np.random.default_rng(0).normal(0, 0.05, 15 * RATE)
    noise[9 * RATE : 12 * RATE] += 0.5 * np.sin(np.arange(3 * RATE) * 2 * np.pi * 2000 / RATE)
    signal = np.insert(noise, 3 * RATE, np.zeros(pause * RATE))
    soundfile.write(path := tmp_path / "clip.wav", signal, RATE)
    features, words = Spectrum(kind="spectrum", bands=16), Words(stack=1)
    frames = np.vstack(list(extract(listen(path, [features])[0], features))).astype(np.float32)
    mean = np.median(frames, axis=0)
    tone = frames[round(10.5 * RATE / 512)] - mean
    codebook = {"mean": mean, "projection": np.eye(16, dtype="f4"), "penalty": np.array(0.9)}
    coder = WordCoder(codebook | {"atoms": tone[None] / np.linalg.norm(tone)}, words, seed=0)

    found = spans_from_codes(coder.encode([frames]), [0], 15 + pause, features, words)
    assert (found is None) == bool(pause)
    found = found or spans_from_audio(path, [0], features, coder)
    assert found[0] == pytest.approx((9 + pause, 12 + pause), abs=0.3)
