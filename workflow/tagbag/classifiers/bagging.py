"""Which instances and which clips go into each bag."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tagbag.draws import draw_counts
from tagbag.errors import TagbagError
from tagbag.features.pooling import POOLINGS, Instances

ONE_INSTANCE = (
    "Intra-song bagging draws from a clip's instances, and here each clip has only one, so every "
    "bag would be the same. Use `bagging: inter`, or features with several instances a clip."
)


@dataclass(frozen=True)
class Bagging:
    """The baseline is the default: every instance and every clip, once."""

    kind: str = "none"
    q: float = 1.0
    replace: bool = True
    seed: int = 0
    repeat: int = 0

    def _draw(self, kind: str, content: str, count: int, bags: Sequence[int]) -> np.ndarray:
        if self.kind != kind:
            return np.ones((len(bags), count), int)
        key = self.seed, self.repeat, kind, content
        return draw_counts(key, bags, count, self.q, replace=self.replace)

    def instance_counts(self, content: str, count: int, bags: Sequence[int]) -> np.ndarray:
        """Return (bags, instances) multiplicities for the clip whose hash is ``content``."""
        return self._draw("intra", content, count, bags)

    def clips(self, contents: Sequence[str], bag: int) -> np.ndarray:
        """Return the positions of the training clips in one bag, in order of content."""
        order = np.argsort(contents, kind="stable")
        return np.repeat(
            order, self._draw("inter", "".join(sorted(contents)), len(order), [bag])[0]
        )

    def pool(
        self, instances: Instances, content: str, method: str, bags: Sequence[int]
    ) -> list[np.ndarray]:
        """Return one clip's (rows, dims) in each bag."""
        distinct = bags if self.kind == "intra" else bags[:1]
        counts = self.instance_counts(content, instances.shape[0], distinct)
        pooled = [np.asarray(rows, np.float32) for rows in POOLINGS[method](instances, counts)]
        return pooled if self.kind == "intra" else pooled * len(bags)

    def check(self, most_instances: int) -> None:
        if self.kind == "intra" and most_instances < 2:
            raise TagbagError(ONE_INSTANCE)
