"""A codebook: the whitening, the dictionary and the penalty that turn frames into audio words."""

from collections.abc import Iterable

import numpy as np

from tagbag.draws import choose
from tagbag.errors import TagbagError
from tagbag.kinds import implementation
from tagbag.settings.words import Words
from tagbag.words.stacks import Frames, stack, stack_count, stack_hop
from tagbag.words.whitening import fit_whitening, whiten

Codebook = dict[str, np.ndarray]


def sample_stacks(
    clips: Iterable[tuple[str, Frames]], count: int, words: Words, seed: int
) -> np.ndarray:
    """Draw about ``words.sample`` stacks equally from ``count`` clips, and shuffle them.

    Each clip is the hash of its audio and its frames. Their order does not matter.
    """
    depth, quota, drawn = words.stack, -(-words.sample // count), {}
    for content, frames in clips:
        starts = choose((seed, "sample", content), [0], stack_count(len(frames), depth), quota)[0]
        starts = (starts * stack_hop(depth)).tolist()
        if len(frames) < 16 * depth * len(starts):  # one read is then faster than many
            frames = frames[:]
        pieces = [frames[at : at + depth] for at in starts]
        drawn[content] = np.array(
            [p.ravel() if len(p) == depth else stack(p, depth)[0] for p in pieces]
        )
    if len({stacks.shape[1] for stacks in drawn.values()}) > 1:
        raise TagbagError("The extractor must return the same number of dims for every clip.")
    total, dims = sum(map(len, drawn.values())), next(iter(drawn.values())).shape[1]
    places = np.argsort(choose((seed, "shuffle"), [0], total, total)[0])
    shuffled = np.empty((min(total, words.sample), dims), np.float32)
    for content in sorted(drawn):
        stacks = drawn.pop(content)
        own, places = np.split(places, [len(stacks)])
        shuffled[own[own < words.sample]] = stacks[own < words.sample]
    return shuffled


def learn_codebook(stacks: np.ndarray, words: Words, seed: int, solver: str) -> Codebook:
    """Fit to shuffled (stacks, dims) rows. The first ones, slightly jittered, start the atoms."""
    if np.isnan(stacks.sum()):
        raise TagbagError("Audio words cannot be made of frames with missing values (NaN).")
    mean, projection = fit_whitening(stacks, words.variance)
    white = whiten(stacks, mean, projection)
    penalty = words.penalty / np.sqrt(white.shape[1])
    start = np.resize(white, (words.atoms, white.shape[1]))
    start += np.random.default_rng(seed).normal(0, 0.1 * penalty, start.shape)
    start /= np.linalg.norm(start, axis=1, keepdims=True)
    learn = implementation("learner", solver)
    atoms = learn(white, start, float(penalty), steps=round(words.passes * len(white)))
    return {"mean": mean, "projection": projection, "atoms": atoms, "penalty": np.array(penalty)}
