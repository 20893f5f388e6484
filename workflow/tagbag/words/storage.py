"""Sparse codes in a shard: three arrays a clip, six bytes a non-zero."""

from collections.abc import Callable, Iterable

import numpy as np
from scipy.sparse import csr_matrix

from tagbag.shards import Shard


def write_codes(
    add: Callable[[str, Iterable[np.ndarray]], None], book: str, clip: str, codes: csr_matrix
) -> None:
    add(f"{book}/ends/{clip}", [codes.indptr.astype(np.int32)])
    add(f"{book}/atoms/{clip}", [codes.indices.astype(np.uint16)])
    add(f"{book}/weights/{clip}", [codes.data])


def read_codes(shard: Shard, book: str, atoms: int) -> Iterable[tuple[str, csr_matrix]]:
    """Yield each clip's name and codes under the codebook called ``book``."""
    for name in shard:
        if (clip := name.removeprefix(f"{book}/ends/")) != name:
            ends, weights = shard.read(name), shard.read(f"{book}/weights/{clip}")
            used = shard.read(f"{book}/atoms/{clip}").astype(np.int32)
            yield clip, csr_matrix((weights, used, ends), shape=(len(ends) - 1, atoms))
