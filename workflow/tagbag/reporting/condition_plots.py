"""Figures of the conditions: a panel per data set, and a series per system."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tagbag.evaluation.intervals import Estimate
from tagbag.evaluation.summary import Baseline, Summary, VariantSummary
from tagbag.reporting import wording
from tagbag.reporting.condition_tables import change, of_kind
from tagbag.reporting.drawing import (
    BASELINE_STYLE,
    LINE_HEIGHT,
    ONE_COLUMN,
    add_notes,
    bounds,
    dodge,
    dot_plot,
    missing_bars,
    new_figure,
    series_style,
    shortened,
)


class Series(NamedTuple):
    label: str
    variant: VariantSummary
    baselines: list[Baseline]  # of one kind of condition

    def change(self, baseline: Baseline) -> Estimate:
        return change(self.variant, baseline).get("rauc", Estimate())


def _draw_learning(axes: Axes, series: list[Series]) -> list[Estimate]:
    shares = sorted({each.condition.train_share for one in series for each in one.baselines})
    drawn = []
    for index, one in enumerate(series):
        x = np.array([each.condition.train_share for each in one.baselines])
        x *= (shares[-1] / shares[0]) ** (0.07 * dodge(index, len(series)))
        scores = [each.scores["rauc"].mean for each in one.baselines]
        drawn += (changes := [one.change(each) for each in one.baselines])
        axes.vlines(x, *scores[0] + bounds(changes)[1:], color=series_style(index)["color"], lw=0.8)
        axes.plot(x, scores, **series_style(index))
    axes.set(xscale="log", xlabel="Share of the training clips", ylabel="ROC-AUC")
    axes.set_xticks(shares, [f"{100 * share:g}%" for share in shares])
    axes.minorticks_off()
    axes.grid(axis="y")
    return drawn


def _draw_rows(
    axes: Axes,
    series: list[Series],
    label: Callable[[Baseline], str],
    estimate: Callable[[Series, Baseline], Estimate],
) -> list[Estimate]:
    found = [{label(each): estimate(one, each) for each in one.baselines} for one in series]
    rows = list(dict.fromkeys(row for one in found for row in one))
    dot_plot(axes, rows, *([one.get(row, Estimate()) for row in rows] for one in found))
    return [each for one in found for each in one.values()]


def _draw_degradations(axes: Axes, series: list[Series]) -> list[Estimate]:
    drawn = _draw_rows(
        axes, series, lambda each: wording.degradation_label(each.condition.test), Series.change
    )
    axes.axvline(0, zorder=1, **BASELINE_STYLE)
    axes.set_xlabel("Change in ROC-AUC from clean clips")
    return drawn


def _draw_other_data(axes: Axes, series: list[Series]) -> list[Estimate]:
    def label(baseline: Baseline) -> str:
        tags = wording.counted(len(baseline.held_out.tags), "shared tag")
        return f"{shortened(baseline.condition.test, 20)}\n{tags}"

    drawn = _draw_rows(axes, series, label, lambda _, each: each.scores["rauc"].estimate)
    axes.axvline(0.5, zorder=1, **BASELINE_STYLE)
    axes.set(xlabel="ROC-AUC", ylabel="Tested on")
    return drawn


_PANELS = {
    "learning_curve": (_draw_learning, "Bars: paired 95% interval of the change from the largest."),
    "degradations": (_draw_degradations, "Bars: paired 95% intervals."),
    "other_data": (_draw_other_data, "Bars: 95% intervals. Dashed: chance."),
}


def _series(kind: str, summaries: list[Summary], every_variant: bool) -> list[Series]:
    found = []
    for summary in summaries:
        for variant in summary.variants if every_variant else summary.variants[:1]:
            label = variant.label if every_variant else wording.system_label(summary)
            if chosen := of_kind(kind, summary, variant):
                found.append(Series(label, variant, chosen))
    return found


def condition_figure(kind: str, summaries: list[Summary]) -> Figure:
    """Of one experiment, draw every variant; of several, the first of each."""
    alone, (draw, note) = len(summaries) == 1, _PANELS[kind]
    summaries = [summary for summary in summaries if _series(kind, [summary], alone)]
    panels, heights = [], []
    for together in wording.by_dataset(summaries).values():
        series = _series(kind, together, alone)
        across = min(3, max(1, 52 // (max(len(one.label) for one in series) + 5)))
        rows = len({each.condition for one in series for each in one.baselines})
        plot = 2.1 if kind == "learning_curve" else 0.65 + rows * max(0.25, 0.1 * len(series))
        heights.append(plot + 1.3 * LINE_HEIGHT * math.ceil(len(series) / across))
        heading = wording.title(together[0]) if alone else wording.dataset_label(together[0])
        panels.append((heading, series, across))
    figure, drawn = new_figure(ONE_COLUMN, sum(heights)), []
    parts = figure.subfigures(len(panels), squeeze=False, height_ratios=heights)[:, 0]
    for part, (heading, series, across) in zip(parts, panels, strict=True):
        axes = part.add_subplot()
        drawn += draw(axes, series)
        axes.set_title(shortened(heading, 40))
        if labels := [shortened(one.label, 44) for one in series if one.label]:
            part.legend(axes.lines[: len(labels)], labels, loc="outside upper center", ncols=across)
    notes = [note, *missing_bars(drawn), *([] if alone else wording.variant_notes(summaries))]
    add_notes(figure, notes + wording.stand_in_notes(summaries))
    return figure
