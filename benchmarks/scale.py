"""Each interface on 2,000 and on 20,000 synthetic one-second clips, whose scores mean nothing."""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import soundfile

from runs import TAGBAG, Cost, measure, workflow
from tagbag.dataset.cells import write_csv

RATE, NOTES, SIZES = 8000, 20, (2000, 20_000)
DATASET = {"audio": "audio", "tags": ["low.csv", "high.csv"]}
SMALL = {"features.rate": RATE, "features.window": 512, "features.bands": 32, "features.atoms": 128}
EXPERIMENT = {"name": "e", "dataset": "d", "set": SMALL}


def chords(folder: Path, count: int) -> None:
    """Write clips whose tags are their notes. The high notes of half of them are unknown."""
    (folder / "audio").mkdir(parents=True)
    rng, time = np.random.default_rng(count), np.arange(RATE) / RATE
    tones = np.sin(2 * np.pi * np.outer(220 * 1.12 ** np.arange(NOTES), time))
    Y = rng.random((count, NOTES)) < 0.3
    for clip, notes in enumerate(Y):
        swell = rng.random((NOTES, 10)).repeat(RATE // 10, axis=1)
        signal = notes @ (tones * swell) / 15 + rng.normal(0, 0.1, RATE)
        soundfile.write(folder / f"audio/{clip}.flac", signal.clip(-1, 1), RATE)
    tags, half = [f"note {note}" for note in range(NOTES)], NOTES // 2
    low = ([clip, f"artist {clip // 5}", *Y[clip, :half].astype(int)] for clip in range(count))
    write_csv(folder / "low.csv", ["clip", "artist", *tags[:half]], low)
    high = ([clip, *Y[clip, half:].astype(int)] for clip in range(0, count, 2))
    write_csv(folder / "high.csv", ["clip", *tags[half:]], high)
    for name in ("a", "b"):
        guesses = (Y + rng.normal(0, 1, Y.shape))[:, :half]
        rows = ([clip, *row] for clip, row in enumerate((1 / (1 + np.exp(-guesses))).round(4)))
        write_csv(folder / f"{name}.csv", ["path", *tags[:half]], rows)


def _research(folder: Path) -> Iterator[tuple[str, Cost]]:
    config = {"datasets": {"d": DATASET}, "experiments": [EXPERIMENT]}
    yield "The workflow, with unknown labels", workflow(folder, config)
    yield "A run with nothing to do", workflow(folder, config)
    (folder / (page := "results/experiments/e/listen.html")).unlink()
    yield "`listen.html` alone", workflow(folder, config, page)
    config["experiments"] = [EXPERIMENT | {"train_share": [0.5], "degrade": ["noise-15"]}]
    yield "Adding a training share and a degradation", workflow(folder, config)


def _commands(model: Path, folder: Path) -> Iterator[tuple[str, Cost]]:
    cache = {"TAGBAG_CACHE": str(folder / "cache")}
    run = partial(measure, TAGBAG, cwd=folder, **cache)
    yield "`check`, which finds copies", run("check", "audio", *DATASET["tags"])
    yield "`score`, two systems", run("score", "low.csv", "a.csv", "b.csv")
    yield "`tag`, which fills the cache", run("tag", model, "audio")
    yield "`tag` again", run("tag", model, "audio")
    code = "import sys, tagbag; tagbag.load_model(sys.argv[1]).tag('audio')"
    yield "The same in Python", measure(sys.executable, "-c", code, model, cwd=folder, **cache)
    yield "`search`", run("search", model, "note 0", "--not", "note 1", "--in", "audio")
    yield "`similar`", run("similar", model, "audio/0.flac", "--in", "audio")
    yield "`suggest`", run("suggest", model, "audio", "-o", "sheet.csv")
    write = "--threshold=0.2", "--write=mood", "--yes"  # so low that every file gets tags
    yield "`tag --write`", run("tag", model, "audio", *write)
    yield "`undo`", run("undo", "audio", "--yes")


def _at_both_sizes(costs: Callable[[Path], Iterator[tuple[str, Cost]]]) -> Iterator[dict]:
    found = []
    for count in SIZES:
        with TemporaryDirectory() as scratch:
            chords(Path(scratch), count)
            found.append(dict(costs(Path(scratch))))
    for what, small in found[0].items():
        large = found[1][what]
        yield {
            "What": what,
            "2,000 clips (s)": small.wall,
            "20,000 clips (s)": large.wall,
            "Growth (x)": large.wall / small.wall,
            "Largest process (MB)": large.peak_mb,
        }


def research(_data: Path) -> Iterator[dict]:
    with TemporaryDirectory() as scratch:
        chords(Path(scratch), 300)
        list(_research(Path(scratch)))  # compiles
    yield from _at_both_sizes(_research)


def commands(_data: Path) -> Iterator[dict]:
    with TemporaryDirectory() as scratch:
        chords(folder := Path(scratch), 300)
        learn = "audio", *DATASET["tags"], "--recipe=audio-words", "-o", "model"
        measure(TAGBAG, "train", *learn, cwd=folder, TAGBAG_CACHE_GB="0")
        yield from _at_both_sizes(partial(_commands, folder / "model"))
