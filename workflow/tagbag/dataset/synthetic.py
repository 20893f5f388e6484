"""A small seeded collection of tagged music, so that the demo needs no download."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile

from tagbag.atomic import replacing
from tagbag.dataset.cells import write_csv
from tagbag.errors import TagbagError

RATE = 22050
LENGTH = 6 * RATE
MIN_CLIPS = 12
TIME = np.arange(LENGTH, dtype=np.float32) / RATE
CYCLE = np.linspace(0, 2 * np.pi, 2048, endpoint=False)


@dataclass(frozen=True)
class Voice:
    harmonics: tuple[float, ...]
    pitch: int  # MIDI number of its lowest tonic
    beats: float  # length of a note
    attack: float  # seconds
    decay: float  # per second
    vibrato: float = 0.0  # share of the frequency


VOICES = {
    "bass": Voice((1, 0.6, 0.25, 0.1), 31, 1, 0.01, 3),
    "brass": Voice((0.5, 0.8, 1, 0.9, 0.8, 0.6, 0.45, 0.3, 0.2, 0.1), 55, 1, 0.04, 0.8, 0.002),
    "flute": Voice((1, 0.2, 0.08), 74, 0.5, 0.05, 0.3, 0.007),
    "guitar": Voice((1, 0.9, 0.7, 0.4, 0.05, 0.3, 0.35, 0.3, 0.15, 0.02, 0.1), 48, 0.5, 0.002, 7),
    "organ": Voice((1, 0.9, 0.2, 0.8, 0, 0.3, 0, 0.7), 52, 2, 0.01, 0),
    "piano": Voice((1, 0.5, 0.3, 0.15, 0.1, 0.05), 60, 0.5, 0.003, 4),
    "strings": Voice(tuple(1 / n for n in range(1, 15)), 62, 2, 0.2, 0, 0.009),
}
EVENTS = ("bell", "cymbal", "handclap", "whistle")
SCALES = {"major": (0, 2, 4, 5, 7, 9, 11), "minor": (0, 2, 3, 5, 7, 8, 10)}
CHORDS = (0, 3, 4, 0)  # scale degrees of the roots, four beats each


def synthesise(folder: str | Path, *, clips: int = 120, seed: int = 0) -> None:
    """Write ``audio/*.flac`` and ``tags.csv`` (clip, artist, tags) into ``folder``.

    The 16 tags are eight instruments, ``slow`` and ``fast``, ``major`` and ``minor``, and four
    events that last under a second. Each is on at least a quarter of the clips. An artist has
    favourite tags, a key and a sound, so folds that ignore artists score too well.
    """
    if clips < MIN_CLIPS:
        raise TagbagError(f"{clips} clips are too few to synthesise. Ask for {MIN_CLIPS} or more.")
    rng = np.random.default_rng([seed, 0])
    artists = np.arange(clips) // 3
    digits = max(3, len(str(clips)))
    rows = []
    for number, tags in enumerate(_draw_tags(artists, rng)):
        style = np.random.default_rng([seed, 1, artists[number]])
        signal = _perform(tags, style, np.random.default_rng([seed, 2, number]))
        name = f"clip-{number + 1:0{digits}}"
        with replacing(Path(folder, "audio", f"{name}.flac")) as scratch:
            soundfile.write(scratch, signal, RATE, subtype="PCM_16")
        rows.append((name, f"artist-{artists[number] + 1:0{digits}}", "; ".join(sorted(tags))))
    write_csv(Path(folder, "tags.csv"), ("clip", "artist", "tags"), rows)


def _draw_tags(artists: np.ndarray, rng: np.random.Generator) -> list[list[str]]:
    """Give each tag to a fixed share of the clips, so that a small collection lacks none."""
    count = len(artists)

    def ranking() -> np.ndarray:
        taste = rng.normal(size=artists[-1] + 1)
        return np.argsort(0.6 * taste[artists] + rng.normal(size=count))

    holders = {tag: ranking()[: round(0.35 * count)] for tag in (*VOICES, "drums")}
    holders |= {tag: ranking()[: round(0.3 * count)] for tag in EVENTS}
    holders["slow"], _, holders["fast"] = np.array_split(ranking(), 3)
    holders["major"], holders["minor"] = np.array_split(ranking(), 2)
    return [[tag for tag in holders if clip in holders[tag]] for clip in range(count)]


def _perform(tags: list[str], style: np.random.Generator, rng: np.random.Generator) -> np.ndarray:
    """Render one clip. ``style`` repeats for the clips of an artist; ``rng`` is the clip's own."""
    key = style.choice([0, 2, 5])
    colour = style.normal(0, 2.0, 8)  # dB, at frequencies an octave apart
    hiss = 10 ** (style.uniform(-42, -34) / 20)
    pad = Voice(tuple(style.uniform(0, 1, 4) / np.arange(1, 5)), 48, 4, 0.1, 0.3)
    tempo = 66 if "slow" in tags else 168 if "fast" in tags else 108
    beat = 60 / (tempo * rng.uniform(0.9, 1.1))
    scale = key + np.array(SCALES["minor" if "minor" in tags else "major"])

    mix = 0.4 * _unit(_play(pad, scale, beat, rng))
    mix += 0.25 * _unit(_pulse(beat, rng))
    for tag in tags:
        level = 10 ** (rng.uniform(-6, 0) / 20)
        if tag in VOICES:
            mix += level * _unit(_play(VOICES[tag], scale, beat, rng))
        elif tag == "drums":
            mix += 0.6 * level * _unit(_drums(beat, rng))
        elif tag in EVENTS:
            _add(mix, 1.5 * level * _unit(_event(tag, rng)), rng.uniform(0.2, 5))
    mix = _unit(mix) + hiss * rng.standard_normal(LENGTH, np.float32)
    octaves = np.log2(np.maximum(np.fft.rfftfreq(LENGTH, 1 / RATE), 60) / 60)
    mix = np.fft.irfft(np.fft.rfft(mix) * 10 ** (np.interp(octaves, range(8), colour) / 20))
    return mix * rng.uniform(0.4, 0.9) / np.abs(mix).max()


def _play(voice: Voice, scale: np.ndarray, beat: float, rng: np.random.Generator) -> np.ndarray:
    """Play random notes of the current chord."""
    wave = np.zeros(len(CYCLE), np.float32)
    for number, strength in enumerate(voice.harmonics, 1):
        wave += strength * rng.uniform(0.7, 1.3) * np.sin(number * CYCLE)
    time = TIME[: int(voice.beats * beat * RATE)]
    envelope = np.minimum(time / voice.attack, 1) * np.exp(-voice.decay * time)
    envelope *= np.minimum(time[::-1] / 0.02, 1)
    phase = time + voice.vibrato / (2 * np.pi * 5.5) * np.sin(2 * np.pi * 5.5 * time)
    track = np.zeros(LENGTH, np.float32)
    for position in np.arange(0, TIME[-1] / beat, voice.beats):
        degree = CHORDS[int(position // 4) % 4] + rng.choice([0, 2, 2, 4])
        hertz = 440 * 2 ** ((voice.pitch + scale[degree % 7] - 69) / 12)
        note = wave[(phase * hertz * len(wave)).astype(int) % len(wave)]
        _add(track, note * envelope * rng.uniform(0.6, 1), position * beat)
    return track


def _pulse(beat: float, rng: np.random.Generator) -> np.ndarray:
    """A wood block on every half beat, so that every clip has a tempo."""
    track = np.zeros(LENGTH, np.float32)
    knock = _ring([rng.uniform(1700, 1900)], 0.08, 60)
    for start in np.arange(0, TIME[-1], beat / 2):
        _add(track, knock, start)
    return track


def _drums(beat: float, rng: np.random.Generator) -> np.ndarray:
    kick = _ring([rng.uniform(55, 75)], 0.25, 18)
    snare = 0.4 * _noise(150, 6000, 0.25, 22, rng)
    hat = 0.15 * _noise(6000, 11000, 0.08, 60, rng)
    track = np.zeros(LENGTH, np.float32)
    for number, start in enumerate(np.arange(0, TIME[-1], beat)):
        _add(track, snare if number % 2 else kick, start)
        _add(track, hat, start + beat / 2)
    return track


def _event(tag: str, rng: np.random.Generator) -> np.ndarray:
    if tag == "bell":
        return _ring(list(rng.uniform(1150, 1250) * np.array([1, 2.76, 4.1, 5.4])), 0.9, 4)
    if tag == "cymbal":
        return 0.5 * _noise(4000, 10500, 0.9, 4, rng)
    if tag == "handclap":
        return np.tile(_noise(800, 2800, 0.16, 30, rng), 3)
    time = TIME[: int(0.6 * RATE)]
    glide = rng.uniform(2300, 2600) * (time + 0.25 * time**2)
    return np.sin(2 * np.pi * glide) * np.hanning(len(time))


def _ring(partials: list[float], seconds: float, decay: float) -> np.ndarray:
    time = TIME[: int(seconds * RATE)]
    return np.sin(2 * np.pi * np.outer(partials, time)).sum(axis=0) * np.exp(-decay * time)


def _noise(
    low: float, high: float, seconds: float, decay: float, rng: np.random.Generator
) -> np.ndarray:
    time = TIME[: int(seconds * RATE)]
    spectrum = np.fft.rfft(rng.standard_normal(len(time)))
    hertz = np.fft.rfftfreq(len(time), 1 / RATE)
    band = np.fft.irfft(spectrum * ((low < hertz) & (hertz < high)), len(time))
    return _unit(band) * np.exp(-decay * time)


def _add(track: np.ndarray, sound: np.ndarray, seconds: float) -> None:
    part = track[int(seconds * RATE) :][: len(sound)]
    part += sound[: len(part)]


def _unit(signal: np.ndarray) -> np.ndarray:
    return signal / np.sqrt(np.mean(np.square(signal)))
