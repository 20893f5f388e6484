"""Drawing a figure by its name."""

from matplotlib.figure import Figure

from tagbag.evaluation.summary import Summary
from tagbag.reporting.condition_plots import condition_figure
from tagbag.reporting.curves import figure2
from tagbag.reporting.experiment_plots import against_key, confusion_matrix, mean_ranks, tag_gains
from tagbag.reporting.figure_names import CONDITION_FIGURES, sweep_figure

_OF_ONE = {"per_tag_gain": tag_gains, "mean_ranks": mean_ranks, "confusion": confusion_matrix}


def draw(name: str, summaries: list[Summary]) -> Figure:
    if name in ("figure2", "bagging"):
        return figure2(summaries)
    if name in CONDITION_FIGURES:
        return condition_figure(name, summaries)
    (summary,) = summaries
    swept = {sweep_figure(key): key for key in summary.swept}
    return against_key(summary, swept[name]) if name in swept else _OF_ONE[name](summary)
