"""The commands on a cached library of synthetic songs, and on one ten times as large.

    python benchmarks/library.py MODEL FOLDER [SONGS]

The songs are empty files whose results are put straight into a cache in FOLDER. A command that had
to read one would fail. A FOLDER that was filled before is used again.
"""

import os
import sys
from pathlib import Path

import numpy as np

import tagbag
from runs import TAGBAG, measure
from tagbag.dataset.synthetic import synthesise
from tagbag.pipeline.cache import Cache
from tagbag.pipeline.cached_file import known_contents, stamp_key
from tagbag.pipeline.model import Model
from tagbag.pipeline.streaming import result_key
from tagbag.stamps import stamp


def fill(model: Model, folder: Path, count: int) -> Path:
    """Make the library, ten songs to an album, and return its first song."""
    songs = [folder / f"{count}/album {n // 10}/{n % 10}.mp3" for n in range(count)]
    cache, rng = Cache.from_environment(), np.random.default_rng(count)
    key = result_key(model)
    if (content := known_contents(cache, [str(songs[-1])])) and cache.get(
        f"{value} {key}" for value in content.values()
    ):
        return songs[0]
    synthesise(folder / "real", clips=12, seed=0)
    real = next(one for one in model.stream(folder / "real/audio", cores=1) if not one.problem)
    entries = {}
    for song in songs:
        song.parent.mkdir(parents=True, exist_ok=True)
        song.touch()
        audio = rng.bytes(12).hex()
        parts = {str(n): v * rng.random(len(v), np.float32) for n, v in enumerate(real.vectors)}
        entries[stamp_key(str(song), stamp(song))] = {"hash": np.array(audio, "S")}
        entries[f"{audio} {key}"] = {"probabilities": rng.random(len(model.tags)) ** 4, **parts}
    cache.put(entries)
    return songs[0]


def main(model_file: str, place: str, songs: str = "20000") -> None:
    folder, name = Path(place).absolute(), os.path.abspath(model_file)
    os.environ["TAGBAG_CACHE"] = str(folder / "cache")
    model = tagbag.load_model(name)
    for count in (int(songs) // 10, int(songs)):
        song = fill(model, folder, count)
        for command, *arguments in (
            ("search", model.tags[0], "--not", model.tags[1], "--in", count),
            ("similar", song, "--in", count),
            ("suggest", count, "-o", "sheet.csv"),
            ("tag", count),
        ):
            cost = measure(TAGBAG, command, name, *arguments, cwd=folder)
            print(
                f"{command:8}{count:7,} songs {cost.wall:5.1f} s {cost.peak_mb:5.0f} MB", flush=True
            )


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[2:] else sys.exit(__doc__)
