"""One experiment's own figures: the gain per tag, each swept key, and mean ranks."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from tagbag.evaluation.variants import Point
from tagbag.reporting.curves import BASELINE_STYLE
from tagbag.reporting.drawing import (
    LINE_HEIGHT,
    ONE_COLUMN,
    TWO_COLUMNS,
    column,
    dot_plot,
    new_figure,
    series_style,
    wrap,
)
from tagbag.reporting.summary import (
    Summary,
    baseline,
    named_point,
    points,
    stand_in_notes,
    sweep_figure_name,
    title,
)

TAGS_PER_PANEL = 55
MOST_TAGS = 3 * TAGS_PER_PANEL


def tag_gains(summary: Summary) -> Figure | None:
    """The first variant's gain at the cell named in advance, tag by tag."""
    variant = summary["variants"][0]
    tags = [tag for tag in variant["named_tags"] if tag["gain"] is not None]
    if not tags:
        return None
    tags.sort(key=lambda tag: -tag["gain"])
    notes = ["Bars: paired 95% intervals, not corrected for the number of tags."]
    if len(tags) > MOST_TAGS:
        notes.append(f"The {MOST_TAGS - 1} largest gains and losses among {len(tags)} tags.")
        tags = tags[: MOST_TAGS // 2] + tags[-(MOST_TAGS // 2) :]
    panels = math.ceil(len(tags) / TAGS_PER_PANEL)
    rows, width = math.ceil(len(tags) / panels), ONE_COLUMN if panels == 1 else TWO_COLUMNS
    heading = ", ".join(filter(None, [title(summary), variant["label"], str(named_point(variant))]))
    figure = new_figure(width, 0.6 + 0.115 * rows, notes + stand_in_notes([summary]), heading)
    for index, axes in enumerate(figure.subplots(1, panels, sharex=True, squeeze=False)[0]):
        part = tags[index * rows : (index + 1) * rows]
        labels = [_shortened(tag["tag"], (28, 36, 22)[panels - 1]) for tag in part]
        dot_plot(axes, labels, *(column(part, key) for key in ("gain", "gain_low", "gain_high")))
        axes.axvline(0, **BASELINE_STYLE)
        axes.set(xlabel="Gain in AUC", ylim=(rows - 0.4, -0.6))
        axes.tick_params(labelsize=6.5)
    return figure


def _shortened(name: str, length: int) -> str:
    """Cut from the middle, since tags often share a prefix."""
    keep = length // 3
    return name if len(name) <= length else f"{name[:keep]}…{name[keep + 1 - length :]}"


def _draw_series(
    axes: Axes, x: np.ndarray, scores: list[dict], keys: tuple[str, ...], style: dict[str, Any]
) -> None:
    middle, low, high = (column(scores, key) for key in keys)
    axes.vlines(x, low, high, color=style["color"], linewidth=0.8)
    axes.plot(x, middle, **style)


def _is_number(text: str) -> bool:
    try:
        return math.isfinite(float(text))
    except ValueError:
        return False


def against_key(summary: Summary, key: str) -> Figure:
    """The baseline and each bagging's gain against ``key``; a line per value of the other keys."""
    variants = summary["variants"]
    given = list(dict.fromkeys(variant["sweep"][key] for variant in variants))
    numbers = sorted(filter(_is_number, given), key=float)
    values = numbers + [value for value in given if value not in numbers]
    lines: dict[str, dict[str, Any]] = {}
    for variant in variants:
        rest = ", ".join(f"{k} = {v}" for k, v in variant["sweep"].items() if k != key)
        lines.setdefault(rest, {})[variant["sweep"][key]] = variant
    named, grid = named_point(variants[0]), points(variants[0])
    cells = [Point(kind, named.K, named.q) for kind in ("intra", "inter")] if named else []
    cells = [cell for cell in cells if cell in grid]

    labels = [wrap(rest, ONE_COLUMN - 0.6) for rest in lines if rest]
    legend_height = 1.3 * LINE_HEIGHT * sum(len(label.splitlines()) for label in labels)
    notes = ["Bars: 95% intervals" + (", paired for gains." if cells else ".")]
    height = 1.9 + 1.25 * len(cells) + legend_height
    figure = new_figure(ONE_COLUMN, height, notes + stand_in_notes([summary]), title(summary))
    panels = figure.subplots(1 + len(cells), sharex=True, squeeze=False)[:, 0]
    # Only numbers have an order, so only they are joined; "auto" stands apart.
    for index, line in enumerate(lines.values()):
        shift = 0.4 * (index - (len(lines) - 1) / 2) / len(lines)
        for part, joined in ((numbers, key != "seed"), (values[len(numbers) :], False)):
            shown = [line[value] for value in part if value in line]
            x = np.array([values.index(variant["sweep"][key]) + shift for variant in shown])
            style = series_style(index) | {"linestyle": "-" if joined else "none"}
            scores = [baseline(variant)["rauc"] for variant in shown]
            _draw_series(panels[0], x, scores, ("mean", "low", "high"), style)
            for axes, cell in zip(panels[1:], cells, strict=True):
                scores = [points(variant).get(cell, {}).get("rauc", {}) for variant in shown]
                _draw_series(axes, x, scores, ("gain", "gain_low", "gain_high"), style)
    panels[0].set_ylabel("Non-bagging AUC")
    figure.align_ylabels()
    for axes, cell in zip(panels[1:], cells, strict=True):
        axes.axhline(0, **BASELINE_STYLE)
        axes.set(title=str(cell), ylabel="Gain in AUC")
    for axes in panels:
        axes.grid(axis="y")
    ticks = [_shortened(value, 20) for value in values]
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
    test = summary["friedman"]
    values = {v["label"]: ", ".join(v["sweep"].values()) for v in summary["variants"]}
    order = np.argsort(test["mean_ranks"], kind="stable")
    ranks, half = np.array(test["mean_ranks"])[order], test["critical_difference"] / 2
    notes = [
        f"Rows: {', '.join(summary['swept'])}.",
        f"Friedman's test on AUC over {test['blocks']} (tag, fold) pairs: "
        f"p = {test['p_value']:.2g}. Bars that do not overlap differ (Tukey-Kramer at 0.05).",
        *stand_in_notes([summary]),
    ]
    figure = new_figure(ONE_COLUMN, 0.7 + 0.17 * len(ranks), notes, title(summary))
    axes = figure.add_subplot()
    labels = [_shortened(values[test["variants"][index]], 28) for index in order]
    dot_plot(axes, labels, ranks, ranks - half, ranks + half)
    axes.set_xlabel("Mean rank (1 is the best)")
    return figure


def experiment_figures(summary: Summary) -> Iterator[tuple[str, Figure]]:
    """The figures that apply, each with its file's stem."""
    if not summary["variants"]:
        return
    if figure := tag_gains(summary):
        yield "per_tag_gain", figure
    for key in summary["swept"]:
        yield sweep_figure_name(key), against_key(summary, key)
    if summary["friedman"]:
        yield "mean_ranks", mean_ranks(summary)
