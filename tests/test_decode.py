import contextlib
import errno
import gc
import os
import socket
import tempfile
import tracemalloc
import warnings

import av
import numpy as np
import pytest
import soundfile
import soxr

from audio_files import RATE, encode, noise, samples, tone
from tagbag.audio import blocks, recording
from tagbag.audio.decode import check, decode, decode_at, decode_start
from tagbag.errors import SilentClip, UnusableClip


def assert_tone(path, seconds=1.0, slack=0.08):
    clip = decode(path, 22050)
    signal = samples(clip)
    assert clip.rate == 22050
    assert clip.seconds == pytest.approx(seconds, abs=slack)
    check(path)
    assert np.abs(np.fft.rfft(signal)).argmax() / clip.seconds == pytest.approx(440, abs=2)
    assert clip.rms == pytest.approx(0.354, rel=0.08)


def assert_unusable(path, cause):
    with pytest.raises(UnusableClip, match=cause):
        check(path)
    with pytest.raises(UnusableClip, match=cause):
        decode(path, 22050)


@pytest.mark.parametrize(
    ("name", "subtype", "rate", "channels"),
    [
        ("a.wav", "PCM_U8", 8000, 1),
        ("a.wav", "PCM_16", 22050, 2),
        ("a.wav", "PCM_24", 192000, 6),
        ("a.WAV", "FLOAT", 96000, 3),
        ("a.flac", "PCM_24", 48000, 5),
        ("a.ogg", "VORBIS", 44100, 2),
        ("a.ogg", "OPUS", 48000, 2),
        ("a.mp3", "MPEG_LAYER_III", 16000, 1),
        ("a.aiff", "PCM_16", 32000, 4),
        ("a.au", "ULAW", 8000, 1),
        ("-it's {a}, $b 曲.flac", "PCM_16", 11025, 1),
    ],
)
def test_formats_rates_and_channels(tmp_path, name, subtype, rate, channels):
    soundfile.write(tmp_path / name, np.tile(tone(1, rate)[:, None], channels), rate, subtype)
    assert_tone(tmp_path / name)
    assert decode(tmp_path / name, None).rate == rate


@pytest.mark.parametrize(
    ("name", "codec", "container"),
    [
        *[(f"a.{suffix}", "aac", None) for suffix in ("m4a", "m4b", "mkv", "mov", "flv", "ts")],
        *[("a.m4a", "alac", None), ("a.aac", "aac", "adts"), ("a.ac3", "ac3", None)],
        *[("a.avi", "pcm_s16le", None), ("a.avi", "libmp3lame", None), ("a.mpg", "mp2", None)],
        *[("a.wma", "wmav2", None), ("a.wv", "wavpack", None), ("a.tta", "tta", None)],
    ],
)
def test_other_containers_and_codecs(tmp_path, name, codec, container):
    assert_tone(encode(tmp_path / name, tone(), codec, container=container))


def test_mp3_named_wav(tmp_path):
    soundfile.write(tmp_path / "a.wav", tone(), RATE, format="MP3")
    assert_tone(tmp_path / "a.wav")


def test_mp3_with_large_cover_art(tmp_path):
    path = tmp_path / "a.mp3"
    soundfile.write(path, tone(), RATE)
    picture = b"\0image/jpeg\0\3\0" + np.random.default_rng(0).bytes(1_500_000)
    frame = b"APIC" + len(picture).to_bytes(4) + b"\0\0" + picture
    size = bytes(len(frame) >> shift & 127 for shift in (21, 14, 7, 0))
    path.write_bytes(b"ID3\3\0\0" + size + frame + path.read_bytes())
    assert_tone(path)


def test_vbr_mp3_without_a_length_header_is_read_to_its_end(tmp_path):
    path = tmp_path / "a.mp3"
    soundfile.write(
        path, np.r_[noise(1), tone(7)], RATE, bitrate_mode="VARIABLE", compression_level=0
    )
    with av.open(str(path)) as source:
        frames = [bytes(packet) for packet in source.demux()]
    path.write_bytes(b"".join(frames[2:]))
    assert soundfile.info(path).duration < 6
    assert decode(path, 22050).seconds == pytest.approx(8, abs=0.1)


@pytest.mark.parametrize(
    ("name", "rate", "channels", "subtype"),
    [
        ("a.mp3", 32000, 1, None),
        ("a.mp3", RATE, 2, None),
        ("a.ogg", RATE, 1, None),
        ("a.ogg", 22050, 1, None),
        ("a.ogg", 48000, 2, "OPUS"),
    ],
)
def test_joined_files_are_read_to_the_end(tmp_path, name, rate, channels, subtype):
    path = tmp_path / name
    soundfile.write(path, tone(3), RATE)
    first = path.read_bytes()
    soundfile.write(path, np.tile(tone(3, rate)[:, None], channels), rate, subtype)
    path.write_bytes(first + path.read_bytes())
    assert_tone(path, 6, slack=0.15)
    assert decode(path, None).rate == RATE


@pytest.mark.parametrize("name", ["a.mp3", "a.flac", "a.wav", "a.ogg"])
def test_a_cut_off_file_gives_what_is_there_in_silence(tmp_path, capfd, name):
    path = tmp_path / name
    soundfile.write(path, noise(6), RATE)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    check(path)
    assert 2.3 < decode(path, None).seconds < 3.1
    os.write(2, b"still connected")
    assert capfd.readouterr() == ("", "still connected")


def test_mp3_in_blocks_equals_one_read(tmp_path, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK", 5000)
    path = encode(tmp_path / "a.mp3", noise(0.2).repeat(10) * tone(2), "libmp3lame")
    whole, _ = soundfile.read(path, dtype="float32")
    np.testing.assert_allclose(samples(decode(path, None)), whole, atol=1e-5)


def test_resampling_in_blocks_equals_one_call(tmp_path):
    stereo = noise(8).reshape(-1, 2)
    soundfile.write(tmp_path / "a.wav", stereo, RATE, "FLOAT")
    expected = soxr.resample(stereo.mean(axis=1), RATE, 16000)
    np.testing.assert_allclose(samples(decode(tmp_path / "a.wav", 16000)), expected, atol=1e-6)


@pytest.mark.parametrize("name", ["a.wav", "a.mp3"])
def test_opposite_channels_do_not_cancel(tmp_path, name):
    soundfile.write(tmp_path / name, np.c_[tone(), -tone()], RATE)
    assert_tone(tmp_path / name)


def test_a_clip_of_a_few_milliseconds(tmp_path):
    soundfile.write(tmp_path / "a.wav", tone()[:200], RATE)
    assert decode(tmp_path / "a.wav", 22050).length == 100


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty file"),
        (b"<html>404 Not Found</html>\n" * 40, "text, not audio"),
        (b"ID3\3\0\0\0\0\0\x10" + bytes(16), "header with no samples"),
        (b"\x89PNG\r\n\x1a\n" + np.random.default_rng(0).bytes(50_000), "not audio"),
    ],
    ids=["empty", "text", "tag only", "image"],
)
def test_files_that_are_not_audio(tmp_path, capfd, content, cause):
    (tmp_path / "a.mp3").write_bytes(content)
    assert_unusable(tmp_path / "a.mp3", cause)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("name", "subtype", "signal", "cause"),
    [
        ("a.wav", "PCM_16", np.zeros(0), "header with no samples"),
        ("a.wav", "PCM_16", np.zeros((9000, 2)), "digital silence"),
        ("a.wav", "ALAW", np.zeros(9000), "digital silence"),
        ("a.mp3", None, np.zeros(9000), "digital silence"),
        ("a.ogg", "OPUS", np.zeros(9000), "digital silence"),
        ("a.wav", "FLOAT", np.r_[tone(2), np.nan], "NaN"),
        ("a.wav", "FLOAT", np.r_[np.inf, tone()], "infinite"),
        ("a.wav", "PCM_16", tone()[:3], "shorter than"),
    ],
)
def test_audio_with_nothing_to_hear(tmp_path, name, subtype, signal, cause):
    soundfile.write(tmp_path / name, signal, 48000, subtype)
    assert_unusable(tmp_path / name, cause)


def test_missing_files(tmp_path):
    assert_unusable(tmp_path / "a.wav", "no such file")
    (tmp_path / "b.wav").symlink_to(tmp_path / "a.wav")
    assert_unusable(tmp_path / "b.wav", "broken link")


def test_over_twelve_hours_is_refused(tmp_path):
    soundfile.write(tmp_path / "a.wav", noise(1), 1)
    assert_unusable(tmp_path / "a.wav", "longer than 12 hours")


def test_the_limit_holds_without_a_length_in_the_header(tmp_path, monkeypatch):
    monkeypatch.setattr(blocks, "MAX_HOURS", 0.5 / 3600)
    assert_unusable(encode(tmp_path / "a.aac", tone(), "aac", container="adts"), "longer than")


@pytest.mark.parametrize("name", ["a.mp3", "a.ogg"])
def test_the_limit_holds_for_joined_files_that_each_keep_it(tmp_path, monkeypatch, name):
    monkeypatch.setattr(blocks, "MAX_HOURS", 3 / 3600)
    soundfile.write(tmp_path / name, noise(2), RATE)
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes() * 2)
    assert_unusable(tmp_path / name, "longer than")


@pytest.mark.parametrize("name", ["a.mp3", "a.ogg", "a.flac", "a.wav"])
def test_checking_a_file_ends_at_its_first_sound(tmp_path, monkeypatch, name):
    soundfile.write(tmp_path / name, np.r_[np.zeros(2 * RATE), noise(8)], RATE)
    heard, mix = [], blocks.Mixer.mix
    monkeypatch.setattr(blocks.Mixer, "mix", lambda *both: heard.append(both[0]) or mix(*both))
    check(tmp_path / name)
    assert 2 < heard[-1].seconds < 3
    start = samples(decode_start(tmp_path / name, RATE, 3))
    assert 5 < len(start) / RATE < 7
    np.testing.assert_array_equal(start, decode(tmp_path / name, RATE).read(0, len(start)))


def test_several_rates_from_one_pass(tmp_path):
    path = encode(tmp_path / "a.flac", noise(2))
    for rate, found in zip([22050, 16000], decode_at(path, [22050, 16000]), strict=True):
        assert (found.rate, found.length) == (rate, 2 * rate)
        np.testing.assert_array_equal(samples(found), samples(decode(path, rate)))


@pytest.mark.parametrize("subtype", ["PCM_U8", "PCM_16", "PCM_24", "PCM_32", "DOUBLE", "ALAW"])
def test_samples_are_those_of_libsndfile(tmp_path, subtype):
    soundfile.write(tmp_path / "a.wav", noise(2).reshape(-1, 2), RATE, subtype)
    expected = soundfile.read(tmp_path / "a.wav", dtype="float32")[0].mean(axis=1)
    np.testing.assert_array_equal(samples(decode(tmp_path / "a.wav", None)), expected)


def test_decoding_leaves_standard_error_connected(tmp_path, monkeypatch, capfd):
    mix = blocks.Mixer.mix
    monkeypatch.setattr(blocks.Mixer, "mix", lambda *both: os.write(2, b"heard") and mix(*both))
    decode(encode(tmp_path / "a.mp3", tone(0.5)), None)
    assert capfd.readouterr().err == "heard"


def test_damage_gives_a_clip_or_a_cause_and_no_chatter(tmp_path, capfd):
    random, decoded = np.random.default_rng(0), 0
    for suffix in ("mp3", "ogg", "opus", "flac", "wav", "m4a", "mka"):
        path = encode(tmp_path / f"a.{suffix}", noise(0.5))
        whole = np.frombuffer(path.read_bytes(), np.uint8)
        for reach in [60, 600, len(whole)] * 4:
            damaged = whole.copy()
            damaged[random.integers(reach, size=4)] = random.integers(256, size=4)
            path.write_bytes(damaged.tobytes())
            with contextlib.suppress(UnusableClip):
                decoded += np.isfinite(samples(decode(path, 8000))).all()
    assert decoded > 40
    assert capfd.readouterr() == ("", "")


STEP = 2.0**-15
DITHER = np.random.default_rng(0).triangular(-STEP, 0, STEP, 3 * RATE)


@pytest.mark.parametrize(
    "signal",
    [
        DITHER,
        np.round(DITHER / STEP) * STEP + 0.25,
        np.diff(DITHER, 3),
        np.r_[np.zeros(5 * RATE), 4 * DITHER],
        2e-4 * tone(3),
        1e-5 * noise(3) * tone(3),
        0.2 * np.sin(2 * np.pi * 21000 * np.arange(RATE) / RATE),
        np.linspace(-0.3, 0.3, RATE),
    ],
    ids=["dither", "offset", "shaped", "after zeros", "hum", "faint", "ultrasound", "drift"],
)
def test_what_is_inaudible_is_silent(tmp_path, signal):
    soundfile.write(tmp_path / "a.wav", signal, RATE, "FLOAT")
    for function in (check, lambda path: decode(path, 22050)):
        with pytest.raises(SilentClip):
            function(tmp_path / "a.wav")


def test_an_offset_in_an_mp3_is_silent(tmp_path):
    assert_unusable(encode(tmp_path / "a.mp3", np.full(5 * RATE, 0.1, "f4")), "silent")


@pytest.mark.parametrize("hertz", [25, 50, 17000])
def test_the_lowest_and_highest_tones_are_sound(tmp_path, hertz):
    soundfile.write(
        tmp_path / "a.wav", 0.1 * np.sin(np.arange(RATE) * hertz * 2 * np.pi / RATE), RATE
    )
    check(tmp_path / "a.wav")


@pytest.mark.parametrize("down", [40, 60, 70])
def test_quiet_music_is_not_silent(tmp_path, music, down):
    for path in sorted((music / "audio").iterdir())[:3]:
        clip = decode(path, None)
        soundfile.write(tmp_path / "a.wav", samples(clip) * 10 ** (-down / 20), clip.rate, "PCM_24")
        assert decode(tmp_path / "a.wav", None).length == clip.length


def test_playlists_are_not_followed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    soundfile.write("real.wav", tone(), RATE)
    (tmp_path / "a.mp3").write_text("ffconcat version 1.0\nfile real.wav\n")
    assert_unusable("a.mp3", "text, not audio")
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/a.mp3"
        playlist = f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{url}\n#EXT-X-ENDLIST\n"
        (tmp_path / "a.m3u8").write_text(playlist)
        assert_unusable("a.m3u8", "text, not audio")
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_a_long_clip_stays_on_disk_and_is_released_quietly(tmp_path, monkeypatch):
    monkeypatch.setattr(recording, "IN_MEMORY", 1 << 18)
    signal = noise(60)
    soundfile.write(tmp_path / "a.wav", signal, RATE, "FLOAT")
    tracemalloc.start()
    excerpt = decode(tmp_path / "a.wav", None).excerpt(2_000_000, 2_000_100)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < signal.nbytes / 4
    np.testing.assert_array_equal(samples(excerpt), signal[2_000_000:2_000_100])
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        del excerpt
        gc.collect()
    assert not [w for w in caught if "SpooledTemporaryFile" in str(w.message) or "Spool" in str(w)]


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
@pytest.mark.parametrize(("name", "codec"), [("a.flac", "flac"), ("a.m4a", "aac")])
def test_a_full_disk_is_not_blamed_on_the_clip(tmp_path, monkeypatch, name, codec):
    path = encode(tmp_path / name, tone(), codec)
    monkeypatch.setattr(recording, "IN_MEMORY", 1000)
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda **_: open("/dev/full", "r+b"))  # noqa: SIM115
    with pytest.raises(OSError) as raised:
        decode(path, 22050)
    assert raised.value.errno == errno.ENOSPC


def test_real_mp3s_match_one_read(real_data):
    for path in sorted((real_data / "4q" / "audios").iterdir())[::150]:
        whole, _ = soundfile.read(path, dtype="float32", always_2d=True)
        np.testing.assert_allclose(samples(decode(path, None)), whole.mean(axis=1), atol=1e-5)
