"""Simulate how often the 95% intervals hold the true score.

Each trial draws a new test set of artists and clips from one made-up world and scores two fixed
systems on it. The true score is the mean over all trials.
"""

import argparse
from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np

from tagbag.evaluation.bootstrap import interval
from tagbag.evaluation.cell import Predictions, evaluate


@dataclass(frozen=True)
class World:
    groups: int
    mean_size: float  # clips per group
    tags: int
    rarest: float  # share of clips with the rarest tag
    commonest: float
    folds: int = 5


WORLDS = {
    "grouped": World(groups=150, mean_size=3, tags=60, rarest=0.045, commonest=0.3),
    "rare tags": World(groups=150, mean_size=3, tags=30, rarest=0.01, commonest=0.1),
    "small": World(groups=30, mean_size=4, tags=16, rarest=0.1, commonest=0.4, folds=3),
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

    def affinity(gain: float) -> np.ndarray:
        evidence = gain * skill * latent + shared + 0.3 * noise()
        return 1 / (1 + np.exp(1.8 * cuts - 0.7 * evidence))

    first = Predictions(
        clips=np.arange(len(groups)),
        folds=groups % world.folds,
        groups=groups,
        tags=np.arange(world.tags),
        truth=latent > cuts,
        affinity=affinity(1.0),
        priors=np.tile(shares, (len(groups), 1)),
        prior_fallbacks={},
        probabilities=True,
    )
    return first, replace(first, affinity=affinity(1.1))


def coverage(world: World, trials: int, seed: int = 0) -> dict[str, tuple[float, float]]:
    """Per metric, the share of single and of paired intervals that hold the true value."""
    random = np.random.default_rng(seed)
    found: dict[str, list] = {}
    for _ in range(trials):
        first, second = map(evaluate, draw(world, random))
        pairs = {
            name: (first.replicates[name], second.replicates[name]) for name in first.replicates
        }
        for name, tag in (("rarest", 0), ("commonest", -1)):
            pairs[f"rauc of the {name} tag"] = (
                first.tag_replicates[:, tag],
                second.tag_replicates[:, tag],
            )
        for name, (one, other) in pairs.items():
            found.setdefault(name, []).append(
                [interval(one, first.degrees), interval(other - one, first.degrees)]
            )
    rates = {}
    for name, intervals in found.items():
        estimate, low, high = np.array(intervals).T
        true = np.nanmean(estimate, axis=1, keepdims=True)
        single, paired = ((low <= true) & (true <= high)).sum(1) / np.isfinite(low).sum(1)
        rates[name] = (single, paired)
    return rates


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=400)
    trials = parser.parse_args().trials
    rates = {name: coverage(world, trials) for name, world in WORLDS.items()}
    print(f"Coverage, single / paired, over {trials} simulated test sets\n")
    print("| Metric | " + " | ".join(rates) + " |\n|---|" + "---|" * len(rates))
    for metric in rates["grouped"]:
        cells = ("{:.2f} / {:.2f}".format(*world[metric]) for world in rates.values())
        print(f"| {metric} | " + " | ".join(cells) + " |")


if __name__ == "__main__":
    main()
