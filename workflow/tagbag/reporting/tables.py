"""The tables of verdicts and of systems, and the list of all tables."""

from tagbag.evaluation.claims import CLAIMS, MARGIN
from tagbag.evaluation.records import CLAIM_COLUMNS
from tagbag.reporting.paper_tables import LEGEND, NOT_RUN, table1, table2
from tagbag.reporting.summary import Summary, baseline, dataset_label, stand_in_notes, title
from tagbag.reporting.typeset import Block, Column, Table, number, with_interval

_SHOWN = {"aauc": "AAUC", "map": "MAP", "f_score": "F", "f_score_nam": "F (Nam)"}


def _notes(summaries: list[Summary]) -> list[str]:
    missing = [f"{s['name']} was not run: {s['not_run']}" for s in summaries if not s["variants"]]
    return [*missing, *stand_in_notes(summaries)]


def _names(summary: Summary) -> dict[str, str]:
    return {
        "experiment": summary["name"],
        "dataset": dataset_label(summary),
        "recipe": summary["recipe"],
        "features": summary["features"],
        "note": " ".join(filter(None, [summary["not_run"], *summary["stand_ins"]])),
    }


def claims_table(summaries: list[Summary]) -> Table:
    table = Table(
        "The paper's claims, as differences in AUC per tag.",
        [
            Column("Claim", width=0.3),
            Column("Verdict"),
            Column("Effect [interval]"),
            Column("Contrast", width=0.36),
        ],
        [*CLAIM_COLUMNS, "note"],
    )
    for summary in summaries:
        table.records += [_names(summary) | claim for claim in summary["claims"]]
        if all(claim["verdict"] == NOT_RUN for claim in summary["claims"]):
            reason = "needs intra-song bagging" if summary["variants"] else "see the note"
            table.blocks.append(Block(title(summary), [["All three", NOT_RUN, "", reason]]))
            continue
        level = next(claim["level"] for claim in summary["claims"] if claim["level"])
        by_variant: dict[str, list[list[str]]] = {}
        for claim in summary["claims"]:
            effect = with_interval(claim["effect"], claim["low"], claim["high"], signed=True)
            by_variant.setdefault(claim["variant"], []).append(
                [
                    f"{claim['claim']}. {claim['statement']}",
                    claim["verdict"],
                    "" if claim["verdict"] == NOT_RUN else effect,
                    "; ".join(filter(None, [claim["contrast"], claim["reason"]])),
                ]
            )
        for label, rows in by_variant.items():
            heading = ", ".join(filter(None, [title(summary), label]))
            table.blocks.append(Block(f"{heading} ({level:.1%} intervals)", rows))
    table.notes = [
        f"Paired bootstrap intervals, widened so that an experiment's {len(CLAIMS)} claims per "
        f"variant hold together at 95% (Bonferroni). Claim 1 is supported if its interval lies "
        f"within {number(MARGIN)} of zero, and the others if theirs lies above zero.",
        *_notes(summaries),
    ]
    return table


def systems_table(summaries: list[Summary]) -> Table:
    variants = [variant for summary in summaries for variant in summary["variants"]]
    metrics = dict.fromkeys(["rauc", *_SHOWN, *(m for v in variants for m in baseline(v))])
    ranked = any(summary["friedman"] for summary in summaries)
    table = Table(
        "Every system without bagging.",
        [
            Column("System", width=0.5),
            *(Column(name) for name in ("RAUC", *_SHOWN.values())),
            *([Column("Mean rank")] if ranked else []),
        ],
        [
            *("experiment", "dataset", "recipe", "features", "variant", "status"),
            *("rauc", "rauc_low", "rauc_high", *list(metrics)[1:], "mean_rank", "note"),
        ],
        notes=[LEGEND],
    )
    for summary in summaries:
        name, rows, ranks = f"{summary['recipe']} ({summary['features']})", [], {}
        if summary["recipe"] == summary["features"]:
            name = summary["recipe"]
        if test := summary["friedman"]:
            ranks = dict(zip(test["variants"], test["mean_ranks"], strict=True))
            table.notes.append(
                f"{summary['name']}: Friedman's test over {test['blocks']} (tag, fold) pairs gives "
                f"p = {test['p_value']:.2g}. Rank 1 is the best; mean ranks more than "
                f"{test['critical_difference']:.2f} apart differ (Tukey-Kramer at 0.05)."
            )
        for variant in summary["variants"]:
            scores, rank = baseline(variant), ranks.get(variant["label"])
            auc = scores["rauc"]
            rows.append(
                [variant["label"] or name, with_interval(auc["mean"], auc["low"], auc["high"])]
                + [number(scores[metric]["mean"]) for metric in _SHOWN]
                + ([f"{rank:.2f}" if rank else ""] if ranked else [])
            )
            table.records.append(
                {**_names(summary), "variant": variant["label"], "status": "run"}
                | {metric: found["mean"] for metric, found in scores.items()}
                | {"rauc_low": auc["low"], "rauc_high": auc["high"], "mean_rank": rank}
            )
        if not rows:
            rows.append([name, NOT_RUN])
            table.records.append({**_names(summary), "status": NOT_RUN})
        table.blocks.append(Block(title(summary) + (f", {name}" if summary["swept"] else ""), rows))
    table.notes += _notes(summaries)
    return table


def all_tables(summaries: list[Summary]) -> dict[str, Table]:
    return {
        "table1": table1(summaries),
        "table2": table2(summaries),
        "claims": claims_table(summaries),
        "systems": systems_table(summaries),
    }
