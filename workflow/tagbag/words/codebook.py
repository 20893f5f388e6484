"""A codebook: the whitening, the dictionary and the penalty that turn frames into audio words."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from tagbag.draws import choose
from tagbag.kinds import implementation
from tagbag.shards import read_shards
from tagbag.words.stacks import stack, stack_count, stack_hop
from tagbag.words.whitening import fit_whitening, whiten


def sample_stacks(
    shards: list[str], contents: Mapping[str, str], settings: dict[str, Any]
) -> np.ndarray:
    """Draw about ``sample`` stacks, equally from the clips named in ``contents``, and shuffle them.

    The result depends on the clips' contents and the seed, not on their names or shards.
    """
    depth, seed = settings["stack"], settings["seed"]
    quota = -(-settings["sample"] // len(contents))
    drawn = {}
    for shard in read_shards(shards):
        for name in filter(contents.__contains__, shard):
            count = stack_count(shard.length(name), depth)
            starts = choose((seed, "sample", contents[name]), [0], count, quota)[0]
            drawn[contents[name]] = [
                shard.read(name, at, at + depth) for at in (starts * stack_hop(depth)).tolist()
            ]
    pieces = [piece for content in sorted(drawn) for piece in drawn[content]]
    order = choose((seed, "shuffle"), [0], len(pieces), settings["sample"])[0]
    rows = [pieces[at] if len(pieces[at]) == depth else stack(pieces[at], depth) for at in order]
    return np.array([row.ravel() for row in rows], np.float32)


def learn_codebook(stacks: np.ndarray, settings: dict[str, Any]) -> dict[str, np.ndarray]:
    """Fit to shuffled (stacks, dims) rows. The first ones, slightly jittered, start the atoms."""
    mean, projection = fit_whitening(stacks, settings["variance"])
    white = whiten(stacks, mean, projection)
    penalty = settings["penalty"] / np.sqrt(white.shape[1])
    start = np.resize(white, (settings["atoms"], white.shape[1]))
    start += np.random.default_rng(settings["seed"]).normal(0, 0.1 * penalty, start.shape)
    start /= np.linalg.norm(start, axis=1, keepdims=True)
    learn = implementation("learner", settings["solver"]).learn_dictionary
    atoms = learn(white, start, float(penalty), steps=round(settings["passes"] * len(white)))
    return {"mean": mean, "projection": projection, "atoms": atoms, "penalty": np.array(penalty)}
