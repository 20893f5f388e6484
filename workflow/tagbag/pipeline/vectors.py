"""From a clip's frames to its pooled vectors, under a model's codebooks and bagging."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from tagbag.errors import UnusableClip
from tagbag.pipeline.bags import PooledClip
from tagbag.pipeline.model_header import Header
from tagbag.words.codebook import Codebook
from tagbag.words.coder import WordCoder


def _checked(blocks: Iterable[np.ndarray], coder: WordCoder) -> Iterator[np.ndarray]:
    for block in blocks:
        if block.shape[1] * coder.words.stack != len(coder.mean):
            raise UnusableClip("has frames of another size than the model's dictionary")
        yield block


class Vectors:
    def __init__(self, header: Header, codebooks: Sequence[Codebook], bags: int) -> None:
        self.header, self.codebooks, self.bags = header, codebooks, range(bags)

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker process makes its own coders."""
        return Vectors, (self.header, self.codebooks, len(self.bags))

    @cached_property
    def _coders(self) -> list[WordCoder | None]:
        return [
            WordCoder(codebook, part.words, self.header.seed) if part.words else None
            for part, codebook in zip(self.header.parts, self.codebooks, strict=True)
        ]

    def pool(self, frames: Sequence[Iterable[np.ndarray]], content: str) -> PooledClip:
        """Encode and pool each part's blocks of frames, for the clip whose hash is ``content``."""
        pooled = []
        for part, coder, blocks in zip(self.header.parts, self._coders, frames, strict=True):
            instances = coder.encode(_checked(blocks, coder)) if coder else np.vstack(list(blocks))
            pooled.append(self.header.bagging.pool(instances, content, part.pooling, self.bags))
        return pooled
