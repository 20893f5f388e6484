"""What the planner asks to have collected: one experiment, and where its cells are."""

from pydantic import BaseModel, ConfigDict, JsonValue

from tagbag.evaluation.grid import CLEAN, Condition, Point, setting_text

# Friedman's test overstates, and is given only for the system of MIREX, whose test it is.
_RANKED_RECIPE = "mirex2009"


class Record(BaseModel):
    # A job builds the validators of only those records that it uses.
    model_config = ConfigDict(frozen=True, defer_build=True)


class StageVersion(Record):
    code: str  # a hash of the modules that the stage runs
    libraries: dict[str, str] = {}


class Provenance(Record):
    """What really made an experiment's results."""

    tagbag: str = ""  # the release
    stages: dict[str, StageVersion] = {}
    data: dict[str, str] = {}  # a hash of each part of the data


class CellRequest(Record):
    path: str
    bagging: str = "none"
    K: int | None = None
    q: float | None = None
    repeat: int = 0
    replace: bool = True
    in_grid: bool = True  # false for a cell that only a claim needs
    train_share: float = 1.0
    test: str = CLEAN

    @property
    def point(self) -> Point:
        return Point(self.bagging, self.K, self.q)

    @property
    def condition(self) -> Condition:
        return Condition(self.train_share, self.test)


class VariantRequest(Record):
    """One combination of the swept settings."""

    sweep: dict[str, JsonValue] = {}
    seed: int
    replace: bool
    solver: str
    recipe: dict[str, JsonValue]
    tuned: list[str] = []  # JSON files of what was chosen inside each training fold
    cells: list[CellRequest]

    @property
    def label(self) -> str:
        return ", ".join(f"{key} = {setting_text(value)}" for key, value in self.sweep.items())

    def differences(self, other: "VariantRequest") -> set[str]:
        """The swept keys on which the two disagree."""
        return {key for key, value in self.sweep.items() if other.sweep[key] != value}


class Description(Record):
    """What an experiment is, before any score."""

    name: str
    label: str = ""  # its name in tables and figures, if not `name`
    dataset: str
    recipe: str
    features: str
    synthetic: bool = False
    builtin: bool = False
    swept: list[str] = []
    test_on: list[str] = []  # any other `test` but `clean` is a degradation
    not_run: str | None = None
    stand_ins: list[str] = []
    provenance: Provenance = Provenance()


class Request(Description):
    exports: bool = False
    single_label: bool = False  # by the tag file
    variants: list[VariantRequest] = []

    @property
    def cells(self) -> list[CellRequest]:
        return [cell for variant in self.variants for cell in variant.cells if cell.in_grid]

    @property
    def ranked(self) -> list[VariantRequest]:
        """The variants that enter Friedman's test, if there is one.

        Another seed or ``replace`` does not make another system, so only the first of each enters.
        """
        systems = [
            variant
            for variant in self.variants
            if not variant.differences(self.variants[0]) & {"seed", "replace"}
        ]
        return systems if self.recipe == _RANKED_RECIPE and len(systems) > 1 else []
