"""What hearing only excerpts of long songs costs, and what it saves.

    python benchmarks/excerpts.py SONGS SECONDS,SECONDS,... MODEL...

SONGS is a folder; its songs of three to six minutes are used. Each model hears them whole and under
each `features.seconds`. No labels are needed: the AUC is that against tags drawn with the
probabilities of the whole song, which therefore scores the most that is possible.
"""

import sys
from pathlib import Path
from time import process_time

import numpy as np

from tagbag import load_model
from tagbag.audio.folder import AUDIO_SUFFIXES, find_files
from tagbag.audio.identity import identify
from tagbag.features.extraction import extract, listen


def songs_in(folder: str) -> list[Path]:
    files = (Path(folder, file) for file in find_files(Path(folder), AUDIO_SUFFIXES))
    return [file for file in files if 180 <= identify(file).seconds <= 360]


def probabilities(model, songs: list[Path], seconds: float | None) -> tuple[np.ndarray, float]:
    """Return (songs, tags) probabilities, and the CPU seconds of a song."""
    features, rows = [each.changed(seconds=seconds) for each in model.features], []
    start = process_time()
    for song in songs:
        frames = [extract(*pair) for pair in zip(listen(song, features), features, strict=True)]
        rows.append(model.predict_from_vectors(model.pool_frames(frames, identify(song).hash)))
    return np.array(rows), (process_time() - start) / len(songs)


def expected_auc(truth: np.ndarray, scores: np.ndarray) -> float:
    pairs = truth[:, None] * (1 - truth) * ~np.eye(len(truth), dtype=bool)[..., None]
    ordered = (np.sign(scores[:, None] - scores) + 1) / 2
    return float(np.mean((pairs * ordered).sum(axis=(0, 1)) / pairs.sum(axis=(0, 1))))


def main(folder: str, limits: str, *models: str) -> None:
    songs = songs_in(folder)
    print(
        f"{len(songs)} songs of {np.mean([identify(s).seconds for s in songs]):.0f} s on average\n"
    )
    print("| Model | Heard (s) | AUC lost | Top five kept | Largest change | CPU (s a song) |")
    print("|---|--:|--:|--:|--:|--:|")
    for name in models:
        model = load_model(name)
        probabilities(model, songs[:1], 3)  # loading and compiling are not timed
        whole, cost = probabilities(model, songs, None)
        print(f"| {Path(name).stem} | all | | | | {cost:.2f} |")
        for seconds in map(float, limits.split(",")):
            heard, cost = probabilities(model, songs, seconds)
            lost = expected_auc(whole, whole) - expected_auc(whole, heard)
            both = zip(whole, heard, strict=True)
            kept = np.mean([len(model.top(one).keys() & model.top(other)) for one, other in both])
            change = np.abs(heard - whole).max(axis=1).mean()
            print(
                f"| | {seconds:g} | {lost:.4f} | {kept:.1f} | {change:.3f} | {cost:.2f} |",
                flush=True,
            )


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[3:] else sys.exit(__doc__)
