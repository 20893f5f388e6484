"""A user's extractor: ``function(signal, rate, **options)`` returns (instances, dims)."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from pydantic import Field

from tagbag.audio.recording import Recording
from tagbag.errors import TagbagError
from tagbag.features.base import Features
from tagbag.provenance import load_outside, outside_code
from tagbag.settings.base import MayBeEmpty


class Plugin(Features):
    """Your own function of a clip's samples."""

    excerpt_seconds = 10

    rate: int = Field(22050, ge=1000, le=192000, description="Samples a second.")
    options: MayBeEmpty[dict[str, Any]] = Field(
        {}, description="Keyword arguments for the function."
    )

    @property
    def sample_rate(self) -> int:
        return self.rate

    @property
    def outside_code(self) -> str:
        return self.kind

    def fingerprint(self) -> str:
        return outside_code(self.kind)

    def extract(self, recording: Recording) -> Iterator[np.ndarray]:
        function: Any = load_outside(self.kind)
        signal = recording.read(0, recording.length)
        instances = np.atleast_2d(np.asarray(function(signal, recording.rate, **self.options)))
        if instances.ndim != 2 or not instances.size:
            raise TagbagError(
                f"{self.kind} must return instances x dims, not shape {instances.shape}."
            )
        yield np.where(np.isfinite(instances), instances, np.nan).astype(np.float32)
