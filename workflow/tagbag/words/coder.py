"""Audio words: the sparse codes of a clip's stacked, whitened frames."""

import zlib
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix, vstack

from tagbag.draws import draw_counts
from tagbag.kinds import implementation
from tagbag.words.stacks import stack_blocks
from tagbag.words.whitening import whiten


class WordCoder:
    def __init__(self, codebook: Mapping[str, np.ndarray], settings: dict[str, Any]) -> None:
        self.settings = settings
        self.mean, self.projection = codebook["mean"], codebook["projection"]
        lasso = implementation("lasso", settings["solver"])
        self.lasso = lasso.encoder(codebook["atoms"], float(codebook["penalty"]))

    def encode(self, frames: Iterable[np.ndarray]) -> csr_matrix:
        """Return (instances, atoms) codes for ``share`` of each block of stacks."""
        share, codes = self.settings["share"], []
        for block, stacks in enumerate(stack_blocks(frames, self.settings["stack"])):
            if share < 1:
                key = self.settings["seed"], "share", zlib.crc32(stacks[len(stacks) // 2].tobytes())
                stacks = stacks[draw_counts(key, [block], len(stacks), share, replace=False)[0] > 0]
            white = whiten(np.ascontiguousarray(stacks), self.mean, self.projection)
            codes.append(self.lasso(white))
        return vstack(codes, format="csr")
