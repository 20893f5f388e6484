"""The layers of musicnn, as instances.

Pons and Serra, "musicnn: pre-trained convolutional neural networks for music audio tagging",
ISMIR 2019 late-breaking demo. The weights are Jordi Pons's, copyright Music Technology Group,
Universitat Pompeu Fabra, under the ISC licence. They are downloaded, and are no part of tagbag.
"""

from collections.abc import Iterator
from functools import cache
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from tagbag.audio.recording import Recording
from tagbag.features.base import Features
from tagbag.features.musicnn.checkpoint import read_tensors
from tagbag.features.musicnn.network import FRAMES, HOP, RATE, Network, log_mel
from tagbag.features.musicnn.tags import TAGS
from tagbag.features.musicnn.weights import CHECKSUMS, obtain
from tagbag.settings.base import AnyCase, Several

PATCH = FRAMES * HOP  # samples; 2.992 s
PATCHES_PER_BLOCK = 16

Layer = Literal["penultimate", "mean-pool", "max-pool", "tags"]


class Musicnn(Features):
    """A network trained to tag music. Each patch of three seconds is an instance."""

    poolings = ("mean", "mean-std", "segments")

    kind: str = "musicnn"
    model: AnyCase[Literal["msd", "mtt"]] = Field(
        "msd", description="The network: trained on the Million Song Dataset or on MagnaTagATune."
    )
    layers: Annotated[Several[AnyCase[Layer]], Field(min_length=1)] = Field(
        ("penultimate",),
        description="The layers to put side by side. `tags` is the network's 50 probabilities.",
    )

    @property
    def sample_rate(self) -> int:
        return RATE

    @property
    def tag_names(self) -> tuple[str, ...]:
        """The names of the columns of the layer ``tags``."""
        return TAGS[self.model]

    def fingerprint(self) -> str:
        return CHECKSUMS[self.model]

    def extract(self, recording: Recording) -> Iterator[np.ndarray]:
        """As in the original, a last part of a patch is left out. A shorter clip is looped."""
        network = load_network(self.model)
        if recording.length < PATCH - HOP:
            looped = np.resize(recording.read(0, recording.length), PATCH)
            recording = Recording.from_array(looped, RATE)
        starts = range(0, recording.length - (PATCH - HOP) + 1, PATCH)
        for first in range(0, len(starts), PATCHES_PER_BLOCK):
            block = starts[first : first + PATCHES_PER_BLOCK]
            outputs = (network.layers(log_mel(recording, start)) for start in block)
            yield np.stack(
                [np.hstack([output[name] for name in self.layers]) for output in outputs]
            )


@cache
def load_network(model: str) -> Network:
    return Network(read_tensors(obtain(model).read_bytes()))
