"""How many tags a song of 4Q shares with the ten that `tagbag similar` finds for it.

    python benchmarks/neighbours.py DATA [RECIPE]

A model is fitted to four folds of artists. Songs and neighbours both come from the fifth, and a
neighbour is never by the song's artist. Each seed deals the folds anew.
"""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

from labelled import FOLDS, four_q, interval
from tagbag.dataset.folds import assign_folds
from tagbag.library.similarity import distances, nearest
from tagbag.pipeline.analysis import analysed
from tagbag.pipeline.fitting import fit_clips
from tagbag.pipeline.ready import PENULTIMATE
from tagbag.pipeline.recipe import resolve

SEEDS, NEIGHBOURS = range(10, 15), 10
BASELINE = "cosine on musicnn's penultimate layer"


def main(data: str, name: str = "fusion-musicnn") -> None:
    paths, Y, tags, artists = four_q(Path(data))
    common = Y.astype(float) @ Y.T
    counts = np.diag(common)[:, None]
    measures = {
        "share of the song's tags": common / np.maximum(counts, 1),
        "share of the pair's tags": common / np.maximum(counts + counts.T - common, 1),
    }
    with analysed(paths, [resolve("fusion-musicnn").parts[0].features]) as clips:
        penultimate = np.array([clip.frames(0).mean(axis=0)[:PENULTIMATE] for clip in clips])
    by_cosine = distances([penultimate], [penultimate])
    recipe, weights = resolve(name), defaultdict(lambda: np.zeros(common.shape))
    with analysed(paths, [part.features for part in recipe.parts]) as clips:
        for seed in SEEDS:
            folds = assign_folds(Y, artists, FOLDS, seed)
            for fold in range(FOLDS):
                train, test = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
                model = fit_clips(
                    recipe,
                    *([each[at] for at in train] for each in (paths, clips)),
                    Y[train],
                    tags,
                    artists[train],
                    cores=1,
                )
                tagged = dict(
                    zip(test, model.stream([paths[at] for at in test], cores=1), strict=True)
                )
                for song in (at for at in test if not tagged[at].problem):
                    others = test[artists[test] != artists[song]]
                    library = [tagged[at] for at in others if not tagged[at].problem]
                    found = nearest(tagged[song], library, model.features, NEIGHBOURS)
                    for rule, chosen in {
                        "chance": others,
                        BASELINE: others[np.argsort(by_cosine[song, others])[:NEIGHBOURS]],
                        "similar": [paths.index(path) for path in found],
                    }.items():
                        weights[rule][song, chosen] += 1 / len(chosen)
    songs = Y.any(axis=1) & weights["similar"].any(axis=1)
    for measure, shares in measures.items():
        print(f"{measure}, on {songs.sum()} songs; 95% intervals over artists")
        scores = {rule: np.average(shares[songs], 1, w[songs]) for rule, w in weights.items()}
        for rule, values in scores.items():
            print(f"  {rule:40}{values.mean():.3f}")
        gain = interval(scores["similar"] - scores[BASELINE], artists[songs])
        print(f"  {'similar minus cosine':40}{gain}")


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[1:] else sys.exit(__doc__)
