"""The tables that only the reports have: what was run, and each variant's scores in full."""

import math

from tagbag.evaluation.metrics import tabled
from tagbag.evaluation.summary import Summary, VariantSummary
from tagbag.reporting import wording
from tagbag.reporting.table import Column, Entry, Table, number


def _asked_for(summary: Summary) -> str:
    variant = summary.variants[0]
    parts = []
    if summary.swept:
        parts.append(f"{len(summary.variants)} variants of {', '.join(summary.swept)}")
    if bagged := variant.cells[1:]:
        kinds = " and ".join(dict.fromkeys(f"{cell.bagging}-song" for cell in bagged))
        parts.append(f"{kinds} bagging in {wording.counted(len(bagged), 'cell')}")
    conditions = [baseline.condition for baseline in variant.baselines]
    if (shares := sorted({condition.train_share for condition in conditions})) != [1]:
        parts.append("training shares " + ", ".join(f"{share:g}" for share in shares))
    if tests := list(dict.fromkeys(condition.test for condition in conditions))[1:]:
        parts.append("tests on " + ", ".join(tests))
    return "; ".join(["baseline", *parts])


def _classifiers(summary: Summary) -> str:
    settings = (variant.recipe.get("classifier") for variant in summary.variants)
    return ", ".join(
        dict.fromkeys(str(each["kind"]) for each in settings if isinstance(each, dict))
    )


def runs_table(summaries: list[Summary]) -> Table:
    names = ("Experiment", "Data", "Recipe", "Classifier", "Cells")
    table = Table("", [Column(name, words=True) for name in names])
    rows: list[list[Entry | str]] = []
    for summary in summaries:
        name = f"{summary.label} ({summary.name})" if summary.label else summary.name
        also = _asked_for(summary) if summary.variants else "not run"
        data, recipe = wording.dataset_label(summary), wording.recipe_label(summary)
        rows.append([name, data, recipe, _classifiers(summary), also])
    table.add("", rows)
    return table


def metrics_table(variant: VariantSummary) -> Table:
    names = ["Metric", "In the CSV files", "Score", "Chance"]
    table = Table(
        "Every metric that says something on this data.",
        [*map(Column, names + [f"Gain: {variant.named}"] * bool(variant.named))],
    )
    rows: list[list[Entry | str]] = []
    for metric in tabled(variant.baseline, "detail"):
        score, chance = variant.baseline[metric.name], variant.baselines[0].chance[metric.name]
        # Chance ties all clips, and the protocols that rank them then decide nothing.
        by_chance = "" if metric.needs == "priors" else number(chance)
        rows.append([metric.heading, metric.name, table.entry(score.estimate), by_chance])
        if variant.named:
            gain = variant.grid[variant.named][metric.name].gained
            rows[-1].append(table.entry(gain, signed=True))
    table.add("", rows)
    return table


def _spread(deviation: float) -> str:
    return "" if math.isnan(deviation) else f"{deviation:.4f}".lstrip("0")


def cells_table(variant: VariantSummary) -> Table:
    names = ["Cell", "ROC-AUC", "Gain over non-bagging", "Repeats", "SD over repeats"]
    table = Table("Every cell.", [*map(Column, [*names, "SD over seeds", "Prior fallbacks"])])
    rows: list[list[Entry | str]] = []
    for point, cell in zip(variant.grid, variant.cells, strict=True):
        auc = cell.scores["rauc"]
        rows.append([str(point), table.entry(auc.estimate), table.entry(auc.gained, signed=True)])
        rows[-1] += [str(cell.repeats), _spread(auc.repeat_sd), _spread(auc.seed_sd)]
        rows[-1].append(str(cell.prior_fallbacks))
    table.add("", rows)
    return table


def tags_table(variant: VariantSummary) -> Table:
    scored = variant.baseline_tags[0].scores.keys() & variant.baseline.keys() - {"rauc"}
    metrics = tabled(scored)
    names = ["Positives", "ROC-AUC", *(metric.heading.removeprefix("Macro ") for metric in metrics)]
    names += [f"Gain in ROC-AUC: {variant.named}"] * bool(variant.named)
    table = Table("Every tag.", [Column("Tag", words=True), *map(Column, names)])
    rows: list[list[Entry | str]] = [
        [
            tag.tag,
            str(tag.positives),
            table.entry(tag.auc),
            *(number(tag.scores[metric.name]) for metric in metrics),
        ]
        for tag in variant.baseline_tags
    ]
    for row, tag in zip(rows, variant.named_tags, strict=False):
        row.append(table.entry(tag.gained, signed=True))
    table.add("", rows)
    return table


def provenance_table(summaries: list[Summary]) -> Table:
    """A row for each version of a stage, or of a part of the data, that made any result."""
    users: dict[tuple[str, str, str], list[str]] = {}
    for summary in summaries:
        made = summary.provenance
        parts = [(f"{summary.dataset}: {part}", digest, "") for part, digest in made.data.items()]
        for stage, version in made.stages.items():
            libraries = ", ".join(map(" ".join, sorted(version.libraries.items())))
            parts.append((stage, version.code, libraries))
        for part in parts:
            users.setdefault(part, []).append(summary.name)
    releases = ", ".join(sorted({summary.provenance.tagbag for summary in summaries} - {""}))
    several = len(summaries) > 1
    names = ["Data or stage", "Hash of its content or code", "Libraries"] + ["Used by"] * several
    table = Table(
        f"What made these results, under tagbag {releases}." if releases else "",
        [Column(name, words=True) for name in names],
    )
    rows: list[list[Entry | str]] = [
        [*part, *["all" if len(who) == len(summaries) else ", ".join(who)] * several]
        for part, who in users.items()
    ]
    table.add("", rows)
    return table
