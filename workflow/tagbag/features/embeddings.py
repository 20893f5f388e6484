"""A pretrained model's hidden states: the settings, which need no torch."""

import platform
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Self

import numpy as np
from pydantic import Field

from tagbag.audio.recording import Recording
from tagbag.errors import TagbagError
from tagbag.features.base import Features
from tagbag.features.pretrained import Pretrained
from tagbag.settings.base import Several

LIBRARIES_MB = 1200  # torch, transformers and one window's activations
BYTES_PER_PARAMETER = 8  # the file's copy, while it loads, and the float32 one


class Embeddings(Features):
    """The hidden states of a pretrained audio model."""

    environment = "embeddings"
    poolings = ("mean-std", "mean", "sum-sqrt")
    excerpt_seconds = 30  # Whisper pads anything shorter to this, at the same cost

    model: str = Field(
        "openai/whisper-tiny",
        description="A Hugging Face name or a local folder. The default is a speech model.",
    )
    revision: str | None = Field(
        None,
        description="A commit, tag or branch on the hub; null for the main branch as it was when "
        "this machine first fetched it.",
    )
    layers: Annotated[Several[Annotated[int, Field(ge=0)]], Field(min_length=1)] | None = Field(
        None,
        description="The layers whose states are joined; null for the one that suits the model's "
        "family. None after the last of them is run.",
    )
    instance_seconds: float = Field(
        0.2, ge=0, description="Frames are averaged over this span; 0 keeps each."
    )
    trust_remote_code: bool = Field(False, description="Allow the model's own Python code to run.")
    device: str = Field(
        "auto",
        pattern=r"^(auto|cpu|mps|cuda(:\d+)?)$",
        title="auto, cpu, cuda, cuda:N or mps",
        description="Where the model runs. `auto` takes a GPU if this machine has one; `cuda` "
        "also asks a cluster for one.",
    )

    @property
    def _source(self) -> Pretrained:
        return Pretrained(self.model, self.revision)

    @property
    def sample_rate(self) -> int:
        from tagbag.features import hidden_states

        return hidden_states.rate(self._source, self.trust_remote_code)

    def extract(self, recording: Recording) -> Iterator[np.ndarray]:
        from tagbag.features import hidden_states

        layers = list(self.layers or [self._source.default_layer])
        encoder = hidden_states.load(self._source, self.trust_remote_code, self.device)
        if max(layers) > len(encoder.taps):
            raise TagbagError(
                f"{self.model} has layers 0 to {len(encoder.taps)}, but `layers` is {layers}."
            )
        return hidden_states.extract(recording, encoder, layers, self.instance_seconds)

    def fingerprint(self) -> str:
        return self._source.fingerprint

    def resources(self) -> dict[str, int]:
        gpu = _has_gpu() if self.device == "auto" else self.device != "cpu"
        weights_mb = BYTES_PER_PARAMETER * self._source.parameters // 10**6
        return {"mem_mb": LIBRARIES_MB + weights_mb, "gpu": int(gpu)}

    @property
    def outside_code(self) -> str | None:
        return self.model if self.trust_remote_code else None

    def pinned(self) -> Self:
        source = self._source
        return self.changed(revision=source.commit, layers=self.layers or (source.default_layer,))

    def portable(self) -> Self:
        return self.pinned().changed(model=str(self._source.folder or self.model), device="auto")


def _has_gpu() -> bool:
    """Tell without torch, which takes seconds to import and may be in another environment."""
    apple = (platform.system(), platform.machine()) == ("Darwin", "arm64")
    return apple or any(Path("/dev").glob("nvidia[0-9]*"))
