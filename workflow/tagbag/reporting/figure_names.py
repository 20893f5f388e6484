"""Which figures a config has. The planner imports this, so it needs no scores and no matplotlib."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from tagbag.evaluation.grid import CLEAN, NO_BAGGING, Condition

if TYPE_CHECKING:  # saving a figure does without pydantic
    from tagbag.evaluation.request import Request

FORMATS = ("pdf", "svg", "png")
_SWEEP = "sweep_"
CONDITION_FIGURES = ("learning_curve", "degradations", "other_data")
_CAPTIONS = {
    "figure1": "Figure 1. The workflow's rules.",
    "figure2": "Figure 2. ROC-AUC against the share q drawn for each of K bags. The best point of "
    "a curve is not an unbiased score.",
    "bagging": "ROC-AUC against the share q drawn for each of K bags. The best point of a curve is "
    "not an unbiased score.",
    "per_tag_gain": "Each tag's gain from bagging, at the cell named in advance.",
    "mean_ranks": "Mean ranks of the variants without bagging.",
    "confusion": "Each clip's true class, and the one that it was given.",
    "learning_curve": "ROC-AUC against the share of the training clips, on the same test clips.",
    "degradations": "The change in ROC-AUC when the test clips are degraded.",
    "other_data": "ROC-AUC on other data sets, over the tags that both have.",
}


def sweep_figure(key: str) -> str:
    return _SWEEP + re.sub(r"[^\w.-]", "_", key)


def caption(name: str) -> str:
    return _CAPTIONS.get(name) or f"The effect of {name.removeprefix(_SWEEP)}."


def condition_kind(condition: Condition, test_on: Collection[str]) -> str:
    """The figure on which a condition is drawn."""
    if condition.test == CLEAN:
        return "learning_curve"
    return "other_data" if condition.test in test_on else "degradations"


def experiment_figures(request: "Request") -> list[str]:
    """The stems of the files in an experiment's ``figures/``."""
    cells = request.cells
    kinds = {condition_kind(cell.condition, request.test_on) for cell in cells}
    if len({cell.train_share for cell in cells}) < 2:
        kinds.discard("learning_curve")
    bagged = any(cell.point != NO_BAGGING for cell in cells)
    names = [
        *["confusion"] * request.single_label,
        *(kind for kind in CONDITION_FIGURES if kind in kinds),
        *["bagging", "per_tag_gain"] * bagged,
        *map(sweep_figure, request.swept),
        *["mean_ranks"] * bool(request.ranked),
    ]
    return names if cells else []


def shared_figures(requests: Iterable["Request"]) -> list[str]:
    """The stems of the figures in ``results/figures/`` that join experiments' conditions."""
    counts = Counter(name for request in requests for name in experiment_figures(request))
    return [kind for kind in CONDITION_FIGURES if counts[kind] > 1]


def signature(path: Path) -> str:
    """What a figure's metadata gives as its creator. It holds the name, so a copy is not ours."""
    return f"tagbag, {path.stem.encode('ascii', 'backslashreplace').decode()}."


def remove_stale(folder: Path, current: Collection[str]) -> None:
    """Delete the figures that tagbag drew in ``folder`` and that are not among ``current``."""
    for path in (path for suffix in FORMATS for path in folder.glob(f"*.{suffix}")):
        if path.stem in current or not path.is_file():
            continue
        if signature(path).encode() in path.read_bytes():
            path.unlink(missing_ok=True)
