"""Figure 2: AUC per tag against q, a line per K, a panel per experiment."""

import math
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from tagbag.reporting.drawing import (
    ONE_COLUMN,
    TWO_COLUMNS,
    column,
    dot_plot,
    new_figure,
    series_style,
    wrap,
)
from tagbag.reporting.summary import Summary, baseline, stand_in_notes, title

BASELINE_STYLE: dict[str, Any] = {"color": "black", "linestyle": "--", "linewidth": 0.9}
PANELS_PER_ROW = 3
BAND_NOTE = "Bands and bars on curves: 95% interval of the paired gain over the baseline."


def _curves(summary: Summary) -> list[dict[str, Any]]:
    """The first variant's intra-song cells, or failing those its inter-song ones."""
    cells = summary["variants"][0]["cells"] if summary["variants"] else []
    intra = [cell for cell in cells if cell["bagging"] == "intra"]
    return intra or [cell for cell in cells if cell["bagging"] == "inter"]


def _has_intra(summary: Summary) -> bool:
    return any(cell["bagging"] == "intra" for cell in _curves(summary))


def _draw_curves(axes: Axes, summary: Summary, bag_counts: list[int]) -> None:
    cells = _curves(summary)
    level = column([baseline(summary["variants"][0])["rauc"]], "mean")[0]
    axes.axhline(level, zorder=3, **BASELINE_STYLE)
    counts, shares = sorted({c["K"] for c in cells}), sorted({c["q"] for c in cells})
    for place, bags in enumerate(counts):
        line = [cell for cell in cells if cell["K"] == bags]
        scores, q = [cell["scores"]["rauc"] for cell in line], column(line, "q")
        low, high = level + column(scores, "gain_low"), level + column(scores, "gain_high")
        style = series_style(bag_counts.index(bags))
        if len(line) > 1:
            axes.fill_between(q, low, high, color=style["color"], alpha=0.13, linewidth=0)
        else:
            q = q + 0.02 * (place - (len(counts) - 1) / 2)
            axes.vlines(q, low, high, color=style["color"])
        axes.plot(q, column(scores, "mean"), **style)
    if len(shares) == 1:
        axes.set(xticks=shares, xlim=(shares[0] - 0.2, shares[0] + 0.2))
    drawn = "instances (intra-song)" if _has_intra(summary) else "clips (inter-song)"
    axes.set(xlabel=f"q, share of {drawn}", ylabel="AUC per tag")
    axes.grid(axis="y")


def _draw_baselines(axes: Axes, summary: Summary, width: float) -> None:
    scores = [baseline(variant)["rauc"] for variant in summary["variants"]]
    labels = [", ".join(v["sweep"].values()) or "non-bagging" for v in summary["variants"]]
    labels = [wrap(label, width / 2.2, 1) for label in labels]
    dot_plot(axes, labels, *(column(scores, key) for key in ("mean", "low", "high")))
    axes.set_xlabel("AUC per tag, 95% interval")
    axes.set_ylabel(wrap(", ".join(summary["swept"]), 1.7, 3))


def _draw_panel(axes: Axes, summary: Summary, width: float, bag_counts: list[int]) -> None:
    heading = title(summary)
    if not summary["variants"]:
        axes.set_axis_off()
        message = "Not run\n\n" + wrap(summary["not_run"] or "", width - 0.3, 9)
        axes.text(0.5, 0.5, message, ha="center", va="center", color="0.3", in_layout=False)
    elif _curves(summary):
        _draw_curves(axes, summary, bag_counts)
        heading = ", ".join(filter(None, [heading, summary["variants"][0]["label"]]))
    else:
        _draw_baselines(axes, summary, width)
    axes.set_title(wrap(heading, width * (0.8 if _curves(summary) else 0.65)))


def figure2(summaries: list[Summary]) -> Figure:
    if any(map(_has_intra, summaries)):
        summaries = [s for s in summaries if _has_intra(s) or not s["variants"]]
    count = max(len(summaries), 1)
    across = 2 if count == 4 else min(count, PANELS_PER_ROW)
    down, width = math.ceil(count / across), ONE_COLUMN if count == 1 else TWO_COLUMNS
    bag_counts = sorted({cell["K"] for summary in summaries for cell in _curves(summary)})
    notes = [BAND_NOTE] * bool(bag_counts) + stand_in_notes(summaries)
    figure = new_figure(width, 2.2 * down + 0.3 * bool(bag_counts), notes)
    for index, summary in enumerate(summaries, 1):
        _draw_panel(figure.add_subplot(down, across, index), summary, width / across, bag_counts)
    if bag_counts:
        keys = [
            Line2D([], [], label=f"K = {K}", **series_style(i)) for i, K in enumerate(bag_counts)
        ]
        keys.append(Line2D([], [], label="non-bagging", **BASELINE_STYLE))
        figure.legend(handles=keys, loc="outside upper center", ncols=3 if count == 1 else 8)
    return figure
