"""Ready taggers: networks that were trained elsewhere, as the contents of a model."""

import numpy as np

from tagbag.classifiers.bagging import Bagging
from tagbag.classifiers.base import Classifier
from tagbag.classifiers.rows import State
from tagbag.errors import TagbagError, suggestion
from tagbag.features.musicnn import Musicnn
from tagbag.pipeline.model_file import Contents
from tagbag.pipeline.model_header import Header, SavedPart

NAMES = ("musicnn-msd", "musicnn-mtt")
SECONDS = 31  # ten patches
PENULTIMATE = 200  # units


class _LastColumns(Classifier):
    """Reads the tags' probabilities off the end of a pooled vector."""

    def check_storable(self) -> None:
        raise TagbagError("A ready tagger has no file to save. Use its name in place of one.")

    def predict(self, state: State, X: np.ndarray) -> list[np.ndarray]:
        return [X[:, -len(state["prior"]) :].astype(float)]


def ready_contents(name: str) -> Contents:
    """Return ``musicnn-msd`` or ``musicnn-mtt``: the mean of the network's tags over its patches.

    The penultimate layer is pooled too, for `similar` and `suggest`. The tags' priors are not
    published, and zeros make a file's top tags its likeliest, as in the original.
    """
    if name not in NAMES:
        raise TagbagError(
            f"There is no model file or ready tagger {name}. {suggestion(name, NAMES)}"
        )
    settings = {"model": name.removeprefix("musicnn-"), "layers": ["penultimate", "tags"]}
    features = Musicnn.read(settings | {"seconds": SECONDS})
    tags, dims = len(features.tag_names), PENULTIMATE + len(features.tag_names)
    header = Header(
        recipe=name,
        tags=list(features.tag_names),
        priors=[0] * tags,
        thresholds=None,
        sounds=[],
        parts=[SavedPart.of(features, "mean", None)],
        classifier=_LastColumns(kind=f"{__name__}:{_LastColumns.__name__}"),
        bagging=Bagging(),
        seed=0,
    )
    unscaled = {"fill": 0, "centre": 0, "scale": 1, "limit": np.inf}
    state = {key: np.full(dims, value, np.float32) for key, value in unscaled.items()}
    state |= {"kept": np.ones(dims, bool), "learned": np.ones(tags, bool), "prior": np.zeros(tags)}
    return Contents(header, [{}], [state])
