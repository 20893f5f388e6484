"""A pretrained model's hidden states: what can be known about them without importing torch."""

import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Self

import numpy as np
from pydantic import Field

from tagbag.audio.recording import Recording
from tagbag.features.base import Features
from tagbag.settings.base import Several


class Embeddings(Features):
    """The hidden states of a pretrained audio model."""

    environment = "embeddings"
    excerpt_seconds = 10
    poolings = ("mean-std", "mean", "sum-sqrt")

    model: str = Field("openai/whisper-tiny", description="A Hugging Face name or a local folder.")
    layers: Several[Annotated[int, Field(ge=0)]] = Field(
        (2,),
        min_length=1,
        description="The layers whose states are joined. None after the last of them is run.",
    )
    instance_seconds: float = Field(
        0.2, ge=0, description="Frames are averaged over this span; 0 keeps each."
    )
    trust_remote_code: bool = Field(False, description="Allow the model's own Python code to run.")

    @property
    def sample_rate(self) -> int:
        from tagbag.features import hidden_states

        return hidden_states.rate(self.model, self.trust_remote_code)

    def extract(self, recording: Recording) -> Iterator[np.ndarray]:
        from tagbag.features import hidden_states

        return hidden_states.extract(
            recording, self.model, self.trust_remote_code, list(self.layers), self.instance_seconds
        )

    @property
    def outside_code(self) -> str | None:
        return self.model if self.trust_remote_code else None

    def portable(self) -> Self:
        folder = Path(self.model).expanduser()
        return self.changed(model=str(folder.resolve())) if folder.is_dir() else self

    def fingerprint(self) -> str:
        """Stamp a local model's file names, sizes and times; "" for a model on the hub."""
        folder = Path(self.model).expanduser()
        if not folder.is_dir():
            return ""
        stamp = hashlib.sha256()
        for file in sorted(folder.rglob("*")):
            name = file.relative_to(folder)
            # Git, the hub's client and Python keep records here that are not the model.
            if file.is_file() and not any(
                part.startswith((".", "__pycache__")) for part in name.parts
            ):
                status = file.stat()
                stamp.update(repr((name.as_posix(), status.st_size, status.st_mtime_ns)).encode())
        return stamp.hexdigest()[:16]
