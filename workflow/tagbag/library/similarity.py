"""Finding the songs that are most like one."""

from collections.abc import Sequence

import numpy as np

from tagbag.pipeline.streaming import Tagged


def nearest(song: Tagged, library: Sequence[Tagged], count: int) -> dict[str, float]:
    """Return the paths and `distances` of the nearest songs whose audio is not the song's own."""
    others = [other for other in library if other.content != song.content]
    if not others:
        return {}
    views = zip(*((other.probabilities, *other.vectors) for other in others), strict=True)
    found = distances([song.probabilities, *song.vectors], [np.array(view) for view in views])
    return {others[at].path: float(found[at]) for at in np.argsort(found, kind="stable")[:count]}


def distances(song: Sequence[np.ndarray], songs: Sequence[np.ndarray]) -> np.ndarray:
    """Return the mean, over several views of a song, of its cosine distance to other songs.

    The views are a model's probabilities and each part of its pooled features. None is scaled by
    the library, so the distance between two songs does not depend on the others.

    Parameters
    ----------
    song : sequence of (dims,) arrays
    songs : sequence of (songs, dims) arrays
        NaN is a missing value.

    Returns
    -------
    (songs,) array
        0 for the same audio, and at most 2.
    """
    cosines = [_unit(many) @ _unit(one) for one, many in zip(song, songs, strict=True)]
    return np.maximum(1 - np.mean(cosines, axis=0, dtype=float), 0)


def _unit(vectors: np.ndarray) -> np.ndarray:
    vectors = np.where(np.isnan(vectors), 0, vectors)
    return vectors / np.maximum(np.sqrt(np.vecdot(vectors, vectors))[..., None], 1e-30)
