"""The tables of smaller training sets, degraded test clips and other data sets."""

from collections.abc import Iterator
from typing import NamedTuple

from tagbag.evaluation.grid import CLEAN, Condition
from tagbag.evaluation.intervals import Estimate, differences
from tagbag.evaluation.metrics import METRICS
from tagbag.evaluation.summary import Baseline, Summary, VariantSummary
from tagbag.evaluation.systems import Difference, System, compare_systems
from tagbag.reporting import wording
from tagbag.reporting.comparison_tables import main_metrics, score_entries
from tagbag.reporting.figure_names import CONDITION_FIGURES, condition_kind
from tagbag.reporting.table import Column, Entry, Sheet, Table, p_text

_CAPTIONS = {
    "learning_curve": "Learning curve on {}.",
    "degradations": "Degraded test clips of {}.",
    "other_data": "Trained on {}, and tested on other data.",
}
_CHANGE_FROM = {"learning_curve": "the largest training set", "degradations": "clean clips"}


class Row(NamedTuple):
    summary: Summary
    system: System
    change: dict[str, Estimate]
    lead: dict[str, Difference]  # over the first experiment under the same condition


def of_kind(kind: str, summary: Summary, variant: VariantSummary) -> list[Baseline]:
    """The variant's baselines that one table or figure shows."""
    found = [b for b in variant.baselines if condition_kind(b.condition, summary.test_on) == kind]
    return [] if found == variant.baselines[:1] else found


def change(variant: VariantSummary, baseline: Baseline) -> dict[str, Estimate]:
    """Per metric, a condition minus the variant's main one, if both are of the same clips."""
    main, other = (System.of("", "", each) for each in (variant.baselines[0], baseline))
    if baseline is variant.baselines[0] or other.held_out.digest != main.held_out.digest:
        return {}
    return differences(other.replicates, main.replicates, other.held_out, main.held_out)


def _blocks(summaries: list[Summary], kind: str) -> Iterator[tuple[Condition, list[Row]]]:
    found: dict[Condition, list[tuple[Summary, Baseline]]] = {}
    for summary in summaries:
        for baseline in of_kind(kind, summary, summary.variants[0]):
            found.setdefault(baseline.condition, []).append((summary, baseline))
    for condition in sorted(found, key=lambda condition: condition.train_share):
        systems = [System.of(s.name, wording.system_label(s), b) for s, b in found[condition]]
        leads = compare_systems(systems)
        yield (
            condition,
            [
                Row(
                    summary,
                    systems[at],
                    change(summary.variants[0], baseline),
                    leads.get((at, 0), {}),
                )
                for at, (summary, baseline) in enumerate(found[condition])
            ],
        )


def _table(summaries: list[Summary], kind: str, blocks: dict[Condition, list[Row]]) -> Table:
    rows = [row for block in blocks.values() for row in block]
    # A page has room for two scores; the CSV file has them all.
    metrics = main_metrics([row.system for row in rows])
    metrics = [METRICS["rauc"], METRICS["accuracy" if METRICS["accuracy"] in metrics else "pr_auc"]]
    changes, rivals = kind in _CHANGE_FROM, any(row.lead for row in rows)
    names = [metric.heading for metric in metrics] + ["Change in ROC-AUC"] * changes
    table = Table(
        _CAPTIONS[kind].format(wording.dataset_label(summaries[0])),
        [Column("System", words=True), *map(Column, names + ["ROC-AUC minus first", "p"] * rivals)],
        [
            "Brackets: 95% bootstrap interval."
            + (f" Change: from {_CHANGE_FROM[kind]}, paired." if changes else "")
            + " Minus first: paired with a block's first system; p has Holm's correction over the "
            "block's pairs." * rivals
        ],
        blocks_are="Condition",
        may_be_narrow=True,
    )
    for condition, block in blocks.items():
        heading, lines = wording.condition_label(condition, block[0].summary), []
        for row in block:
            line: list[Entry | str] = [row.system.label]
            line += score_entries(table, row.system, metrics, [each.system for each in block])
            line += [table.entry(row.change.get("rauc", Estimate()), signed=True)] * changes
            if lead := row.lead.get("rauc"):
                line += [table.entry(lead.estimate, signed=True), p_text(lead.p_holm)]
            lines.append(line + [""] * (len(table.columns) - len(line)))
        if not changes:
            held_out = block[0].system.held_out
            heading += f": {wording.sizes(held_out)}"
            table.notes.append(
                f"Tags shared with {condition.test}: {', '.join(held_out.tags)}. Its clips whose "
                "recording or artist is in the training set are left out."
            )
        table.add(heading, lines)
    shown = list({row.summary.name: row.summary for row in rows}.values())
    table.notes += wording.variant_notes(shown) + wording.stand_in_notes(shown)
    return table


def _records(condition: Condition, block: list[Row]) -> Iterator[dict[str, object]]:
    for summary, system, changed, lead in block:
        head = {"dataset": summary.dataset, "experiment": summary.name, **vars(condition)}
        head |= {"clips": system.held_out.clips, "tags": len(system.held_out.tags)}
        for metric in system.replicates:
            score, delta = system.scores[metric], changed.get(metric, Estimate())
            record = head | {"metric": metric, "note": score.note or delta.note}
            record |= zip(("mean", "low", "high"), score.interval, strict=True)
            record |= zip(("change", "change_low", "change_high"), delta.interval, strict=True)
            if metric in lead:
                gap, p_holm = lead[metric]
                record |= {"other": block[0].summary.name, "p_holm": p_holm}
                names = ("difference", "difference_low", "difference_high")
                record |= zip(names, gap.interval, strict=True)
            yield record


def conditions_sheet(summaries: list[Summary]) -> Sheet:
    sheet = Sheet(
        [
            *("dataset", "experiment", "train_share", "test", "clips", "tags", "metric"),
            *("mean", "low", "high", "change", "change_low", "change_high", "other"),
            *("difference", "difference_low", "difference_high", "p_holm", "note"),
        ],
        why_empty=f"Every experiment has one training set, and one test: {CLEAN}.",
    )
    for together in wording.by_dataset(summaries).values():
        for kind in CONDITION_FIGURES:
            if blocks := dict(_blocks(together, kind)):
                sheet.tables.append(_table(together, kind, blocks))
                sheet.records += [row for block in blocks.items() for row in _records(*block)]
    return sheet
