"""The settings of audio words."""

from typing import Annotated, Any

from pydantic import Field

from tagbag.errors import TagbagError
from tagbag.features.base import Features
from tagbag.features.spectrum import Spectrum
from tagbag.kinds import read_kind
from tagbag.settings.base import AnyCase, Several, Solver
from tagbag.settings.words import Words

MAX_STACKED_DIMS = 10_000  # PCA holds a square matrix of this side


class AudioWords(Words, Spectrum):
    """Sparse codes of stacked, whitened frames: by default, of log power spectra."""

    poolings = ("sum-sqrt", "mean-std", "mean")

    frames: dict[str, Any] | None = Field(
        None, description="Another `kind` of features, or a plug-in, in place of the spectra."
    )
    corpus: Annotated[Several[str | None], Field(min_length=1)] | None = Field(
        None,
        description="What the dictionary learns from: a data set, a folder, or null for each "
        "fold's training clips. Of a list, the first that can be had is used and reported as a "
        "stand-in.",
    )
    learner: AnyCase[Solver] | None = Field(
        None, description="The solver that learns the dictionary, if not the experiment's."
    )

    def words(self) -> Words:
        return Words(**self.model_dump(include=set(Words.model_fields)))

    def framing(self, place: str) -> Features:
        """Return the features whose frames are encoded. ``place`` is for messages."""
        own = set(Spectrum.model_fields) - set(Features.model_fields)
        if self.frames is None:
            if (dims := self.stack * self.dims) > MAX_STACKED_DIMS:
                raise TagbagError(
                    f"A stack of frames has {dims} values, and the limit is {MAX_STACKED_DIMS}. "
                    "Lower `stack` or `window`, or set `bands`."
                )
            return Spectrum(
                **self.model_dump(include={*Spectrum.model_fields}) | {"kind": "spectrum"}
            )
        if idle := own & self.model_fields_set:
            raise TagbagError(f"{place}: `{min(idle)}` has no effect beside `frames`. Remove it.")
        common = self.model_dump(
            include=set(Features.model_fields) & self.model_fields_set - {"kind"}
        )
        framing = read_kind("features", common | self.frames, f"{place}.frames")
        if isinstance(framing, AudioWords):
            raise TagbagError(f"{place}.frames cannot be audio words themselves.")
        return framing
