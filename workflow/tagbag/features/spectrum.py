"""Log power spectra, the frames from which audio words are made."""

from collections.abc import Iterator
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from tagbag.audio.recording import Recording
from tagbag.audio.spectra import mel_blocks, power_blocks
from tagbag.features.base import Features

STEPS = 256  # to a unit of the natural log: 0.017 dB each, over all that float32 can hold


class Spectrum(Features):
    """Log power spectra of half-overlapping frames."""

    quick = True

    rate: int = Field(22050, ge=4000, le=96000, description="Samples a second.")
    window: int = Field(
        1024, ge=64, le=8192, description="Samples a frame; frames overlap by half."
    )
    bands: Annotated[int, Field(ge=4, le=512)] | None = Field(
        None, description="Mel bands; null keeps every bin."
    )
    top: Annotated[float, Field(ge=1000)] | None = Field(
        None, description="The highest mel band's upper edge in Hz; null for half the rate."
    )
    floor: float = Field(1e-8, ge=1e-30, description="Added to the power before the log.")

    @model_validator(mode="after")
    def _top_needs_bands(self) -> Self:
        if self.top and not self.bands:
            raise ValueError("`top` has no effect without `bands`. Remove it.")
        return self

    @property
    def dims(self) -> int:
        return self.bands or self.window // 2 + 1

    @property
    def bytes_per_second(self) -> float:
        return 2 * self.dims * self.rate / (self.window // 2)

    @property
    def sample_rate(self) -> int:
        return self.rate

    def extract(self, recording: Recording) -> Iterator[np.ndarray]:
        """Yield 16-bit integers. Whitening, or z-scores, later take their unit out."""
        framing = recording, self.window, self.window // 2
        bands = self.bands
        for power in mel_blocks(*framing, bands, self.top) if bands else power_blocks(*framing):
            power += np.float32(self.floor)
            yield np.rint(STEPS * np.log(power, out=power), out=power).astype(np.int16)
