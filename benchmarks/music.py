"""Solver inputs made from real music."""

from collections import Counter
from functools import cache
from pathlib import Path

import numpy as np

from tagbag.dataset.reading import read_collection
from tagbag.features.extraction import extract, listen
from tagbag.features.pooling import POOLINGS
from tagbag.pipeline.recipe import resolve
from tagbag.settings.dataset import DataSetSettings
from tagbag.settings.words import Words
from tagbag.words import online
from tagbag.words.codebook import learn_codebook
from tagbag.words.coder import WordCoder
from tagbag.words.stacks import stack
from tagbag.words.whitening import fit_whitening, whiten

(PART,) = resolve("audio-words", {}, precomputed=False).parts
HELD_OUT = 8000


def four_q(data: Path) -> dict:
    """Return the data set entry of the 4Q half."""
    return {
        "audio": str(data / "4q/audios"),
        "tags": str(data / "4q/panda_dataset_taffc_metadata.csv"),
        "columns": {"clip": "Song", "tags": ["MoodsStr", "GenresStr"], "group": "Artist"},
        "min_clips": 20,
    }


@cache
def frames(data: Path) -> list[np.ndarray]:
    collection = read_collection(DataSetSettings.read(four_q(data)))
    paths = (Path(collection.root, clip.file) for clip in collection.clips)
    return [np.vstack([*extract(*listen(p, [PART.features]), PART.features)]) for p in paths]


@cache
def stacks(data: Path) -> np.ndarray:
    """Return shuffled stacks, 75 from each clip."""
    rng = np.random.default_rng(0)
    return rng.permutation(np.vstack([rng.choice(stack(clip, 4), 75) for clip in frames(data)]))


@cache
def _components(data: Path) -> tuple[np.ndarray, np.ndarray]:
    return fit_whitening(stacks(data), 0.99)


def white_frames(data: Path, dims: int) -> np.ndarray:
    mean, projection = _components(data)
    return whiten(stacks(data), mean, projection[:, :dims])


@cache
def atoms(data: Path, count: int, dims: int) -> np.ndarray:
    """Return a dictionary that has seen all frames but the last HELD_OUT."""
    seen = white_frames(data, dims)[:-HELD_OUT]
    return online.learn_dictionary(seen, seen[:count], dims**-0.5, steps=len(seen))


@cache
def codes(data: Path) -> list:
    coder = WordCoder(learn_codebook(stacks(data), Words(), 0, "fast"), Words(), 0)
    return [coder.encode([clip]) for clip in frames(data)]


def pooled(
    instances: list, clips: list, pooling: str, rows: int, tags: int
) -> tuple[np.ndarray, np.ndarray]:
    """Cut clips into as many equal excerpts as give ``rows``, each with its clip's tags."""
    pieces = -(-rows // len(clips))
    common = [tag for tag, _ in Counter(t for clip in clips for t in clip.tags).most_common(tags)]
    X, Y = [], []
    for values, clip in zip(instances, clips, strict=True):
        piece = np.arange(values.shape[0]) * pieces // values.shape[0]
        counts = (piece == np.unique(piece)[:, None]).astype(int)
        X += list(POOLINGS[pooling](values, counts)[:, 0])
        Y += [[tag in clip.tags for tag in common]] * len(counts)
    order = np.random.default_rng(0).permutation(len(X))[:rows]
    return np.array(X, np.float32)[order], np.array(Y)[order]


def word_vectors(data: Path, rows: int, tags: int) -> tuple[np.ndarray, np.ndarray]:
    return pooled(
        codes(data),
        read_collection(DataSetSettings.read(four_q(data))).clips,
        "sum-sqrt",
        rows,
        tags,
    )


def echonest_vectors(data: Path, rows: int, tags: int) -> tuple[np.ndarray, np.ndarray]:
    entry = {"precomputed": str(data / "msd/segments"), "tags": str(data / "msd/tags.csv")}
    clips = read_collection(DataSetSettings.read(entry)).clips
    segments = [np.load(data / "msd/segments" / clip.file).astype(np.float32) for clip in clips]
    X, Y = pooled(segments, clips, "mean-std", rows, tags)
    return (X - X.mean(axis=0)) / X.std(axis=0), Y
