"""Audio words: the sparse codes of a clip's stacked, whitened frames."""

import zlib
from collections.abc import Iterable, Mapping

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
        share, blocks = self.words.share, []
        for block, stacks in enumerate(stack_blocks(frames, self.words.stack)):
            if share < 1:
                key = self.seed, "share", zlib.crc32(stacks[len(stacks) // 2].tobytes())
                stacks = stacks[draw_counts(key, [block], len(stacks), share, replace=False)[0] > 0]
            white = whiten(stacks, self.mean, self.projection)
            blocks.append(self.lasso(white))
        codes = vstack(blocks, format="csr", dtype=np.float32)
        codes.data = rounded(codes.data)  # stored or not, codes are then the same
        return codes
