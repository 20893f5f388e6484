"""Synthetic signals, and files of them in any format."""

import av
import numpy as np

RATE = 44100
CODECS = {
    "wav": "pcm_s16le",
    "aiff": "pcm_s16be",
    "flac": "flac",
    "mp3": "libmp3lame",
    "opus": "libopus",
    "m4a": "aac",
    "wma": "wmav2",
    "wv": "wavpack",
    "mka": "aac",
}


def tone(seconds=1.0, rate=RATE):
    return (0.5 * np.sin(2 * np.pi * 440 * np.arange(int(seconds * rate)) / rate)).astype("f4")


def noise(seconds, seed=0):
    return np.random.default_rng(seed).uniform(-0.4, 0.4, int(seconds * RATE)).astype("f4")


def encode(path, signal, codec=None, *, container=None, options=None, rate=RATE):
    """Write a mono file. Ogg Vorbis comes from libsndfile, and all else from FFmpeg."""
    if path.suffix == ".ogg":
        import soundfile

        with soundfile.SoundFile(path, "w", rate, 1) as file:
            for start in range(0, len(signal), rate):
                file.write(signal[start : start + rate])
        return path
    codec = codec or CODECS[path.suffix[1:]]
    with av.open(str(path), "w", format=container, container_options=options) as target:
        stream = target.add_stream(codec, 48000 if codec == "libopus" else rate, layout="mono")
        stream.bit_rate = 96000
        frame = av.AudioFrame.from_ndarray(signal[None], format="flt", layout="mono")
        frame.rate = rate
        target.mux(stream.encode(frame) + stream.encode(None))
    return path


def samples(recording):
    return recording.read(0, recording.length)
