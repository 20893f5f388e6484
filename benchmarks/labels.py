"""What unknown labels, copies and metadata do to the scores, on 4Q.

python benchmarks/labels.py DATA [unknown] [copies] [metadata]
"""

import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from mediafile import MediaFile
from sklearn.metrics import roc_auc_score

import music
import tagbag
from tagbag.classifiers.multitag import Labels
from tagbag.dataset.cells import write_csv
from tagbag.dataset.reading import read_collection
from tagbag.dataset.splitting import labels_of, make_splits
from tagbag.dataset.tables import read_table
from tagbag.pipeline.analysis import analysed
from tagbag.pipeline.checking import inspect_collection
from tagbag.pipeline.fitting import Fitting
from tagbag.pipeline.recipe import resolve
from tagbag.settings.dataset import DataSetSettings

TEXTURE = {"features.kind": "texture", "pooling": "mean"}
DRAWS, BINS = 3, 10


def opened(entry: dict):
    collection = read_collection(DataSetSettings.read(entry))
    return collection, make_splits(collection, inspect_collection(collection, 1, None), 5, 0)


def out_of_fold(recipe, clips, labels, splits, kept=None) -> np.ndarray:
    """Predict for every clip, from those training clips that are ``kept``."""
    fitting = Fitting(recipe, clips, labels, [*map(str, range(labels.Y.shape[1]))])
    found = np.zeros(labels.Y.shape)
    for fold, test in splits.test.items():
        train = [clip for clip in splits.train[fold] if kept is None or kept[clip]]
        found[test] = fitting.test(train, test).members.mean(axis=(0, 1))
    return found


def calibration_error(truth: np.ndarray, found: np.ndarray) -> float:
    bins = np.minimum(found * BINS, BINS - 1).astype(int).ravel()
    return np.abs(np.bincount(bins, (found - truth).ravel())).sum() / truth.size


def unknown(data: Path) -> None:
    """Hide the moods of a random half in training, and score against all the true labels."""
    entry = music.four_q(data) | {"blank": "negative"}
    collection, splits = opened(entry)
    own, files = labels_of(collection, splits), {clip.name: clip.file for clip in collection.clips}
    table = read_table(entry["tags"])
    genres = ";".join(table.column(table.index("GenresStr", ""))).split(";")
    mood = ~np.isin(own.tags, [genre.strip() for genre in genres])
    full = Labels(own.Y, own.known, np.array(splits.groups), np.array(splits.contents))
    print(f"{len(own.Y)} clips, {mood.sum()} moods, {(~mood).sum()} genres")
    print("classifier, training labels: mood calibration error, mean p, Brier; genre AUC")
    paths = [Path(collection.root, files[name]) for name in splits.names]
    with analysed(paths, [resolve("echonest", TEXTURE).parts[0].features], cores=1) as clips:
        for kind in ("kernel", "svm"):
            recipe = resolve("echonest", TEXTURE | {"classifier.kind": kind})
            runs = {"all": [out_of_fold(recipe, clips, full, splits)]}
            for seed in range(DRAWS):
                kept = np.random.default_rng(seed).permutation(len(clips)) % 2 == 0
                known = kept[:, None] | ~mood
                cases = {
                    "hidden": (replace(full, Y=own.Y & known, known=known), None),
                    "rows deleted": (full, kept),
                    "blank: negative": (replace(full, Y=own.Y & known), None),
                }
                for name, (labels, rows) in cases.items():
                    runs.setdefault(name, []).append(
                        out_of_fold(recipe, clips, labels, splits, rows)
                    )
            for name, found in runs.items():
                scores = [
                    (
                        calibration_error(own.Y[:, mood], p[:, mood]),
                        p[:, mood].mean(),
                        np.mean((p - own.Y)[:, mood] ** 2),
                        np.mean(
                            [
                                roc_auc_score(own.Y[test, tag], p[test, tag])
                                for test in splits.test.values()
                                for tag in np.flatnonzero(~mood & own.Y[test].any(axis=0))
                            ]
                        ),
                    )
                    for p in found
                ]
                print(f"{kind}, {name}:", *np.mean(scores, axis=0).round(4), flush=True)
    print(f"true share of moods {own.Y[:, mood].mean():.4f}; near-copies {splits.near_copies}")


def copies(data: Path) -> None:
    """Forty songs with random tags, each as FLAC and as a quieter, later MP3. Needs ffmpeg."""
    songs = sorted((data / "4q" / "audios").glob("*.mp3"))[3::11][:40]
    forms = {"flac": [], "mp3": ["-b:a", "64k", "-af", "volume=-6dB,adelay=700:all=1"]}
    with TemporaryDirectory() as scratch:
        for song in songs:
            for suffix, options in forms.items():
                copy = f"{scratch}/{song.stem}.{suffix}"
                command = ["ffmpeg", "-v", "error", "-t", "12", "-i", song, *options, copy]
                subprocess.run(command, check=True)
        for seed in range(DRAWS):
            Y = np.random.default_rng(seed).integers(2, size=(len(songs), 10))
            rows = [
                (f"{s.stem}.{form}", *y) for s, y in zip(songs, Y, strict=True) for form in forms
            ]
            write_csv(f"{scratch}/tags.csv", ["clip", *"ABCDEGHIJK"], rows)
            overrides = TEXTURE | {"classifier.kind": "kernel"}
            files = scratch, f"{scratch}/tags.csv", f"{scratch}/m.tagbag"
            found = tagbag.train(*files, recipe="echonest", overrides=overrides, cores=1)
            print(f"{found.clips} clips, {found.labels.groups} groups, AUC", found.scores["rauc"])


def metadata(data: Path) -> None:
    """Edit the ID3 tags of three files and reverse the rows, and compare the splits."""
    entry = music.four_q(data)
    before = opened(entry)[1]
    with TemporaryDirectory() as scratch:
        shutil.copytree(entry["audio"], f"{scratch}/audio", copy_function=shutil.copyfile)
        for path in sorted(Path(scratch, "audio").glob("*.mp3"))[::150]:
            media = MediaFile(path)
            media.comments = "edited"
            media.save()
        table = read_table(entry["tags"])
        write_csv(f"{scratch}/tags.csv", table.header, table.rows[::-1])
        after = opened(entry | {"audio": f"{scratch}/audio", "tags": f"{scratch}/tags.csv"})[1]
    moved = len(set(before.table()[1]) - set(after.table()[1]))
    print(f"{moved} of {len(before.names)} clips moved; all else equal: {before == after}")
    print(f"{len(set(before.groups))} groups, {before.near_copies} near-copies")


if __name__ == "__main__":
    for trial in (unknown, copies, metadata):
        if trial.__name__ in sys.argv[2:] or len(sys.argv) == 2:
            trial(Path(sys.argv[1]).resolve())
