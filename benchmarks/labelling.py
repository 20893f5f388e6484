"""AUC on 4Q against the number of labelled songs, for several ways of choosing them.

    python benchmarks/labelling.py DATA

Each run holds out one fold of artists, starts from the same random songs of the others, and adds
twenty at a time. Each seed deals the folds and the first songs anew.
"""

import sys
from collections import defaultdict
from itertools import product
from pathlib import Path

import numpy as np
from scipy.special import entr

from labelled import FOLDS, four_q, interval
from tagbag import Tagger
from tagbag.classifiers.bagging import Bagging
from tagbag.classifiers.multitag import Labels
from tagbag.classifiers.rows import tag_auc
from tagbag.combining import affinity
from tagbag.dataset.folds import assign_folds
from tagbag.library.suggestions import choose
from tagbag.pipeline.analysis import analysed
from tagbag.pipeline.bags import TrainingSet, members
from tagbag.pipeline.fitting import pool_clips
from tagbag.pipeline.recipe import resolve

SEEDS, SIZES, STEP = range(10, 15), range(40, 161, 20), 20
RULES = ("random", "suggest", "least certain")


def main(data: str) -> None:
    paths, Y, artists = four_q(Path(data))
    recipe, curves = resolve("fusion-musicnn"), defaultdict(list)
    with analysed(paths, [part.features for part in recipe.parts]) as clips:
        # This recipe's pooling learns nothing, so one model's vectors serve all.
        pooled = pool_clips(Tagger(recipe.name).fit(paths, Y).model_.vectors, clips, 1)
    parts = [np.vstack([clip[part][0] for clip in pooled]) for part in range(len(recipe.parts))]
    labels = Labels(Y, np.ones_like(Y), artists, np.array([clip.content for clip in clips]))

    def probabilities(labelled: np.ndarray) -> np.ndarray:
        training = TrainingSet(recipe.learner(0), labels, labelled)
        states = list(training.fit(pooled, Bagging(), range(1), training.choose(pooled)))
        return affinity(members(recipe.classifier, states, pooled), "probability")

    for seed, fold, rule in product(SEEDS, range(FOLDS), RULES):
        test = assign_folds(Y, artists, FOLDS, seed) == fold
        pool = np.random.default_rng([seed, fold]).permutation(np.flatnonzero(~test))
        labelled, curve = np.arange(len(pool)) < SIZES[0], []
        for _ in SIZES:
            P = probabilities(pool[labelled])
            curve.append(np.nanmean(tag_auc(Y[test], P[test], labels.known[test])))
            if rule == "suggest":
                labelled[choose([part[pool] for part in parts], labelled, STEP)] = True
            else:
                doubt = (entr(P) + entr(1 - P)).sum(axis=1)[pool] * (rule != "random")
                order = np.argsort(-doubt, kind="stable")
                labelled[order[~labelled[order]][:STEP]] = True
        curves[rule].append(curve)
    print(f"{'labelled songs':16}", *(f"{size:5}" for size in SIZES), " mean gain over random")
    for rule, runs in curves.items():
        gains = (np.array(runs) - curves["random"])[:, 1:].mean(axis=1)
        gain = "" if rule == "random" else interval(gains, np.arange(len(gains)))
        print(f"{rule:16}", *(f"{auc:.3f}" for auc in np.mean(runs, axis=0)), "", gain)


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[1:] else sys.exit(__doc__)
