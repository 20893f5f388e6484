import numpy as np
import pytest

from tagbag.audio.recording import Recording
from tagbag.features import echonest

RATE = echonest.RATE
FEATURES = echonest.OpenEchoNest(kind="open-echonest")


def features(signal):
    return np.vstack(list(FEATURES.extract(Recording.from_array(signal, RATE))))


def tone(note, seconds, decay=0.0):
    time = np.arange(round(seconds * RATE)) / RATE
    fade = np.minimum((seconds - time) / 0.02, 1)
    return (
        0.3 * np.sin(2 * np.pi * 440 * 2 ** ((note - 69) / 12) * time) * fade / np.exp(decay * time)
    )


def melody(count):
    """Return plucked notes of uneven length, their pitches, and their onsets in seconds."""
    random = np.random.default_rng(0)
    notes, lengths = random.integers(55, 90, count), random.uniform(0.2, 0.5, count)
    signal = np.concatenate([tone(n, s, 8) for n, s in zip(notes, lengths, strict=True)])
    return signal + 1e-3 * random.standard_normal(len(signal)), notes, np.cumsum(lengths) - lengths


def test_segments_start_at_the_onsets_and_have_their_pitch():
    signal, notes, onsets = melody(30)
    ((edges, _),) = echonest.segments(Recording.from_array(signal, RATE))
    centres = (edges[:-1] * echonest.HOP + echonest.SIZE / 2) / RATE
    np.testing.assert_allclose(centres, onsets, atol=0.02)
    found = features(signal)
    assert found.dtype == np.float32 and found.shape == (30, 24)
    np.testing.assert_array_equal(found[:, 12:].argmax(axis=1), notes % 12)
    np.testing.assert_array_equal(found[:, 12:].max(axis=1), 1)


def test_a_chord_shows_its_three_notes():
    (segment,) = features(tone(60, 1, 3) + tone(64, 1, 3) + tone(67, 1, 3))[:1]
    assert list(np.flatnonzero(segment[12:] > 0.2)) == [0, 4, 7]


def test_gain_changes_only_the_level():
    signal = melody(8)[0]
    change = features(signal) - features(signal / 100)
    np.testing.assert_allclose(change[:, 0], 40, atol=0.01)
    np.testing.assert_allclose(change[:, 1:], 0, atol=0.01)


def test_timbre_tells_dark_from_bright_and_plucked_from_held():
    noise = np.random.default_rng(0).standard_normal(RATE // 2)
    held, dark, bright = (features(s)[0] for s in (noise, np.cumsum(noise), np.diff(noise)))
    plucked = features(noise * np.exp(-np.linspace(0, 5, len(noise))))[0]
    assert dark[1] > held[1] + 2 and bright[1] < held[1] - 2
    assert plucked[3] > held[3] + 2


def test_chunks_do_not_show(monkeypatch):
    signal = np.concatenate([melody(20)[0], tone(60, 9), np.zeros(3 * RATE), melody(20)[0]])
    whole = features(signal)
    monkeypatch.setattr(echonest, "CHUNK", 1000)
    blocks = list(FEATURES.extract(Recording.from_array(signal, RATE)))
    assert len(blocks) > 4
    np.testing.assert_allclose(np.vstack(blocks), whole, atol=1e-3)


def test_a_held_sound_is_cut_every_two_seconds():
    assert len(features(tone(60, 10))) == 5


@pytest.mark.parametrize("length", [1, 100, 512, 700, 3000])
def test_the_shortest_clips_give_an_instance(length):
    found = features(np.full(length, 0.5))
    assert found.shape == (1, 24) and np.isfinite(found).all()
