"""Choosing the songs to label next: those that best stand for what the labelled ones do not."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from tagbag.dataset.reading import label_clips
from tagbag.pipeline.streaming import Tagged
from tagbag.settings.dataset import DataSetSettings

SAMPLE = 3000  # songs of each kind that are compared, all with all


def common_folder(folders: Iterable[str]) -> str:
    return os.path.commonpath([*map(os.path.abspath, set(folders))])


def labelled_files(files: Sequence[str], settings: DataSetSettings, root: str) -> set[str]:
    """Return those of the files, all under ``root``, on which `train` would know some tag."""
    by_path = {os.path.relpath(file, root): file for file in files}
    return {by_path[clip.file] for clip in label_clips([*by_path], settings, Path(root)).clips}


def suggestions(songs: Sequence[Tagged], labelled: set[str], count: int) -> list[Tagged]:
    """Return the songs to label next. Files with the same audio are one song."""
    done = {song.content for song in songs if song.path in labelled}
    # `train` takes no file whose name is not UTF-8.
    usable = (song for song in songs if song.path.encode(errors="replace").decode() == song.path)
    by_content = {song.content: song for song in reversed([*usable])}
    ordered = [by_content[content] for content in sorted(by_content)]
    parts = [np.array(part) for part in zip(*(song.vectors for song in ordered), strict=True)]
    chosen = choose(parts, np.array([song.content in done for song in ordered], bool), count)
    return [ordered[at] for at in chosen]


def choose(parts: Sequence[np.ndarray], labelled: np.ndarray, count: int) -> np.ndarray:
    """Return the rows of up to ``count`` unlabelled songs, the most useful first.

    Each is the one that most lowers the sum, over unlabelled songs, of the squared distance to the
    nearest song that is labelled or chosen. So a typical song of an unlabelled style comes before
    an oddity.

    Parameters
    ----------
    parts : sequence of (songs, dims) arrays
        Pooled features. The rows are in order of their hashes, so the first are a random sample.
    labelled : (songs,) bool
    """
    pool = np.flatnonzero(~labelled)[: max(SAMPLE, count)]
    if not len(pool):
        return pool
    rows = np.concatenate([pool, np.flatnonzero(labelled)[:SAMPLE]])
    points = np.hstack([_scaled(part[rows]) for part in parts])
    lengths = np.vecdot(points, points)
    squared = lengths[: len(pool), None] + lengths - 2 * points[: len(pool)] @ points.T
    among, to_labelled = np.hsplit(squared, [len(pool)])
    nearest = to_labelled.min(axis=1, initial=squared.max())

    def gains(songs: np.ndarray) -> np.ndarray:
        return np.maximum(nearest[songs, None] - among[songs], 0).sum(axis=0, dtype=float)

    chosen, gain = [], gains(np.arange(len(pool)))
    for _ in range(min(count, len(pool))):
        chosen.append(best := gain.argmax())
        nearer = np.flatnonzero(among[:, best] < nearest)
        gain -= gains(nearer)
        nearest[nearer] = among[nearer, best]
        gain += gains(nearer)
        gain[best] = -np.inf
    return pool[chosen]


def _scaled(X: np.ndarray) -> np.ndarray:
    """Return z-scores with their heavy tails drawn in, and a total variance of one."""
    X = np.ma.masked_invalid(X)
    scores = np.arcsinh(((X - X.mean(axis=0)) / X.std(axis=0)).filled(0), dtype=np.float32)
    return scores / np.float32(max(scores.var(axis=0).sum(), 1e-30) ** 0.5)
