"""Training and tagging with `fusion`, as a user waits for them."""

import os
import shutil
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import av
import numpy as np
import psutil
import soundfile

import music
from runs import TAGBAG, first_release, measure, megabytes
from tagbag.audio.decode import decode
from tagbag.audio.identity import identify
from tagbag.dataset.cells import write_csv
from tagbag.dataset.reading import read_collection
from tagbag.settings.dataset import DataSetSettings

COLUMNS = "--clip-column=Song", "--tag-column=MoodsStr", "--tag-column=GenresStr"
UNCACHED = {"TAGBAG_CACHE_GB": "0"}
SONGS, CLIPS_A_SONG = 500, 8


def long_file(files: list[Path], path: Path, seconds: float) -> Path:
    with soundfile.SoundFile(path, "w", 22050, 1) as joined:
        for recording in (decode(file, 22050) for file in files):
            if joined.frames < seconds * 22050:
                joined.write(recording.read(0, recording.length) / 2)
    return path


def commands(data: Path) -> Iterator[dict]:
    """Without the cache of features."""
    entry = music.four_q(data)
    audio, files = entry["audio"], sorted(Path(entry["audio"]).iterdir())
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)

        def timed(what: str, heard: list[Path], *arguments: object) -> dict:
            cost = measure(TAGBAG, *arguments, cwd=folder, **UNCACHED)
            return {
                "Command": what,
                "Time (s)": cost.wall,
                "Speed (x real time)": sum(identify(file).seconds for file in heard) / cost.wall,
                "Largest process (MB)": cost.peak_mb,
            }

        (folder / "few").mkdir()
        for file in files[:50]:
            shutil.copy(file, folder / "few")
        learn = entry["tags"], *COLUMNS, "-o", "model"
        measure(TAGBAG, "train", "few", *learn, cwd=folder, **UNCACHED)  # compiles
        yield timed("`train`, 50 clips", files[:50], "train", "few", *learn)
        yield timed("`train`, 446 clips", files, "train", audio, *learn, "--min-clips=20")
        yield timed("`tag`, one clip", files[:1], "tag", "model", files[0])
        yield timed("`tag musicnn-msd`, one clip", files[:1], "tag", "musicnn-msd", files[0])
        yield timed("`tag`, 446 clips", files, "tag", "model", audio)
        hour = long_file(files, folder / "hour.flac", 3600)
        yield timed("`tag --whole`, a one-hour file", [hour], "tag", "model", hour, "--whole")
        song = long_file(files, folder / "song.flac", 300)
        yield timed("`tag --timeline`, five minutes", [song], "tag", "model", song, "--timeline=t")


def _songs(data: Path, folder: Path) -> None:
    """Make synthetic four-minute MP3s, each of eight 4Q clips end to end, with the first's tags."""
    collection = read_collection(DataSetSettings.read(music.four_q(data)))
    paths = [Path(collection.root, clip.file) for clip in collection.clips]
    formats = [*map(_format, paths)]
    commonest = Counter(formats).most_common(1)[0][0]
    usual = [at for at, each in enumerate(formats) if each == commonest]
    rng, rows = np.random.default_rng(0), []
    (folder / "songs").mkdir(parents=True)
    for song in range(SONGS):
        chosen = rng.choice(usual, CLIPS_A_SONG, replace=False)
        with av.open(folder / f"songs/{song}.mp3", "w") as joined:
            _append_packets(joined, [paths[at] for at in chosen])
        rows.append((song, chosen[0], "; ".join(collection.clips[chosen[0]].tags)))
    write_csv(folder / "tags.csv", ["clip", "artist", "tags"], rows)


def _format(path: Path) -> tuple[int, int]:
    info = soundfile.info(path)
    return info.samplerate, info.channels


def _append_packets(joined: av.container.OutputContainer, paths: list[Path]) -> None:
    stream, position = None, 0
    for path in paths:
        with av.open(path) as clip:
            stream = stream or joined.add_stream_from_template(clip.streams.audio[0])
            for packet in filter(lambda packet: packet.size, clip.demux(audio=0)):
                packet.stream, packet.pts, packet.dts = stream, position, position
                position += packet.duration
                joined.mux(packet)


def _watched(folder: Path, *options: str, **environment: str) -> tuple[float, float, float]:
    """Train. Return the seconds, and the peaks in MB of all processes' memory and of scratch."""
    (scratch := folder / "scratch").mkdir(exist_ok=True)
    command = [TAGBAG, "train", "songs", "tags.csv", "-o", "model", "--min-clips=20", "--cores=2"]
    command += options
    environment = os.environ | UNCACHED | {"TMPDIR": str(scratch)} | environment
    start, memory, disk = perf_counter(), 0, 0
    with psutil.Popen(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.Error, OSError):  # a worker or a file has just gone
                family = [process, *process.children(recursive=True)]
                memory = max(memory, sum(each.memory_info().rss for each in family))
                disk = max(disk, megabytes(scratch))
            with suppress(psutil.TimeoutExpired):
                process.wait(2)
    if process.returncode:
        sys.exit("Training failed.")
    return perf_counter() - start, memory / 1e6, disk


def long_songs(data: Path) -> Iterator[dict]:
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        _songs(data, folder)
        before = _watched(folder, **first_release(folder / "release"))
        whole = _watched(folder, "--set=features.seconds=null")
        costs = {"0.1.0": before, "Now": _watched(folder), "Now, `features.seconds: null`": whole}
        for what, (seconds, memory, disk) in costs.items():
            yield {
                "Release": what,
                "Time (s)": seconds,
                "Speed-up (x)": before[0] / seconds,
                "All processes (MB)": memory,
                "Scratch (MB)": disk,
            }
