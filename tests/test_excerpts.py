import av
import numpy as np
import pytest
import soundfile

from audio_files import RATE, encode, noise, samples, tone
from tagbag.audio import blocks
from tagbag.audio.decode import decode
from tagbag.audio.excerpts import Excerpts
from tagbag.audio.recording import Recording
from tagbag.audio.silence import gaps, without_gaps

PLAN = Excerpts(3.1, 1.01)


def song(seconds):
    """A rising tone, so that no moment is like another, with clicks that need short windows."""
    time = np.arange(int(seconds * RATE)) / RATE
    clicks = noise(seconds) * np.exp(-300 * (time % 0.23))
    return (0.3 * np.sin(2 * np.pi * (200 + 40 * time) * time) + clicks).astype("f4")


@pytest.mark.parametrize("suffix", ["wav", "flac", "mp3", "ogg", "opus", "m4a"])
def test_excerpts_decoded_alone_are_those_of_the_whole(tmp_path, monkeypatch, suffix):
    path = encode(tmp_path / f"a.{suffix}", song(12.37))
    heard, mix = [], blocks.Mixer.mix
    monkeypatch.setattr(blocks.Mixer, "mix", lambda *both: heard.append(both[0]) or mix(*both))
    found = PLAN.decode(path, [22050, 16000])
    assert heard[-1].seconds < 5
    for excerpts in found:
        expected = PLAN.cut(decode(path, excerpts.rate))
        assert excerpts.excerpts == expected.excerpts == 3
        # AAC fills some bands with random noise, and Opus forgets its past only gradually.
        tolerance = {"m4a": 5e-3, "opus": 1e-4}.get(suffix, 2e-5)
        assert np.std(samples(excerpts) - samples(expected)) < tolerance
    np.testing.assert_array_equal(samples(PLAN.decode(path, [16000])[0]), samples(found[1]))


def test_excerpts_are_evenly_spaced_and_within_the_limit():
    random = np.random.default_rng(0)
    for seconds, each, duration in random.uniform([1, 1, 1], [40, 12, 90], (200, 3)):
        clock = Recording.from_array(np.arange(int(duration * 100)) / 100, 100)
        heard = Excerpts(seconds, each).cut(clock)
        if clock.seconds <= seconds:
            assert heard is clock
        elif heard is not clock:
            assert seconds - each - 0.3 < heard.seconds <= seconds + 0.005 * heard.excerpts
            middles = [samples(part).mean() for part in heard.stretches()]
            even = (np.arange(len(middles)) + 0.5) * duration / len(middles)
            np.testing.assert_allclose(middles, even, atol=0.13)
            assert all(np.diff(samples(part)).max() < 0.011 for part in heard.stretches())


@pytest.mark.parametrize(
    ("suffix", "fault"),
    [
        *[(suffix, "cut off") for suffix in ("mp3", "ogg", "flac", "wav")],
        *[("mp3", "joined"), ("ogg", "joined"), ("mp3", "no header")],
    ],
)
def test_a_wrong_length_in_the_header_does_not_misplace_excerpts(tmp_path, suffix, fault):
    path = encode(tmp_path / f"a.{suffix}", song(11))
    content = path.read_bytes()
    if fault == "cut off":
        path.write_bytes(content[: len(content) * 2 // 3])
    elif fault == "joined":
        path.write_bytes(content * 3)
    else:
        soundfile.write(
            path, np.r_[noise(1), song(10)], RATE, bitrate_mode="VARIABLE", compression_level=0
        )
        with av.open(str(path)) as source:
            path.write_bytes(b"".join([bytes(packet) for packet in source.demux()][2:]))
    whole = decode(path, RATE)
    for part, start in zip(
        PLAN.decode(path, [RATE])[0].stretches(), PLAN.starts(whole.seconds), strict=True
    ):
        expected = whole.excerpt(round(start * RATE), round((start + 1.01) * RATE))
        powers = [np.abs(np.fft.rfft(samples(x), RATE))[:1500] ** 2 for x in (part, expected)]
        pitches = [np.average(np.arange(1500), weights=power) for power in powers]
        assert pitches[0] == pytest.approx(pitches[1], abs=16)  # 0.2 s


@pytest.mark.parametrize(
    "signal",
    [song(4), np.r_[song(5), np.zeros(RATE), song(5)], np.c_[song(9), -song(9)], 1e-4 * song(9)],
    ids=["short", "a gap", "opposite channels", "faint"],
)
def test_some_clips_must_be_decoded_whole(tmp_path, signal):
    soundfile.write(tmp_path / "a.wav", signal, RATE, "FLOAT")
    assert PLAN.decode(tmp_path / "a.wav", [16000]) is None


@pytest.mark.parametrize("offset", [0, 0.2])
@pytest.mark.parametrize("hiss", [0, 1e-4])
def test_gaps_are_cut_out_to_the_sample(offset, hiss):
    random = np.random.default_rng(1)
    music = np.sign(noise(4)) * random.uniform(0.05, 0.3, 4 * RATE).astype("f4")
    for _ in range(5):
        places = [0, *np.sort(random.integers(len(music), size=3)), len(music)]
        lengths = random.integers(0.85 * RATE, 3 * RATE, 5)
        signal = np.insert(music, np.repeat(places, lengths), 0) + np.float32(offset)
        signal += np.float32(hiss) * random.standard_normal(len(signal), "f4")
        clip = Recording.from_array(signal, RATE)
        np.testing.assert_allclose(
            samples(without_gaps(clip)), music + offset, atol=6 * hiss + 1e-7
        )
        assert without_gaps(clip, keep_ends=True).length == len(music) + lengths[0] + lengths[-1]


def test_rests_and_soft_passages_are_no_gaps():
    clip = Recording.from_array(np.r_[tone(), 0 * tone(0.7), tone(), 0.03 * tone(3)], RATE)
    assert without_gaps(clip) is clip
    assert gaps(Recording.from_array(0 * tone(2), RATE)) == []
