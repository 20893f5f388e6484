"""The tables of verdicts and of systems, and the list of all tables."""

import math
from collections.abc import Mapping
from pathlib import Path

from tagbag.atomic import write_text
from tagbag.evaluation.claims import CLAIMS, MARGIN, NOT_RUN, pool
from tagbag.evaluation.intervals import Estimate
from tagbag.evaluation.metrics import METRICS, tabled
from tagbag.evaluation.published import SMALLEST_GAIN
from tagbag.evaluation.records import CLAIM_COLUMNS, write_rows
from tagbag.evaluation.summary import Claim, Summary
from tagbag.evaluation.systems import System, compare_systems
from tagbag.reporting import wording
from tagbag.reporting.comparison_tables import comparison_sheet, score_entries
from tagbag.reporting.condition_tables import conditions_sheet
from tagbag.reporting.latex import latex
from tagbag.reporting.paper_tables import table1, table2
from tagbag.reporting.table import Column, Entry, Sheet, Table, number, p_text
from tagbag.reporting.text_tables import markdown

POOLED = "pooled"


def _names(summary: Summary) -> dict[str, object]:
    return {
        "experiment": summary.name,
        "dataset": wording.dataset_label(summary),
        "recipe": summary.recipe,
        "features": summary.features,
        "note": " ".join(filter(None, [summary.not_run, *summary.stand_ins])),
    }


def _pooled_claims(summaries: list[Summary]) -> list[Claim]:
    """For each claim, each data set gives the first of its variants that has an interval."""
    found: dict[int, dict[str, Claim]] = {claim: {} for claim in CLAIMS}
    for summary in summaries:
        for claim in summary.claims:
            if not math.isnan(claim.error):
                found[claim.claim].setdefault(wording.dataset_label(summary), claim)
    return [pool(by_dataset) for by_dataset in found.values() if len(by_dataset) > 1]


def _add_claims(table: Table, heading: str, claims: list[Claim]) -> None:
    levels = [claim.level for claim in claims if claim.verdict != NOT_RUN]
    rows: list[list[Entry | str]] = [
        [
            f"{claim.claim}. {claim.statement}",
            claim.verdict,
            table.entry(Estimate(claim.effect, claim.low, claim.high), signed=True),
            "; ".join(filter(None, [claim.contrast, claim.reason])),
        ]
        for claim in claims
    ]
    table.add(heading + (f" ({levels[0]:.1%} intervals)" if levels else ""), rows)


def claims_sheet(summaries: list[Summary]) -> Sheet:
    sheet = Sheet([*CLAIM_COLUMNS, "note"], "No experiment has intra-song bagging.")
    sheet.records = [_names(s) | vars(claim) for s in summaries for claim in s.claims]
    judged = [s for s in summaries if any(claim.verdict != NOT_RUN for claim in s.claims)]
    missing = [summary for summary in summaries if not summary.variants]
    if not (judged or missing):
        return sheet
    table = Table(
        "The claims of Yeh et al. (2014), as differences in ROC-AUC.",
        [
            Column("Claim", words=True),
            Column("Verdict"),
            Column("Effect [interval]"),
            Column("Contrast", words=True),
        ],
        [
            f"Paired bootstrap intervals, widened so that an experiment's {len(CLAIMS)} claims per "
            "variant hold together at 95% (Bonferroni). Claim 1 is supported if its interval lies "
            f"within {number(MARGIN)} of zero, and the others if theirs lies above zero. The "
            f"published gain is ruled out if it lies below {number(SMALLEST_GAIN)}, the least "
            "that the paper reports.",
            *wording.not_run_notes(summaries),
            *wording.stand_in_notes(judged),
        ],
    )
    for summary in judged:
        for variant in summary.variants:
            heading = ", ".join(filter(None, [wording.title(summary), variant.label]))
            _add_claims(table, heading, [c for c in summary.claims if c.variant == variant.label])
    if pooled := _pooled_claims(summaries):
        _add_claims(table, "Pooled, with equal weight on each data set", pooled)
        sheet.records += [vars(c) | {"experiment": POOLED, "dataset": POOLED} for c in pooled]
    for summary in missing:
        table.add(wording.title(summary), [["All three", NOT_RUN, "", "see the note"]])
    sheet.tables.append(table)
    return sheet


def _variants(summary: Summary) -> list[System]:
    return [
        System.of(
            variant.label, variant.label or wording.recipe_label(summary), variant.baselines[0]
        )
        for variant in summary.variants
    ]


def _mean_ranks(summary: Summary) -> dict[str, float]:
    test = summary.friedman
    return dict(zip(test.variants, test.mean_ranks, strict=True)) if test else {}


def _systems_table(summaries: list[Summary], names: tuple[str, ...]) -> Table:
    metrics = tabled(names, "second")
    table = Table(
        "Every system without bagging.",
        [Column("System", words=True), *(Column(metric.heading) for metric in metrics)],
        [wording.legend(metrics), *wording.stand_in_notes(summaries)],
    )
    for summary in summaries:
        systems = _variants(summary)
        recipe = f", {wording.recipe_label(summary)}" * bool(summary.swept)
        table.add(
            f"{wording.title(summary)}{recipe}; {wording.sizes(systems[0].held_out)}",
            [[system.label, *score_entries(table, system, metrics, [])] for system in systems],
        )
    return table


def _variants_table(summaries: list[Summary]) -> Table:
    ranked = any(summary.friedman for summary in summaries)
    table = Table(
        "Each variant against the first of its sweep, without bagging.",
        [
            Column("Variant", words=True),
            *map(Column, ["ROC-AUC", "Minus the first", "p", *["Mean rank"] * ranked]),
        ],
        [
            "Brackets: 95% bootstrap interval, paired for differences. p: with Holm's correction "
            "over all pairs of an experiment's variants.",
            *wording.stand_in_notes(summaries),
        ],
    )
    for summary in summaries:
        systems, ranks = _variants(summary), _mean_ranks(summary)
        found, rows = compare_systems(systems), []
        for at, system in enumerate(systems):
            gap, p_holm = found[at, 0]["rauc"] if at else (Estimate(), math.nan)
            row: list[Entry | str] = [system.label, table.entry(system.scores["rauc"])]
            row += [table.entry(gap, signed=True), p_text(p_holm)]
            rows.append(
                row + [f"{ranks[system.name]:.2f}" if system.name in ranks else ""] * ranked
            )
        table.add(wording.title(summary), rows)
        if test := summary.friedman:
            table.notes.append(
                f"{summary.name}: Friedman's test over {test.blocks} (tag, fold) pairs, as in "
                f"MIREX, gives p = {test.p_value:.2g}. Rank 1 is the best; mean ranks more than "
                f"{test.critical_difference:.2f} apart differ (Tukey-Kramer at 0.05). It takes "
                "tags as independent and so overstates; trust the paired intervals first."
            )
    return table


def systems_sheet(summaries: list[Summary]) -> Sheet:
    others = [metric.name for metric in tabled(METRICS, "detail") if metric.name != "rauc"]
    sheet = Sheet(
        [
            *("experiment", "dataset", "recipe", "features", "variant", "status"),
            *("rauc", "rauc_low", "rauc_high", *others, "mean_rank", "note"),
        ],
        why_empty="No experiment could be run.",
    )
    by_columns: dict[tuple[str, ...], list[Summary]] = {}
    for summary in summaries:
        if summary.variants:
            columns = tuple(summary.variants[0].baselines[0].replicates)
            by_columns.setdefault(columns, []).append(summary)
        else:
            sheet.records.append(_names(summary) | {"status": NOT_RUN})
        for variant in summary.variants:
            auc, rank = variant.baseline["rauc"], _mean_ranks(summary).get(variant.label)
            sheet.records.append(
                _names(summary)
                | {metric: score.mean for metric, score in variant.baseline.items()}
                | {"variant": variant.label, "status": "run", "mean_rank": rank}
                | {"rauc_low": auc.low, "rauc_high": auc.high}
            )
    sheet.tables = [_systems_table(together, names) for names, together in by_columns.items()]
    if sheet.tables:
        sheet.tables[-1].notes += wording.not_run_notes(summaries)
    if swept := [summary for summary in summaries if len(summary.variants) > 1]:
        sheet.tables.append(_variants_table(swept))
    return sheet


SHEETS = {
    "comparison": comparison_sheet,
    "conditions": conditions_sheet,
    "claims": claims_sheet,
    "table1": table1,
    "table2": table2,
    "systems": systems_sheet,
}


def write_tables(summaries: list[Summary], paths: Mapping[str, Path]) -> None:
    """Write each sheet to the paths named ``<sheet>.tex``, ``<sheet>.md`` and ``<sheet>.csv``."""
    for name, make in SHEETS.items():
        sheet = make(summaries)
        write_text(paths[f"{name}.tex"], latex(sheet, label=name))
        write_text(paths[f"{name}.md"], markdown(sheet))
        write_rows(paths[f"{name}.csv"], sheet.fields, sheet.records)
