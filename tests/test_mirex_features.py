"""The MIREX features against MIRtoolbox's values and on signals with a known answer."""

import numpy as np
import pandas as pd
import pytest
import soundfile
from scipy import signal as scipy_signal
from scipy import stats

from tagbag.audio.recording import Recording
from tagbag.errors import TagbagError
from tagbag.features.mirex import (
    FEATURE_NAMES,
    Mirex,
    envelope,
    fluctuation,
    mirex_features,
    pitch,
    timbre,
)
from tagbag.features.mirex.analysis import Analysis

pytestmark = pytest.mark.filterwarnings("error")
RATE = 22050
QUIRKY = r"spread|skewness|kurtosis|pitch|inharmonicity|tempo|attack|centroid_(mean|std)"


def times(seconds, rate=RATE):
    return np.arange(int(seconds * rate)) / rate


def tone(hertz, harmonics=(1,), seconds=1.0, rate=RATE):
    return sum(np.sin(2 * np.pi * hertz * k * times(seconds, rate)) / k for k in harmonics)


def noise(seconds):
    return np.random.default_rng(0).normal(size=int(seconds * RATE))


def beats(bpm, seconds=8):
    return noise(seconds) * np.exp(-((times(seconds) + 0.1) % (60 / bpm)) / 0.03)


@pytest.fixture(scope="module")
def tables(real_data):
    rows = pd.read_csv(real_data / "mirtoolbox" / "features.csv")
    rows["name"] = (rows.feature + "_" + rows.statistic).str.removesuffix("_value")
    theirs = rows.pivot(index="clip", columns="name", values="value")
    paths = (real_data / "4q" / "audios" / f"{clip}.mp3" for clip in theirs.index)
    ours = [mirex_features(soundfile.read(path)[0][110250:330750], RATE) for path in paths]
    return theirs, pd.DataFrame(ours, theirs.index)


def test_features_without_a_quirk_match_mirtoolbox(tables):
    theirs, ours = tables
    assert sorted(theirs) == sorted(FEATURE_NAMES)
    errors = (ours / theirs - 1).abs().max(skipna=False)
    plain = errors.drop(errors.filter(regex=QUIRKY).index)
    assert plain[~(plain < 0.01)].empty
    assert (errors[["centroid_mean", "centroid_std", "chroma_centroid_mean"]] < 0.02).all()


@pytest.mark.parametrize("name", ["tempo", "pitch", "inharmonicity", "attack_time", "attack_slope"])
def test_estimates_rank_clips_as_mirtoolbox_does(tables, name):
    theirs, ours = (table[f"{name}_mean"] for table in tables)
    assert stats.spearmanr(theirs, ours).statistic > 0.8


@pytest.mark.parametrize("bpm", [50, 72, 90, 120, 150, 190])
def test_tempo_of_a_steady_beat(bpm):
    assert mirex_features(beats(bpm), RATE)["tempo_mean"] == pytest.approx(bpm, rel=0.005)


@pytest.mark.parametrize("bpm", [120, 240, 360])
def test_fluctuation_peaks_at_the_rate_of_a_tremolo(bpm):
    tremolo = noise(10) * 10 ** np.sin(2 * np.pi * bpm / 60 * times(10))
    assert mirex_features(tremolo, RATE)["fluctuation_peak"] == pytest.approx(bpm / 60, abs=0.05)


@pytest.mark.parametrize("harmonics", [(1,), range(1, 9), range(2, 9)])
@pytest.mark.parametrize("hertz", [82, 220, 441, 882])
def test_pitch_of_a_tone_even_without_its_fundamental(hertz, harmonics):
    features = mirex_features(tone(hertz, harmonics), RATE)
    # A frame holds four periods of the lowest tone, and the window's taper shortens the lag.
    assert features["pitch_mean"] == pytest.approx(hertz, rel=0.015 if hertz < 100 else 0.005)


def test_inharmonicity_is_low_for_a_harmonic_tone_and_a_half_for_noise():
    assert mirex_features(tone(441, range(1, 9)), RATE)["inharmonicity_mean"] < 0.15
    assert mirex_features(noise(2), RATE)["inharmonicity_mean"] == pytest.approx(0.5, abs=0.02)


def test_attacks_follow_the_ramp_and_run_forwards_in_time():
    def notes(ramp):
        gain = np.interp(times(6) % 2, [0.3, 0.3 + ramp, 1.7], [0, 1, 0])
        return Analysis(Recording.from_array(gain * tone(1000, seconds=6), RATE)).attacks

    fast, slow = notes(0.3), notes(0.6)
    np.testing.assert_allclose(fast.positions / RATE, [0.6, 2.6, 4.6], atol=0.04)
    # Smoothing the envelope adds about 0.1 s to any rise.
    np.testing.assert_allclose(fast.values[:, 1], 0.4, atol=0.03)
    np.testing.assert_allclose(slow.values[:, 1], 0.7, atol=0.04)
    np.testing.assert_allclose(fast.values[:, 0] / slow.values[:, 0], 0.7 / 0.4, rtol=0.1)


def test_moments_of_a_flat_spectrum_are_those_of_a_uniform_distribution():
    features = mirex_features(noise(5), RATE)
    assert features["centroid_mean"] == pytest.approx(RATE / 4, rel=0.01)
    assert features["spread_mean"] == pytest.approx(RATE / 2 / 12**0.5, rel=0.01)
    assert features["skewness_mean"] == pytest.approx(0, abs=0.02)
    assert features["kurtosis_mean"] == pytest.approx(1.8, rel=0.01)


def test_moments_of_a_skewed_distribution():
    counts, law = np.arange(60.0), stats.poisson(4)
    found = timbre.moments(7 * law.pmf(counts)[None], counts)[0]
    np.testing.assert_allclose(found, [4, 2, 0.5, 3.25], rtol=1e-5)


def test_chroma_and_mode_of_triads():
    def triad(*notes):
        return mirex_features(sum(tone(440 * 2 ** ((n - 69) / 12)) for n in notes), RATE)

    major, minor = triad(72, 76, 79), triad(72, 75, 79)
    assert set(np.argsort([major[f"chroma{n}_mean"] for n in range(1, 13)])[-3:]) == {0, 4, 7}
    assert major["key_mode_mean"] > 0 > minor["key_mode_mean"]
    assert triad(69)["chroma_peak_mean"] == 69 - 42


def test_a_semitone_is_rougher_than_an_octave():
    semitone, octave = (mirex_features(tone(880) + tone(f), RATE) for f in (932, 1760))
    assert semitone["roughness_mean"] > 10 * octave["roughness_mean"]


def test_pitch_channels_are_butterworth_filters():
    x = noise(0.2).astype(np.float32)
    low, high = (4, 70, 1000), (2, 1000, 10000)
    found = pitch._split(x, pitch._band_pass(*low), pitch._band_pass(*high))

    def filtered(samples, order, *band):
        sections = scipy_signal.butter(order, band, "bandpass", fs=RATE, output="sos")
        return scipy_signal.sosfilt(sections, samples)

    expected = filtered(x, *low), filtered(np.maximum(filtered(x, *high), 0), *low)
    np.testing.assert_allclose(found, expected, atol=1e-5)


def test_the_envelope_has_no_seams_between_blocks(monkeypatch):
    recording = Recording.from_array(beats(100, 3), RATE)
    whole = envelope.envelope(recording)
    monkeypatch.setattr(envelope, "BLOCK", 1 << 14)
    np.testing.assert_allclose(envelope.envelope(recording), whole, atol=1e-4 * whole.max())


def test_level_channels_and_sample_rate_do_not_matter():
    def clip(rate):
        return tone(330, range(1, 9), 2, rate) * (1.1 + np.sin(9 * times(2, rate)))

    expected = mirex_features(clip(RATE), RATE)
    stereo = np.column_stack([clip(48000) * 3000, clip(48000) * 1000]).astype(np.int16)
    for found in mirex_features(stereo, 48000), mirex_features(clip(RATE) * 1e-60, RATE):
        for name in "rms_std", "centroid_mean", "pitch_mean", "flux_mean", "chroma5_mean":
            assert found[name] == pytest.approx(expected[name], rel=0.02)


AWKWARD = {
    "silence": np.zeros(5 * RATE),
    "constant": np.ones(5 * RATE),
    "click": np.eye(1, 5 * RATE, RATE)[0],
    "gap": np.concatenate([noise(1), np.zeros(5 * RATE), noise(1)]),
    "nyquist": (-1.0) ** np.arange(RATE),
    "half a second": noise(0.5),
    "100 samples": noise(1)[:100],
    "one sample": np.ones(1),
}


@pytest.mark.parametrize("name", AWKWARD)
@pytest.mark.parametrize("segmentation", [False, True])
def test_awkward_clips_give_numbers_or_nan(name, segmentation):
    recording = Recording.from_array(AWKWARD[name], RATE)
    rows = np.vstack(list(Mirex(kind="mirex", segmentation=segmentation).extract(recording)))
    assert rows.dtype == np.float32 and rows.shape[1] == len(FEATURE_NAMES)
    assert not np.isinf(rows).any()
    assert np.isfinite(rows[:, FEATURE_NAMES.index("rms_mean")]).all()


def test_what_is_undefined():
    def undefined(signal):
        features = mirex_features(signal, RATE)
        return {name.rsplit("_", 1)[0] for name, value in features.items() if np.isnan(value)}

    assert not undefined(noise(10))
    assert not undefined(AWKWARD["gap"])
    assert undefined(noise(0.5)) <= {"tempo", "attack_time", "attack_slope"}
    assert undefined(AWKWARD["silence"]) >= {"centroid", "pitch", "tempo", "attack_time", "mfcc1"}


@pytest.mark.parametrize(
    ("signal", "rate", "message"),
    [
        ([], RATE, "empty"),
        (np.zeros((2, 5000)), RATE, "Transpose"),
        (np.zeros((9, 2, 2)), RATE, "shape"),
        ([0.0, np.nan], RATE, "NaN"),
        ("song.mp3", RATE, "floats"),
        ([0.0], 44.1, "Hz"),
        ([0.0], None, "Hz"),
    ],
)
def test_bad_input_is_explained(signal, rate, message):
    with pytest.raises(TagbagError, match=message):
        mirex_features(signal, rate)


@pytest.mark.parametrize("frames", [1, 2, 87, 640])
def test_a_segments_fluctuation_is_that_of_the_padded_transform(frames):
    levels = np.random.default_rng(0).normal(30, 5, (frames, 3)).astype(np.float32)
    expected = np.abs(np.fft.rfft(levels.T.astype(float), fluctuation.POINTS))
    assert fluctuation._spectra(levels) == pytest.approx(expected[:, :1888], abs=0.02)
