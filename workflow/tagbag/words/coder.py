"""Audio words: the sparse codes of a clip's stacked, whitened frames."""

import zlib
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from scipy.sparse import csr_matrix, vstack

from tagbag.draws import draw_counts
from tagbag.kinds import implementation
from tagbag.settings.words import Words
from tagbag.words.packing import rounded
from tagbag.words.stacks import stack_blocks
from tagbag.words.whitening import whiten


class WordCoder:
    def __init__(
        self, codebook: Mapping[str, np.ndarray], words: Words, seed: int, solver: str = "fast"
    ) -> None:
        self.words, self.seed = words, seed
        self.mean, self.projection = codebook["mean"], codebook["projection"]
        self.lasso = implementation("lasso", solver)(codebook["atoms"], float(codebook["penalty"]))

    def encode(self, frames: Iterable[np.ndarray]) -> csr_matrix:
        """Return (instances, atoms) codes for ``share`` of each block of stacks."""
        return encode_with_each([self], frames)[0]


def encode_with_each(coders: Sequence[WordCoder], frames: Iterable[np.ndarray]) -> list[csr_matrix]:
    """Stack the frames once, for coders that differ only in their codebooks."""
    words, seed = coders[0].words, coders[0].seed
    blocks: list[list[csr_matrix]] = [[] for _ in coders]
    for block, stacks in enumerate(stack_blocks(frames, words.stack)):
        if words.share < 1:
            key = seed, "share", zlib.crc32(stacks[len(stacks) // 2].tobytes())
            drawn = draw_counts(key, [block], len(stacks), words.share, replace=False)[0]
            stacks = stacks[drawn > 0]
        for coder, found in zip(coders, blocks, strict=True):
            found.append(coder.lasso(whiten(stacks, coder.mean, coder.projection)))
    joined = [vstack(found, format="csr", dtype=np.float32) for found in blocks]
    for codes in joined:
        codes.data = rounded(codes.data)  # stored or not, codes are then the same
    return joined
