"""From affinities to yes or no. Tied affinities are always treated alike."""

import numpy as np

from tagbag.ranks import tie_bounds


def top_tags(affinity: np.ndarray, count: int) -> np.ndarray:
    """Give each clip its ``count`` highest tags; tags tied for the last places share them.

    Returns (clips, tags) shares in 0..1: the chance of being picked if ties fell at random.
    """
    count = min(count, affinity.shape[1])
    cut = np.partition(affinity, -count, axis=1)[:, [-count]]
    above, tied = affinity > cut, affinity == cut
    places_left = count - above.sum(axis=1, keepdims=True)
    return above + tied * places_left / tied.sum(axis=1, keepdims=True)


def top_tags_nam(affinity: np.ndarray, count: int) -> np.ndarray:
    """`top_tags` after subtracting 1.25 times each tag's mean over these clips, as Nam does."""
    # Summing in sorted order keeps rounding, and so ties, independent of the order of the rows.
    return top_tags(affinity - 1.25 * np.sort(affinity, axis=0).mean(axis=0), count)


def by_share(affinity: np.ndarray, priors: np.ndarray) -> np.ndarray:
    """Give each tag to its training share of the clips, best first, to the nearest whole clip.

    ``affinity`` is (clips, tags) for one test set; ``priors`` is (tags,) or (clips, tags). Clips
    tied across the cut all get the tag or all go without, whichever is nearer to the share.
    """
    higher, at_least = tie_bounds(np.asarray(affinity, dtype=float).T)
    return np.asarray(priors) * len(affinity) > (higher + at_least).T / 2
