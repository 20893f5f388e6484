"""Simulate how often the 95% intervals hold the true score.

Each trial draws a new test set of artists and clips from one made-up world and scores two fixed
systems on it. The true score is the mean over all trials.
"""

import argparse
from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np

from tagbag.evaluation.cell import Predictions, evaluate
from tagbag.evaluation.intervals import differences, score_estimates, tag_estimates
from tagbag.evaluation.metrics import METRICS


@dataclass(frozen=True)
class World:
    groups: int
    mean_size: float  # clips per group
    tags: int
    rarest: float  # share of clips with the rarest tag
    commonest: float
    folds: int = 5
    classes: bool = False  # one tag a clip, which its group decides


WORLDS = {
    "grouped": World(groups=150, mean_size=3, tags=60, rarest=0.045, commonest=0.3),
    "rare tags": World(groups=150, mean_size=3, tags=30, rarest=0.01, commonest=0.1),
    "small": World(groups=30, mean_size=4, tags=16, rarest=0.1, commonest=0.4, folds=3),
    "classes": World(groups=60, mean_size=4, tags=5, rarest=0.1, commonest=0.35, classes=True),
    "few artists": World(12, mean_size=4, tags=2, rarest=0.4, commonest=0.6, folds=3, classes=True),
}


def draw(world: World, random: np.random.Generator) -> tuple[Predictions, Predictions]:
    """One test set, with two systems' predictions. Groups share half of every variance."""
    groups = np.repeat(np.arange(world.groups), random.geometric(1 / world.mean_size, world.groups))

    def noise() -> np.ndarray:
        # The common factor makes tags co-occur and errors go together, as they do in music.
        by_group, by_clip = (
            0.5 * random.normal(size=(n, 1)) + 0.75**0.5 * random.normal(size=(n, world.tags))
            for n in (world.groups, len(groups))
        )
        return (by_group[groups] + by_clip) / 2**0.5

    shares = np.geomspace(world.rarest, world.commonest, world.tags)
    cuts = np.array([NormalDist().inv_cdf(1 - share) for share in shares])
    skill = np.resize([0.3, 0.6, 0.9], world.tags)
    latent, shared = noise(), noise()
    truth = latent > cuts
    if world.classes:
        of_group = random.choice(world.tags, world.groups, p=shares / shares.sum())
        truth = np.eye(world.tags, dtype=bool)[of_group[groups]]
        latent = 3 * truth - 1.0

    def affinity(gain: float) -> np.ndarray:
        evidence = gain * skill * latent + shared + 0.3 * noise()
        return 1 / (1 + np.exp(1.8 * cuts - 0.7 * evidence))

    first = Predictions(
        clips=np.arange(len(groups)),
        folds=groups % world.folds,
        groups=groups,
        tags=np.arange(world.tags),
        truth=truth,
        affinity=affinity(1.0),
        priors=np.tile(shares, (len(groups), 1)),
        prior_fallbacks={},
        probabilities=True,
    )
    return first, replace(first, affinity=affinity(1.1))


def coverage(world: World, trials: int, seed: int = 0) -> dict[str, tuple[float, float]]:
    """Per metric, the share of single and of paired intervals that hold the true value.

    It is of the intervals that are given, and NaN if fewer than a tenth of them are.
    """
    random = np.random.default_rng(seed)
    found: dict[str, list] = {}
    for _ in range(trials):
        first, second = map(evaluate, draw(world, random))
        held_out = first.predictions.held_out()
        singles = score_estimates(first.replicates, held_out)
        pairs = differences(second.replicates, first.replicates, held_out, held_out)
        rows = {
            name: ([singles[name]], [pairs[name]])
            for name in singles
            if METRICS[name].says_something(held_out)
        }
        own = tag_estimates(first.tag_replicates, held_out, paired=False)
        gains = tag_estimates(second.tag_replicates - first.tag_replicates, held_out, paired=True)
        rows["rauc of one tag"] = own, gains
        rows["rauc of the rarest tag"] = own[:1], gains[:1]
        for name, sides in rows.items():
            found.setdefault(name, []).append([[each.interval for each in side] for side in sides])
    rates = {}
    for name, intervals in found.items():
        estimate, low, high = np.moveaxis(intervals, -1, 0)  # each (trials, 2, tags)
        true = np.nanmean(estimate, axis=0)
        held, given = (x.mean(axis=(0, 2)) for x in ((low <= true) & (true <= high), low <= high))
        rates[name] = tuple(held / np.where(given >= 0.1, given, np.nan))
    return rates


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=400)
    parser.add_argument("--worlds", nargs="+", choices=WORLDS, default=list(WORLDS))
    given = parser.parse_args()
    rates = {name: coverage(WORLDS[name], given.trials) for name in given.worlds}
    print(f"Coverage, single / paired, over {given.trials} simulated test sets\n")
    print("| Metric | " + " | ".join(rates) + " |\n|---|" + "---|" * len(rates))
    for metric in [*METRICS, "rauc of one tag", "rauc of the rarest tag"]:
        cells = (
            "{:.2f} / {:.2f}".format(*world[metric]) if metric in world else ""
            for world in rates.values()
        )
        print(f"| {metric} | " + " | ".join(cells).replace("nan", "none") + " |")


if __name__ == "__main__":
    main()
