"""How frames become audio words."""

from pydantic import Field

from tagbag.settings.base import Settings, Share


class Words(Settings):
    atoms: int = Field(1024, ge=2, le=16384, description="The dictionary's size.")
    stack: int = Field(4, ge=1, le=128, description="Frames an instance; stacks overlap by half.")
    variance: Share = Field(0.9, description="The share that PCA keeps.")
    penalty: float = Field(1.0, ge=0.01, description="The lasso's penalty, in units of 1/sqrt(m).")
    sample: int = Field(
        30000, ge=100, le=1_000_000, description="Stacks that PCA and the dictionary learn from."
    )
    passes: float = Field(
        2.0, ge=0, le=1000, description="Passes of dictionary learning over them."
    )
    share: Share = Field(
        1.0, description="The share of each clip's stacks to encode, drawn without replacement."
    )


class WordsInUse(Settings):
    """The settings of audio words, with those that they take from the experiment."""

    words: Words
    seed: int
    solver: str
