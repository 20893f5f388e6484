"""Figure 2: ROC-AUC against q, a line per K, a panel per experiment."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from tagbag.evaluation.summary import CellSummary, Summary
from tagbag.reporting.drawing import (
    BASELINE_STYLE,
    LINE_HEIGHT,
    ONE_COLUMN,
    TWO_COLUMNS,
    bounds,
    dot_plot,
    missing_bars,
    new_figure,
    series_style,
    wrap,
)
from tagbag.reporting.wording import by_dataset, dataset_label, stand_in_notes, system_label, title

PANELS_PER_ROW, LINES_PER_PANEL = 3, 7
BAND_NOTE = "Bands and bars on curves: 95% interval of the paired gain over the baseline."


def _curves(summary: Summary) -> list[CellSummary]:
    """The first variant's intra-song cells, or else its inter-song ones, at a few K from all."""
    cells = summary.variants[0].cells if summary.variants else []
    intra = [cell for cell in cells if cell.bagging == "intra"]
    cells = intra or [cell for cell in cells if cell.bagging == "inter"]
    counts = sorted({cell.K or 0 for cell in cells})
    places = np.linspace(0, len(counts) - 1, min(len(counts), LINES_PER_PANEL)).round()
    shown = {counts[int(place)] for place in places}
    return [cell for cell in cells if cell.K in shown]


def _has_intra(summary: Summary) -> bool:
    return any(cell.bagging == "intra" for cell in _curves(summary))


def _draw_curves(axes: Axes, summary: Summary, bag_counts: list[int]) -> None:
    cells, level = _curves(summary), summary.variants[0].baseline["rauc"].mean
    axes.axhline(level, zorder=3, **BASELINE_STYLE)
    counts = [bags for bags in bag_counts if any(bags == cell.K for cell in cells)]
    for place, bags in enumerate(counts):
        line = [cell for cell in cells if bags == cell.K]
        scores, q = [cell.scores["rauc"] for cell in line], np.array([cell.q for cell in line])
        _, low, high = level + bounds(score.gained for score in scores)
        style = series_style(bag_counts.index(bags))
        if len(line) > 1:
            axes.fill_between(q, low, high, color=style["color"], alpha=0.13, linewidth=0)
        else:
            q = q + 0.02 * (place - (len(counts) - 1) / 2)
            axes.vlines(q, low, high, color=style["color"])
        axes.plot(q, [score.mean for score in scores], **style)
    if len({cell.q for cell in cells}) == 1:
        share = cells[0].q or 0
        axes.set(xticks=[share], xlim=(share - 0.2, share + 0.2))
    drawn = "instances (intra-song)" if _has_intra(summary) else "clips (inter-song)"
    axes.set(xlabel=f"q, share of {drawn}", ylabel="ROC-AUC")
    axes.grid(axis="y")


def _baselines(summaries: list[Summary]) -> Figure:
    """In place of curves, where nothing was bagged: a panel per data set, a dot per variant."""
    panels = {
        dataset_label(together[0]): {
            ", ".join([system_label(summary), *variant.sweep.values()]): variant.baseline["rauc"]
            for summary in together
            for variant in summary.variants
        }
        for together in by_dataset(summaries).values()
    }
    scores = [score.estimate for panel in panels.values() for score in panel.values()]
    heights = [1.4 * LINE_HEIGHT * (len(panel) + 0.5) for panel in panels.values()]
    notes = ["Bars: 95% intervals.", *missing_bars(scores), *stand_in_notes(summaries)]
    figure = new_figure(ONE_COLUMN, sum(heights) + 0.62 * len(panels), notes)
    every = figure.subplots(len(panels), squeeze=False, height_ratios=heights)[:, 0]
    for axes, (data, panel) in zip(every, panels.items(), strict=True):
        labels = [wrap(label, ONE_COLUMN / 2, 1) for label in panel]
        dot_plot(axes, labels, [score.estimate for score in panel.values()])
        axes.set(title=wrap(data, ONE_COLUMN / 2), xlabel="ROC-AUC")
    return figure


def figure2(summaries: list[Summary]) -> Figure:
    wanted = _has_intra if any(map(_has_intra, summaries)) else _curves
    if not any(map(wanted, summaries)) and by_dataset(summaries):
        return _baselines(summaries)
    summaries = [summary for summary in summaries if wanted(summary) or not summary.variants]
    count = max(len(summaries), 1)
    across = 2 if count == 4 else min(count, PANELS_PER_ROW)
    down, width = math.ceil(count / across), ONE_COLUMN if count == 1 else TWO_COLUMNS
    cells = [cell for summary in summaries for cell in _curves(summary)]
    bag_counts = sorted({cell.K or 0 for cell in cells})
    notes = [BAND_NOTE] * bool(cells) + missing_bars(cell.scores["rauc"].gained for cell in cells)
    figure = new_figure(width, 2.2 * down + 0.3 * bool(cells), notes + stand_in_notes(summaries))
    for index, summary in enumerate(summaries, 1):
        axes, heading = figure.add_subplot(down, across, index), title(summary)
        if summary.variants:
            _draw_curves(axes, summary, bag_counts)
            heading = ", ".join(filter(None, [heading, summary.variants[0].label]))
        else:
            axes.set_axis_off()
            message = "Not run\n\n" + wrap(summary.not_run or "", width / across - 0.3, 9)
            axes.text(0.5, 0.5, message, ha="center", va="center", color="0.3", in_layout=False)
        axes.set_title(wrap(heading, 0.8 * width / across))
    if cells:
        keys = [
            Line2D([], [], label=f"K = {K}", **series_style(i)) for i, K in enumerate(bag_counts)
        ]
        keys.append(Line2D([], [], label="non-bagging", **BASELINE_STYLE))
        figure.legend(
            handles=keys,
            loc="outside upper center",
            ncols=8 if across > 1 else 3 if len(keys) > 4 else 4,
        )
    return figure
