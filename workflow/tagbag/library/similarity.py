"""Finding the songs that are most like one."""

from collections.abc import Sequence

import numpy as np

from tagbag.features.base import Features
from tagbag.features.musicnn import Musicnn
from tagbag.pipeline.ready import PENULTIMATE
from tagbag.pipeline.streaming import Tagged


def nearest(
    song: Tagged, library: Sequence[Tagged], features: Sequence[Features], count: int
) -> dict[str, float]:
    """Return the paths and `distances` of the nearest songs whose audio is not the song's own."""
    others = [other for other in library if other.content != song.content]
    if not others:
        return {}
    found = distances(_views([song], features), _views(others, features))[0]
    return {others[at].path: float(found[at]) for at in np.argsort(found, kind="stable")[:count]}


def _views(songs: Sequence[Tagged], features: Sequence[Features]) -> list[np.ndarray]:
    """Return the songs' probabilities, and each part of their pooled features."""
    views = [np.array([song.probabilities for song in songs])]
    for at, each in enumerate(features):
        part = np.array([song.vectors[at] for song in songs])
        # This layer says most, and the larger values of those beside it would drown it.
        leads = isinstance(each, Musicnn) and each.layers[0] == "penultimate"
        views += np.hsplit(part, [PENULTIMATE]) if leads and part.shape[1] > PENULTIMATE else [part]
    return views


def distances(songs: Sequence[np.ndarray], others: Sequence[np.ndarray]) -> np.ndarray:
    """Return the mean of the cosine distances in several views, each of (songs, dims).

    Nothing is scaled by the library, so two songs' distance does not depend on the rest. It is 0
    for the same audio, and at most 2. NaN in a view is a missing value.
    """
    cosines = [_unit(a) @ _unit(b).T for a, b in zip(songs, others, strict=True)]
    return np.maximum(1 - np.mean(cosines, axis=0, dtype=float), 0)


def _unit(vectors: np.ndarray) -> np.ndarray:
    vectors = np.where(np.isnan(vectors), 0, vectors)
    return vectors / np.maximum(np.sqrt(np.vecdot(vectors, vectors))[..., None], 1e-30)
