"""One experiment's own figures: the gain per tag, each swept key, mean ranks and confusions."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from tagbag.evaluation.grid import Point
from tagbag.evaluation.intervals import Estimate
from tagbag.evaluation.summary import Summary, VariantSummary
from tagbag.reporting.drawing import (
    BASELINE_STYLE,
    LINE_HEIGHT,
    ONE_COLUMN,
    TWO_COLUMNS,
    bounds,
    dodge,
    dot_plot,
    message_figure,
    missing_bars,
    new_figure,
    series_style,
    shortened,
    wrap,
)
from tagbag.reporting.wording import stand_in_notes, title

TAGS_PER_PANEL = 55
MOST_TAGS = 3 * TAGS_PER_PANEL
_CLASSES_IN_A_COLUMN, _CLASSES_WITH_COUNTS = 12, 30


def tag_gains(summary: Summary) -> Figure:
    """The first variant's gain at the cell named in advance, tag by tag."""
    variant = summary.variants[0]
    tags = [tag for tag in variant.named_tags if not math.isnan(tag.gain)]
    if not tags:
        return message_figure(f"{title(summary)}. No tag has an AUC in any fold.")
    tags.sort(key=lambda tag: -tag.gain)
    notes = ["Bars: paired 95% intervals, not corrected for the number of tags."]
    notes += missing_bars(tag.gained for tag in tags)
    if len(tags) > MOST_TAGS:
        notes.append(f"The {MOST_TAGS - 1} largest gains and losses among {len(tags)} tags.")
        tags = tags[: MOST_TAGS // 2] + tags[-(MOST_TAGS // 2) :]
    panels = math.ceil(len(tags) / TAGS_PER_PANEL)
    rows, width = math.ceil(len(tags) / panels), ONE_COLUMN if panels == 1 else TWO_COLUMNS
    heading = ", ".join(filter(None, [title(summary), variant.label, str(variant.named)]))
    figure = new_figure(width, 0.6 + 0.115 * rows, notes + stand_in_notes([summary]), heading)
    for index, axes in enumerate(figure.subplots(1, panels, sharex=True, squeeze=False)[0]):
        part = tags[index * rows : (index + 1) * rows]
        labels = [shortened(tag.tag, (28, 36, 22)[panels - 1]) for tag in part]
        dot_plot(axes, labels, [tag.gained for tag in part])
        axes.axvline(0, **BASELINE_STYLE)
        axes.set(xlabel="Gain in ROC-AUC", ylim=(rows - 0.4, -0.6))
        axes.tick_params(labelsize=6.5)
    return figure


def _draw_series(axes: Axes, x: np.ndarray, scores: list[Estimate], style: dict[str, Any]) -> None:
    middle, low, high = bounds(scores)
    axes.vlines(x, low, high, color=style["color"], linewidth=0.8)
    axes.plot(x, middle, **style)


def _is_number(text: str) -> bool:
    try:
        return math.isfinite(float(text))
    except ValueError:
        return False


def against_key(summary: Summary, key: str) -> Figure:
    """The baseline and each bagging's gain against ``key``; a line per value of the other keys."""
    variants = summary.variants
    given = list(dict.fromkeys(variant.sweep[key] for variant in variants))
    numbers = sorted(filter(_is_number, given), key=float)
    values = numbers + [value for value in given if value not in numbers]
    lines: dict[str, dict[str, VariantSummary]] = {}
    for variant in variants:
        rest = ", ".join(f"{k} = {v}" for k, v in variant.sweep.items() if k != key)
        lines.setdefault(rest, {})[variant.sweep[key]] = variant
    named, grid = variants[0].named, variants[0].grid
    cells = [Point(kind, named.K, named.q) for kind in ("intra", "inter")] if named else []
    cells = [cell for cell in cells if cell in grid]

    labels = [wrap(rest, ONE_COLUMN - 0.6) for rest in lines if rest]
    legend_height = 1.3 * LINE_HEIGHT * sum(len(label.splitlines()) for label in labels)
    notes = ["Bars: 95% intervals" + (", paired for gains." if cells else ".")]
    notes += missing_bars(variant.baseline["rauc"].estimate for variant in variants)
    height = 1.9 + 1.25 * len(cells) + legend_height
    figure = new_figure(ONE_COLUMN, height, notes + stand_in_notes([summary]), title(summary))
    panels = figure.subplots(1 + len(cells), sharex=True, squeeze=False)[:, 0]
    # Only numbers have an order, so only they are joined; "auto" stands apart.
    for index, line in enumerate(lines.values()):
        shift = 0.4 * dodge(index, len(lines))
        for part, joined in ((numbers, key != "seed"), (values[len(numbers) :], False)):
            shown = [line[value] for value in part if value in line]
            x = np.array([values.index(variant.sweep[key]) + shift for variant in shown])
            style = series_style(index) | {"linestyle": "-" if joined else "none"}
            _draw_series(panels[0], x, [v.baseline["rauc"].estimate for v in shown], style)
            for axes, cell in zip(panels[1:], cells, strict=True):
                _draw_series(axes, x, [v.grid[cell]["rauc"].gained for v in shown], style)
    panels[0].set_ylabel("Non-bagging ROC-AUC" if cells else "ROC-AUC")
    figure.align_ylabels()
    for axes, cell in zip(panels[1:], cells, strict=True):
        axes.axhline(0, **BASELINE_STYLE)
        axes.set(title=str(cell), ylabel="Gain in ROC-AUC")
    for axes in panels:
        axes.grid(axis="y")
    ticks = [shortened(value, 20) for value in values]
    crowded = max(map(len, ticks)) * len(ticks) > 46
    slant: dict[str, Any] = {"rotation": 35, "ha": "right"} if crowded else {}
    panels[-1].set_xticks(range(len(values)), ticks, **slant)
    panels[-1].set(xlabel=key, xlim=(-0.5, len(values) - 0.5))
    if labels:
        keys = [Line2D([], [], linestyle="none", **series_style(i)) for i in range(len(labels))]
        panels[0].legend(keys, labels, loc="lower left", bbox_to_anchor=(-0.05, 1))
    return figure


def mean_ranks(summary: Summary) -> Figure:
    """MIREX's plot: two systems differ where their bars do not overlap."""
    if not (test := summary.friedman):
        return message_figure(f"{title(summary)}. Too few tags have an AUC for Friedman's test.")
    values = {v.label: ", ".join(v.sweep.values()) for v in summary.variants}
    order = np.argsort(test.mean_ranks, kind="stable")
    ranks, half = np.array(test.mean_ranks)[order], test.critical_difference / 2
    notes = [
        f"Rows: {', '.join(summary.swept)}.",
        f"Friedman's test on AUC over {test.blocks} (tag, fold) pairs: "
        f"p = {test.p_value:.2g}. Bars that do not overlap differ (Tukey-Kramer at 0.05).",
        *stand_in_notes([summary]),
    ]
    figure = new_figure(ONE_COLUMN, 0.7 + 0.17 * len(ranks), notes, title(summary))
    axes = figure.add_subplot()
    labels = [shortened(values[test.variants[index]], 28) for index in order]
    dot_plot(axes, labels, [Estimate(rank, rank - half, rank + half) for rank in ranks])
    axes.set_xlabel("Mean rank (1 is the best)")
    return figure


def confusion_matrix(summary: Summary) -> Figure:
    """The first variant's baseline, over all test clips."""
    variant = summary.variants[0]
    if not variant.confusion:
        return message_figure(
            f"{title(summary)}. Too few of the usable clips have exactly one tag."
        )
    counts = np.array(variant.confusion)
    shares, classes = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1), len(counts)
    labels = [shortened(tag, 16) for tag in variant.baselines[0].held_out.tags]
    width = ONE_COLUMN if classes <= _CLASSES_IN_A_COLUMN else TWO_COLUMNS
    heading = ", ".join(filter(None, [title(summary), variant.label]))
    notes = [
        "Numbers: test clips. " * (classes <= _CLASSES_WITH_COUNTS) + "Shade: share of the row."
    ]
    height = min(0.9 * width, 1.0 + 0.3 * classes)
    figure = new_figure(width, height, notes + stand_in_notes([summary]), heading)
    axes, places = figure.add_subplot(), np.arange(classes)
    axes.pcolormesh(places, places, shares, cmap="Blues", vmin=0, vmax=1)
    for row, column in np.argwhere(counts) if classes <= _CLASSES_WITH_COUNTS else ():
        colour = "white" if shares[row, column] > 0.65 else "black"
        text = f"{round(counts[row, column], 1):g}"
        axes.text(column, row, text, ha="center", va="center_baseline", color=colour, size=6.5)
    crowded = max(map(len, labels)) * classes > 11 * width
    slant: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
    axes.set_xticks(places, labels, **(slant if crowded else {}))
    axes.set_yticks(places, labels)
    axes.set(xlabel="Predicted", ylabel="True", ylim=(classes - 0.5, -0.5))
    axes.tick_params(length=0, labelsize=min(7, 350 / classes))
    axes.spines[:].set_visible(True)
    return figure
