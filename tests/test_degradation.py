import subprocess
import sys

import numpy as np
import pytest
import soxr

from audio_files import RATE, noise, samples, tone
from tagbag.audio.degradation import check, degraded
from tagbag.audio.recording import Recording
from tagbag.errors import TagbagError


def heard(signal, name, seed=0, identity="a", rate=RATE):
    worse = degraded(Recording.from_array(signal, rate), name, seed, identity)
    assert worse.seconds == pytest.approx(len(signal) / rate, abs=0.002)
    return soxr.resample(samples(worse), worse.rate, rate) if worse.rate != rate else samples(worse)


def snr(signal, worse):
    return 20 * np.log10(np.std(signal) / np.std(worse - signal))


@pytest.mark.parametrize("decibels", [0, 15, 32.5])
def test_noise_and_gain_are_as_named(decibels):
    signal = tone(4)
    assert snr(signal, heard(signal, f"noise-{decibels}")) == pytest.approx(decibels, abs=0.05)
    quieter = heard(signal, f"gain-{decibels}")
    np.testing.assert_allclose(quieter * 10 ** (decibels / 20), signal, atol=1e-6)


def test_noise_depends_on_the_seed_and_the_clip_alone():
    draws = [heard(tone(), "noise-15", *key) for key in [(0, "a"), (0, "a"), (1, "a"), (0, "b")]]
    alike = np.corrcoef(np.array(draws) - tone())[0]
    np.testing.assert_array_equal(draws[0], draws[1])
    assert np.abs(alike[2:]).max() < 0.02


def test_lowpass_keeps_what_is_below_and_nothing_above():
    signal = noise(1) * np.hanning(RATE).astype("f4")
    before, after = (np.abs(np.fft.rfft(x)) for x in (signal, heard(signal, "lowpass-4000")))
    np.testing.assert_allclose(after[:3600], before[:3600], rtol=0.01, atol=0.01)
    assert after[4000:].max() < 1e-3 * before.mean()
    np.testing.assert_array_equal(heard(signal, "lowpass-24000"), signal)


@pytest.mark.parametrize("rate", [8000, RATE, 96000])
def test_mp3_stays_in_time_and_improves_with_the_bit_rate(rate):
    signal = soxr.resample(noise(1)[:8000] * np.hanning(8000).astype("f4"), 4000, rate)
    found = [snr(signal, heard(signal, f"mp3-{kbit}", rate=rate)) for kbit in (8, 32, 100, 320)]
    assert found == sorted(found)
    assert found[0] < 15 < 25 < found[-1]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("nois-15", "Did you mean 'noise'"),
        ("mp3-64000", "8 to 320 kbit/s"),
        ("lowpass-4", "Hz"),
        ("gain--12", "dB down"),
        ("noise", "noise-N"),
        ("noise-nan", "noise-N"),
    ],
)
def test_a_wrong_name_is_explained(name, words):
    with pytest.raises(TagbagError, match=words):
        check(name)


def test_names_are_checked_without_heavy_libraries():
    code = (
        "import sys, tagbag.audio.degradation; sys.exit(bool({'av', 'numpy'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
