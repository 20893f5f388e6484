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

from tagbag.audio import decode as decoding
from tagbag.audio import decoders
from tagbag.audio.decode import check, decode
from tagbag.errors import UnusableClip

RATE = 44100


def tone(seconds=1.0, rate=RATE):
    return (0.5 * np.sin(2 * np.pi * 440 * np.arange(int(seconds * rate)) / rate)).astype("f4")


def noise(seconds):
    return np.random.default_rng(0).uniform(-0.4, 0.4, int(seconds * RATE)).astype("f4")


def encode(path, signal, codec, *, container=None, options=None):
    with av.open(str(path), "w", format=container, container_options=options) as target:
        stream = target.add_stream(codec, rate=RATE, layout="mono")
        frame = av.AudioFrame.from_ndarray(signal[None], format="flt", layout="mono")
        frame.rate = RATE
        target.mux(stream.encode(frame) + stream.encode(None))
    return path


def samples(recording):
    return recording.read(0, recording.length)


def assert_tone(path, seconds=1.0, slack=0.08):
    recording = decode(path, 22050)
    signal = samples(recording)
    assert recording.rate == 22050
    assert recording.seconds == pytest.approx(seconds, abs=slack)
    check(path)
    assert np.abs(np.fft.rfft(signal)).argmax() / recording.seconds == pytest.approx(440, abs=2)
    assert recording.rms == pytest.approx(0.354, rel=0.08)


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
    [("a.m4a", "aac", None), ("a.m4a", "alac", None), ("a.aac", "aac", "adts")],
)
def test_formats_that_need_ffmpeg(tmp_path, name, codec, container):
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


@pytest.mark.parametrize("name", ["a.mp3", "a.ogg"])
def test_joined_files_are_read_to_the_end(tmp_path, name):
    path = tmp_path / name
    parts = []
    for rate in (RATE, 32000 if name == "a.mp3" else RATE):
        soundfile.write(path, noise(2)[: 2 * rate], rate)
        parts.append(path.read_bytes())
    path.write_bytes(b"".join(parts))
    assert decode(path, 22050).seconds == pytest.approx(4, abs=0.2)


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
    monkeypatch.setattr(decoders, "BLOCK", 5000)
    path = encode(tmp_path / "a.mp3", noise(0.2).repeat(10) * tone(2), "libmp3lame")
    whole, _ = soundfile.read(path, dtype="float32")
    np.testing.assert_allclose(samples(decode(path, None)), whole, atol=1e-6)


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
    monkeypatch.setattr(decoders, "MAX_HOURS", 0.5 / 3600)
    assert_unusable(encode(tmp_path / "a.aac", tone(), "aac", container="adts"), "longer than")


@pytest.mark.parametrize("name", ["a.mp3", "a.ogg"])
def test_the_limit_holds_for_joined_files_that_each_keep_it(tmp_path, monkeypatch, name):
    monkeypatch.setattr(decoders, "MAX_HOURS", 3 / 3600)
    soundfile.write(tmp_path / name, noise(2), RATE)
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes() * 2)
    assert_unusable(tmp_path / name, "longer than")


@pytest.mark.parametrize("name", ["a.mp3", "a.ogg", "a.flac", "a.wav"])
def test_checking_a_file_ends_at_its_first_sound(tmp_path, monkeypatch, name):
    soundfile.write(tmp_path / name, np.r_[np.zeros(decoders.BLOCK + 9000), noise(8)], RATE)
    reads, read = [], soundfile.SoundFile.read
    monkeypatch.setattr(
        soundfile.SoundFile, "read", lambda *a, **k: reads.append(1) or read(*a, **k)
    )
    check(tmp_path / name)
    assert len(reads) == 2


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
    monkeypatch.setattr(decoding, "IN_MEMORY", 1 << 18)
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
    assert not [w for w in caught if "SpooledTemporaryFile" in str(w.message) or "_Spool" in str(w)]


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
@pytest.mark.parametrize(("name", "codec"), [("a.flac", "flac"), ("a.m4a", "aac")])
def test_a_full_disk_is_not_blamed_on_the_clip(tmp_path, monkeypatch, name, codec):
    path = encode(tmp_path / name, tone(), codec)
    monkeypatch.setattr(decoding, "IN_MEMORY", 1000)
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda **_: open("/dev/full", "r+b"))  # noqa: SIM115
    with pytest.raises(OSError) as raised:
        decode(path, 22050)
    assert raised.value.errno == errno.ENOSPC


def test_real_mp3s_match_one_read(real_data):
    for path in sorted((real_data / "4q" / "audios").iterdir())[::150]:
        whole, _ = soundfile.read(path, dtype="float32", always_2d=True)
        np.testing.assert_allclose(samples(decode(path, None)), whole.mean(axis=1), atol=1e-6)
