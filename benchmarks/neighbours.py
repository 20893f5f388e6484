"""How many tags a song of 4Q shares with the ten that `tagbag similar` finds for it.

    python benchmarks/neighbours.py DATA [RECIPE]

A model is fitted to four folds of artists. Songs and neighbours both come from the fifth, and a
neighbour is never by the song's artist. Each seed deals the folds anew.
"""

import sys
from collections import defaultdict
from itertools import product
from pathlib import Path

import numpy as np

from labelled import FOLDS, four_q, interval
from tagbag import Tagger
from tagbag.dataset.folds import assign_folds
from tagbag.library.similarity import distances, nearest
from tagbag.pipeline.analysis import analysed
from tagbag.pipeline.ready import PENULTIMATE
from tagbag.pipeline.recipe import resolve

SEEDS, NEIGHBOURS = range(10, 15), 10
BASELINE = "cosine on musicnn's penultimate layer"


def main(data: str, recipe: str = "fusion-musicnn") -> None:
    paths, Y, artists = four_q(Path(data))
    common = Y.astype(float) @ Y.T
    counts = np.diag(common)[:, None]
    measures = {
        "share of the song's tags": common / np.maximum(counts, 1),
        "share of the pair's tags": common / np.maximum(counts + counts.T - common, 1),
    }
    with analysed(paths, [resolve("fusion-musicnn").parts[0].features]) as clips:
        penultimate = np.array([clip.frames(0).mean(axis=0)[:PENULTIMATE] for clip in clips])
    by_cosine = distances([penultimate], [penultimate])
    weights = defaultdict(lambda: np.zeros(common.shape))
    for seed, fold in product(SEEDS, range(FOLDS)):
        held = assign_folds(Y, artists, FOLDS, seed) == fold
        tagger = Tagger(recipe, cores=1).fit(np.array(paths)[~held], Y[~held], artists[~held])
        results = tagger.model_.stream(np.array(paths)[held], cores=1)
        tagged = {paths.index(one.path): one for one in results if not one.problem}
        for song in tagged:
            others = np.array([at for at in tagged if artists[at] != artists[song]])
            library = [tagged[at] for at in others]
            found = nearest(tagged[song], library, tagger.model_.features, NEIGHBOURS)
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
