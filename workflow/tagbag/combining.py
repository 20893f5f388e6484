"""From the probabilities of a classifier's members to one affinity."""

import numpy as np

from tagbag.ranks import tie_bounds

MEMBERS = ("svm", "adaboost")


def combine(members: np.ndarray, method: str) -> np.ndarray:
    """Reduce (members, clips, tags). Only ``rank`` looks across the clips."""
    if method in MEMBERS:
        return members[MEMBERS.index(method)].astype(float)
    if method == "probability":
        return members.mean(axis=0, dtype=float)
    ranks = -np.sum([np.add(*tie_bounds(member.T)) for member in members], axis=0, dtype=float).T
    span = np.ptp(ranks, axis=0)
    return np.where(span > 0, (ranks - ranks.min(axis=0)) / np.maximum(span, 1), 0.5)


def affinity(bags: np.ndarray, method: str) -> np.ndarray:
    """Reduce (bags, members, clips, tags) to the mean affinity over the bags."""
    return np.mean([combine(members, method) for members in bags], axis=0)
