"""The config's top level, and its experiments."""

from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field

from tagbag.settings.base import (
    AnyCase,
    MayBeEmpty,
    Name,
    Pooling,
    Seconds,
    Seed,
    Settings,
    Several,
    Share,
    Solver,
)
from tagbag.settings.dataset import DataSetSettings

BaggingKind = AnyCase[Literal["intra", "inter"]]
BagCount = Annotated[int, Field(ge=1, le=1000)]
Degradation = AnyCase[
    Annotated[
        str,
        Field(
            pattern=r"^(noise|gain|mp3|lowpass)-\d+(\.\d+)?$",
            title="noise-DB, gain-DB, mp3-KBITS or lowpass-HZ, such as noise-15",
        ),
    ]
]


class RecipeSettings(Settings):
    """A recipe as it is written. Its two sections are checked by the classes of their kinds."""

    model_config = ConfigDict(title="A recipe")

    features: dict[str, Any] = Field(description="A `kind` of features and its settings.")
    pooling: AnyCase[Pooling] | None = Field(
        None,
        description="How instances become a vector. All but `sum-sqrt` are then z-scored; "
        "`segments` keeps each instance as a row. If left out, `sum-sqrt` for audio words and "
        "`mean-std` for the rest.",
    )
    classifier: dict[str, Any] = Field(description="A `kind` of classifier and its settings.")


class Combined(Settings):
    """Several feature types, whose pooled vectors are joined."""

    kind: str
    parts: dict[str, dict[str, Any] | None] = Field(
        min_length=1,
        description="Features by name. Each may have its own `pooling`; null removes a part.",
    )
    seconds: Seconds = Field(None, description="If given, every part's `seconds`.")

    @property
    def shared(self) -> dict[str, Any]:
        """The settings that were given for all parts at once."""
        return self.model_dump(include=self.model_fields_set - {"kind", "parts"})


class ExportedCell(Settings):
    bagging: BaggingKind
    K: BagCount
    q: Share


class ExperimentSettings(Settings):
    model_config = ConfigDict(title="An experiment")

    name: Name = Field(description="Names its folder and its rows.")
    label: str | None = Field(None, description="Its name in tables and figures, if not `name`.")
    dataset: str = Field(description="One of `datasets` or a built-in one.")
    recipe: str = Field("audio-words", description="A built-in recipe, or one of `recipes`.")
    bagging: Several[BaggingKind] = Field(
        (), description="The baggings to run beside the baseline."
    )
    K: Several[BagCount] = Field((15,), min_length=1, description="Numbers of bags.")
    q: Several[Share] = Field(
        (0.6,),
        min_length=1,
        description="Shares of the instances (intra) or of the clips (inter) in a bag.",
    )
    replace: bool = Field(True, description="Draw with replacement.")
    repeats: int = Field(
        1,
        ge=1,
        le=1000,
        description="How many times to draw anew, with the same folds and dictionary.",
    )
    solver: AnyCase[Solver] = Field("fast", description="`reference` runs SPAMS and LIBLINEAR.")
    overrides: MayBeEmpty[dict[str, Any]] = Field(
        {}, alias="set", description="Overrides of the recipe, such as `classifier.C: 1`."
    )
    sweep: MayBeEmpty[dict[str, Annotated[Several[Any], Field(min_length=1)]]] = Field(
        {}, description="More axes, each a list of values for a recipe key, `replace` or `seed`."
    )
    train_share: Several[Share] = Field(
        (), description="A learning curve: also train on these shares of each fold's groups."
    )
    test_on: Several[str] = Field(
        (), description="Also train the baseline on all clips, and score it on these data sets."
    )
    degrade: Several[Degradation] = Field(
        (),
        description="Also score the baseline on degraded test clips: `noise-15` (dB SNR), "
        "`gain-12` (dB down), `mp3-64` (kbit/s), `lowpass-4000` (Hz).",
    )
    export: bool | ExportedCell = Field(
        False,
        description="Also write a model from all clips: true for the baseline, or a cell such as "
        "`{bagging: intra, K: 15, q: 0.6}`.",
    )


class Draws(Settings):
    """What an experiment can set or sweep beside its recipe."""

    seed: Seed
    replace: bool


class Config(Settings):
    model_config = ConfigDict(title="Top level")

    seed: Seed = Field(
        0, description="Seeds the folds, and is each experiment's seed for dictionaries and draws."
    )
    datasets: MayBeEmpty[dict[Name, DataSetSettings]] = Field(
        {},
        description="Data sets by name. Defining one runs nothing, and a built-in one needs no "
        "entry.",
    )
    recipes: MayBeEmpty[dict[Name, RecipeSettings]] = Field(
        {}, description="Your own recipes by name."
    )
    experiments: Several[ExperimentSettings] = Field(
        min_length=1, description="What to run. Your list replaces the demo's."
    )
