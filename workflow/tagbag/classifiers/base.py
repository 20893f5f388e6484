"""The protocol of a classifier."""

from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field

from tagbag.classifiers.rows import State, TrainingRows
from tagbag.errors import TagbagError
from tagbag.settings.base import Auto, Settings

Chosen = dict[str, Any]  # what the inner folds chose, as JSON holds it
Cost = Auto | Annotated[float, Field(ge=1e-9, le=1e9)]


class Classifier(Settings):
    """A kind of classifier: its settings as fields, and how it learns all tags from rows.

    Imputing, z-scores, rare tags, segments, both baggings and model files are done around it.
    """

    uses_solver: ClassVar[bool] = False  # whether an experiment's `solver` changes it
    scores_all_parts: ClassVar[bool] = False  # whether it wants z-scores of `sum-sqrt` parts too
    storable: ClassVar[bool] = True  # whether its state is plain arrays, which a file can hold

    kind: str
    z_limit: Annotated[float, Field(gt=0)] | None = Field(
        3.0,
        description="Z-scores are cut off at this size, so that outliers do not rule; null for "
        "plain ones.",
    )

    @property
    def needs_tuning(self) -> bool:
        return any(value == "auto" for _, value in self)

    @property
    def combination(self) -> str:
        """How the members' probabilities become one affinity; see `combining.combine`."""
        return "probability"

    def fingerprint(self) -> str:
        """Identify the outside code that decides the results, if there is any."""
        return ""

    def check(self) -> None:
        """Raise for a mistake that the fields cannot show, before any audio is decoded."""

    def check_storable(self) -> None:
        if not self.storable:
            raise TagbagError(
                f"A model cannot be saved with the classifier {self.kind}: only a "
                "pickle could hold it, and opening a pickle can run code. Use a built-in "
                "classifier, such as `logistic` or `mlp`."
            )

    def choose(self, rows: TrainingRows) -> Chosen:
        """Choose what is left to choose, on the inner folds of the non-bagged rows."""
        return {}

    def fit(self, rows: TrainingRows, chosen: Chosen) -> State:
        raise NotImplementedError

    def layout(self, state: State) -> dict[str, str]:
        """Give the type and the axes of each array that `fit` returns, as ``float dims+1 tags``.

        A model file is held to it. An axis has the same length wherever its name stands.
        """
        raise NotImplementedError

    def predict(self, state: State, X: np.ndarray) -> list[np.ndarray]:
        """Return (rows, tags) probabilities from each member; most classifiers have one."""
        raise NotImplementedError

    def linear_weights(self, state: State) -> np.ndarray | None:
        """Return (dims, tags) weights, if the classifier has any, for `listen.html` to show."""
        return None
