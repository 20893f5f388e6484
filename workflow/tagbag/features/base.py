"""The protocol of a feature type."""

from collections.abc import Iterator
from typing import ClassVar, Self

import numpy as np
from pydantic import Field

from tagbag.audio.recording import Recording
from tagbag.settings.base import Pooling, Seconds, Settings


class Features(Settings):
    """A feature type: its settings as fields, and how it turns audio into frames.

    Planning imports the module to check a config, so heavy libraries are imported where used.
    """

    environment: ClassVar[str] = "core"  # the file in envs/, and the extra of that name
    # Those that suit these frames; the first is the default.
    poolings: ClassVar[tuple[Pooling, ...]] = ("mean-std", "mean", "sum-sqrt", "segments")
    # The length of an excerpt under `seconds`. This one holds a window of the texture or a patch
    # of musicnn. Parts of a recipe that agree on it are decoded together.
    excerpt_seconds: ClassVar[float] = 3.01
    keeps_gaps: ClassVar[bool] = False  # whether `extract` is given gaps of silence too
    quick: ClassVar[bool] = False  # whether it takes less time than decoding does

    kind: str
    normalise: bool = Field(
        False, description="Trim the silence around each clip and scale it to one level."
    )
    seconds: Seconds = Field(
        None,
        description="Analyse at most this much of a clip, in evenly spaced excerpts; null for all.",
    )

    @property
    def sample_rate(self) -> int:
        """The rate in Hz at which `extract` wants its recording."""
        raise NotImplementedError

    def extract(self, recording: Recording) -> Iterator[np.ndarray]:
        """Yield (frames, dims) blocks that continue each other. NaN is a missing value."""
        raise NotImplementedError

    def fingerprint(self) -> str:
        """Identify the outside code or weights that decide the frames, if there are any.

        It enters the store's keys and a saved model, which refuses to run under another.
        """
        return ""

    def resources(self) -> dict[str, int]:
        """Return what a job that extracts these features asks of a cluster."""
        return {"mem_mb": 1000}

    @property
    def one_instance(self) -> bool:
        """Whether every clip is a single instance, which leaves nothing to bag within it."""
        return False

    @property
    def bytes_per_second(self) -> float:
        """The size of the frames, where it is so large that the store should not keep them."""
        return 0

    @property
    def outside_code(self) -> str | None:
        """Name the code from outside tagbag that `extract` runs. A model then needs trust."""
        return None

    def pinned(self) -> Self:
        """Return settings that mean the same outside weights on every machine of a cluster."""
        return self

    def portable(self) -> Self:
        """Return the settings as a saved model holds them, for use from any folder."""
        return self
