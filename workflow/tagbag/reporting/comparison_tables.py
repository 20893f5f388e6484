"""The main table of a paper: the systems on each data set, and their paired differences."""

import math

from tagbag.evaluation.metrics import Metric, tabled
from tagbag.evaluation.summary import Summary
from tagbag.evaluation.systems import Differences, System, compare_systems
from tagbag.reporting import wording
from tagbag.reporting.table import Column, Entry, Sheet, Table, number, p_text

_MOST_PAIRS = 15


def main_metrics(systems: list[System]) -> list[Metric]:
    return tabled(metric for system in systems for metric in system.replicates)


def _is_best(system: System, metric: Metric, systems: list[System]) -> bool:
    """Only systems on the same test compete, and a tie in the printed places is a tie."""
    rivals = [other for other in systems if other.held_out.digest == system.held_out.digest]
    values = [each.scores[metric.name].value for each in rivals if metric.name in each.scores]
    values = [value for value in values if not math.isnan(value)]
    if len(values) < 2:
        return False
    best = max(values) if metric.higher_is_better else min(values)
    return number(best) == number(system.scores[metric.name].value)


def score_entries(
    table: Table, system: System, metrics: list[Metric], rivals: list[System]
) -> list[Entry]:
    """A system's scores with their intervals, in bold where it is the best of ``rivals``."""
    return [
        table.entry(system.scores[metric.name], bold=_is_best(system, metric, rivals))
        if metric.name in system.scores
        else Entry("")
        for metric in metrics
    ]


def _differing_tests(systems: list[System]) -> list[str]:
    first = systems[0].held_out
    notes = []
    for system in (system for system in systems if system.held_out.digest != first.digest):
        own = wording.sizes(system.held_out)
        how = "other folds" if own == wording.sizes(first) else own
        notes.append(f"{system.label} was scored on {how}, and so is not paired with the first.")
    return notes


def scores_table(data: str, systems: list[System], chance: dict[str, float]) -> Table:
    metrics = main_metrics(systems)
    table = Table(
        f"Scores on {data}: {wording.sizes(systems[0].held_out)}.",
        [Column("System", words=True), *(Column(metric.heading) for metric in metrics)],
        [
            f"{wording.legend(metrics)} Chance gives every clip each tag's overall share.",
            *_differing_tests(systems),
        ],
        may_be_narrow=True,
    )
    table.add("", [[s.label, *score_entries(table, s, metrics, systems)] for s in systems])
    table.add("", [["Chance", *(number(chance.get(m.name, math.nan)) for m in metrics)]])
    return table


def differences_table(data: str, systems: list[System], found: Differences) -> Table:
    metrics = main_metrics(systems)
    shown = [pair for pair in found if len(found) <= _MOST_PAIRS or pair[1] == 0]
    table = Table(
        f"Paired differences on {data}.",
        [
            Column("System", words=True),
            Column("Minus", words=True),
            *(Column(name, m.heading) for m in metrics for name in ("Difference", "p")),
        ],
        [
            "Brackets: paired 95% bootstrap interval, not corrected. p: two-sided, with Holm's "
            f"correction for {wording.counted(len(found), 'pair')}, metric by metric."
            + " Only those with the first are shown."
            * (len(shown) < len(found))
        ],
    )
    rows: list[list[Entry | str]] = []
    for pair in shown:
        rows.append([systems[at].label for at in pair])
        for gap in (found[pair].get(metric.name) for metric in metrics):
            rows[-1] += (
                [table.entry(gap.estimate, signed=True), p_text(gap.p_holm)] if gap else ["", ""]
            )
    table.add("", rows)
    return table


def difference_records(systems: list[System], found: Differences) -> list[dict[str, object]]:
    return [
        {"experiment": systems[first].name, "other": systems[second].name, "metric": metric}
        | {"difference": gap.value, "low": gap.low, "high": gap.high, "p_holm": p_holm}
        for (first, second), by_metric in found.items()
        for metric, (gap, p_holm) in by_metric.items()
    ]


def dataset_table(summaries: list[Summary]) -> tuple[Table, list[System]]:
    """The scores of experiments on one data set: each one's first variant, without bagging."""
    baselines = [summary.variants[0].baselines[0] for summary in summaries]
    systems = [
        System.of(summary.name, wording.system_label(summary), baseline)
        for summary, baseline in zip(summaries, baselines, strict=True)
    ]
    table = scores_table(wording.dataset_label(summaries[0]), systems, baselines[0].chance)
    if any(summary.variants[0].named for summary in summaries):
        table.notes.append("All are without bagging.")
    for summary, system, baseline in zip(summaries, systems, baselines, strict=True):
        if baseline.condition.train_share < 1:
            share = wording.condition_label(baseline.condition, summary)
            table.notes.append(f"{system.label} had {share}.")
        pr_auc, rauc = system.scores["pr_auc"].value, system.scores["rauc"].value
        if pr_auc < baseline.chance["pr_auc"] and rauc > 0.5 and len(system.held_out.folds) > 1:
            table.notes.append(
                "PR-AUC can fall below chance where ROC-AUC does not: it ranks all folds' clips "
                "together, and a fold with many of a tag's clips was trained on few."
            )
        if unscored := summary.variants[0].undefined_folds:
            table.notes.append(
                f"ROC-AUC leaves out {unscored} of {len(system.held_out.folds)} folds, in which no "
                "tag has both a positive and a negative."
            )
    table.notes += wording.variant_notes(summaries) + wording.stand_in_notes(summaries)
    return table, systems


def comparison_sheet(summaries: list[Summary]) -> Sheet:
    sheet = Sheet(
        ["dataset", "experiment", "other", "metric", "difference", "low", "high", "p_holm"],
        why_empty="No experiment could be run.",
    )
    for dataset, together in wording.by_dataset(summaries).items():
        table, systems = dataset_table(together)
        sheet.tables.append(table)
        if found := compare_systems(systems):
            data = wording.dataset_label(together[0])
            sheet.tables.append(differences_table(data, systems, found))
            sheet.records += [
                row | {"dataset": dataset} for row in difference_records(systems, found)
            ]
    return sheet
