from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
import soundfile

from tagbag.audio.recording import Recording
from tagbag.features.mirex import FEATURE_NAMES, Mirex, mirex_features
from tagbag.features.mirex.analysis import Analysis
from tagbag.features.mirex.segmentation import boundaries, novelty

RATE = 22050


def band_of_noise(centre, seconds):
    """Return noise of unit RMS with a resonance at ``centre`` Hz."""
    white = np.random.default_rng(centre).normal(size=int(seconds * RATE))
    hertz = np.fft.rfftfreq(len(white), 1 / RATE)
    coloured = np.fft.irfft(np.fft.rfft(white) / (1 + np.abs(hertz / centre - 1) * 8), len(white))
    return coloured / coloured.std()


def cuts(*parts):
    analysis = Analysis(Recording.from_array(np.concatenate(parts), RATE))
    return np.array(boundaries(analysis.cepstra)) / RATE


@pytest.mark.parametrize("frames", [1, 30, 128, 391])
def test_banded_novelty_is_a_checkerboard_on_the_full_matrix(frames):
    rng = np.random.default_rng(0)
    vectors = rng.normal(size=(frames, 13)) + np.sin(np.arange(frames)[:, None] / 20 + range(13))
    mirrored = np.pad(vectors, ((64, 64), (0, 0)), mode="symmetric")
    units = mirrored / np.linalg.norm(mirrored, axis=1, keepdims=True)
    similarity = np.exp(-(1 - units @ units.T))
    u, v = np.meshgrid(*2 * [(np.arange(128) - 63.5) / 64])
    board = np.sign(u * v) * np.exp(-4 * (u**2 + v**2))
    board /= np.abs(board).sum() / 4
    expected = [np.sum(board * similarity[t : t + 128, t : t + 128]) for t in range(frames)]
    np.testing.assert_allclose(novelty(vectors), expected, atol=1e-5)


def test_joins_of_spliced_sounds_are_found():
    found = cuts(band_of_noise(300, 3), band_of_noise(3000, 4.5), band_of_noise(900, 3))
    np.testing.assert_allclose(found, [3, 7.5], atol=0.1)


def test_the_edges_of_a_silence_are_boundaries():
    found = cuts(band_of_noise(300, 4), np.zeros(5 * RATE), band_of_noise(300, 4))
    np.testing.assert_allclose(found, [4, 9], atol=0.1)


@pytest.mark.parametrize("sound", ["noise", "tone", "silence"])
def test_a_steady_sound_is_one_segment(sound):
    signal = {
        "noise": band_of_noise(500, 10),
        "tone": np.sin(np.arange(10 * RATE) / 8),
        "silence": np.zeros(10 * RATE),
    }
    assert len(cuts(signal[sound])) == 0


def test_most_joins_of_spliced_songs_are_found(real_data):
    clips = pd.read_csv(real_data / "mirtoolbox" / "segments.csv")["clip"].unique()
    paths = (real_data / "4q" / "audios" / f"{clip}.mp3" for clip in clips)
    songs = [
        soundfile.read(p, 11 * RATE, always_2d=True)[0][5 * RATE :].mean(axis=1) for p in paths
    ]
    found = [cuts(first[: 4 * RATE], second) for first, second in pairwise(songs)]
    assert np.mean([(np.abs(times - 4) < 0.25).any() for times in found]) > 0.8
    assert np.mean([len(times) for times in found]) < 5


def test_each_segment_gets_its_own_statistics():
    parts = band_of_noise(300, 4), band_of_noise(3000, 6)
    recording = Recording.from_array(np.concatenate(parts), RATE)
    (whole,) = Mirex(kind="mirex", segmentation=False).extract(recording)
    (segments,) = Mirex(kind="mirex").extract(recording)
    assert len(whole) == 1
    for name in "centroid_mean", "mfcc1_mean", "chroma_centroid_mean":
        alone = [mirex_features(part, RATE)[name] for part in parts]
        np.testing.assert_allclose(segments[:, FEATURE_NAMES.index(name)], alone, rtol=0.03)
