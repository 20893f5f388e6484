"""The paper's Tables 1 and 2, with our scores beside the published ones."""

from typing import Any, NamedTuple

from tagbag.evaluation.published import BASELINE, INTRA, PUBLISHED, STANDS_IN_FOR, Published
from tagbag.evaluation.variants import NO_BAGGING, Point
from tagbag.reporting.summary import Summary, named_point, points, stand_in_notes, title
from tagbag.reporting.typeset import Block, Column, Table, number, with_interval

NOT_RUN = "not run"
METRIC_NAMES = {"f_score": "F", "f_score_nam": "F (Nam)", "aauc": "AAUC", "rauc": "RAUC"}
PRINTED = ("f_score", "aauc", "rauc")
# These recipes are other systems than the paper's, so they never fill its rows.
OTHER_SYSTEMS = ("mirex2009", "fusion", "embeddings")
LEGEND = (
    "RAUC: AUC per tag. AAUC: AUC per clip. F: F-score of each clip's ten best tags; the paper "
    "does not say which of the two variants it used. Brackets: 95% bootstrap interval."
)


class Section(NamedTuple):
    """One block of either table: a variant, what the paper printed for its data, or both."""

    heading: str
    paper: Published | None
    summary: Summary | None
    variant: dict[str, Any] | None
    note: str = ""

    @property
    def first_variant(self) -> bool:
        return not (self.summary and self.variant) or self.variant is self.summary["variants"][0]

    def record(self) -> dict[str, Any]:
        summary = self.summary or {}
        return {
            "data": self.heading,
            "experiment": summary.get("name"),
            "dataset": summary.get("dataset"),
            "variant": (self.variant or {}).get("label"),
            "published_on": self.paper.title if self.paper else None,
            "note": " ".join([self.note, *summary.get("stand_ins", [])]).strip(),
        }


def _reproduction(name: str, paper: Published, summaries: list[Summary]) -> Section:
    candidates = [
        summary
        for summary in summaries
        if summary["builtin"] and summary["dataset"] == name
        if summary["recipe"] not in OTHER_SYSTEMS and not summary["synthetic"]
    ]
    if not candidates:
        return Section(paper.title, paper, None, None)
    summary = min(
        candidates, key=lambda s: (not s["variants"], s["recipe"] != paper.recipe, bool(s["swept"]))
    )
    heading = paper.title + (" †" if summary["stand_ins"] else "")
    if not summary["variants"]:
        note = f"{paper.title} was not run: {summary['not_run']}"
        return Section(heading, paper, summary, None, note)
    variant = summary["variants"][0]
    source = f"recipe {summary['recipe']}", f"features {summary['features']}", variant["label"]
    note = f"{paper.title} is experiment {summary['name']}: {', '.join(filter(None, source))}."
    return Section(heading, paper, summary, variant, note)


def _own_sections(summary: Summary) -> list[Section]:
    heading = f"{title(summary)}, {summary['recipe']}"
    if summary["features"] != summary["recipe"]:
        heading += f" ({summary['features']})"
    if not summary["variants"]:
        note = f"{summary['name']} was not run: {summary['not_run']}"
        return [Section(heading, None, summary, None, note)]
    original = STANDS_IN_FOR.get(summary["dataset"]) if summary["builtin"] else None
    paper = PUBLISHED[original] if original and summary["recipe"] not in OTHER_SYSTEMS else None
    note = ""
    if paper:
        note = (
            f"{summary['dataset']} is not the paper's data. The published figures beside it are "
            f"those of {paper.title}."
        )
    return [
        Section(", ".join(filter(None, [heading, v["label"]])), paper, summary, v, note)
        for v in summary["variants"]
    ]


def sections(summaries: list[Summary]) -> list[Section]:
    """The paper's data sets, then every other variant; those that nobody asked for come last."""
    found = [_reproduction(name, paper, summaries) for name, paper in PUBLISHED.items()]
    for summary in summaries:
        found += [
            section
            for section in _own_sections(summary)
            if not any(s.summary is summary and s.variant is section.variant for s in found)
        ]
    return sorted(found, key=lambda section: section.summary is None)


def _notes(shown: list[Section]) -> list[str]:
    own = dict.fromkeys(section.note for section in shown if section.note)
    return [LEGEND, *own, *stand_in_notes(s.summary for s in shown if s.summary)]


def _methods(section: Section) -> list[tuple[str, Point | None, dict[str, float]]]:
    """Table 1's rows: the name, our point in the grid if any, and the published scores."""
    rows: list[tuple[str, Point | None, dict[str, float]]] = []
    paper = section.paper
    if paper:
        ours = {BASELINE: NO_BAGGING, INTRA: Point("intra", *paper.cell)}
        for method, scores in paper.table1.items():
            point = ours.get(method)
            rows.append(
                (str(point or method), point, dict(zip(paper.metrics, scores, strict=True)))
            )
    else:
        rows.append((str(NO_BAGGING), NO_BAGGING, {}))
    named = named_point(section.variant) if section.variant else None
    if named and all(point != named for _, point, _ in rows):
        rows.append((str(named), named, {}))
    return rows


def table1(summaries: list[Summary]) -> Table:
    table = Table(
        "Published systems and ours, at cells named in advance.",
        [
            Column("Method", width=0.32),
            *(Column(METRIC_NAMES[metric], "Published") for metric in PRINTED),
            *(Column(name, "Reproduced") for name in METRIC_NAMES.values()),
        ],
        [
            *(
                "data",
                "experiment",
                "dataset",
                "variant",
                "method",
                "metric",
                "published_on",
                "published",
            ),
            *("reproduced", "low", "high", "status", "note"),
        ],
    )
    # The table of systems has every variant of a sweep; here they would bury the published rows.
    shown = [s for s in sections(summaries) if s.first_variant]
    for section in shown:
        grid, rows = points(section.variant) if section.variant else {}, []
        for method, point, printed in _methods(section):
            ours = grid.get(point, {}) if point else {}
            status = "run" if ours else NOT_RUN if point else "published only"
            row = [method, *(number(printed[m]) if m in printed else "" for m in PRINTED)]
            if ours:
                row += [number(ours[metric]["mean"]) for metric in METRIC_NAMES if metric != "rauc"]
                row.append(with_interval(*(ours["rauc"][key] for key in ("mean", "low", "high"))))
            else:
                row.append(NOT_RUN if point else "")
            rows.append(row)
            for metric in METRIC_NAMES if ours else printed or ["rauc"]:
                found = ours.get(metric, {})
                table.records.append(
                    {**section.record(), **found, "method": method, "metric": metric}
                    | {"published": printed.get(metric), "reproduced": found.get("mean")}
                    | {"status": status}
                )
        table.blocks.append(Block(section.heading, rows))
    table.notes = _notes(shown)
    return table


def _table2_cells(section: Section) -> list[tuple[int, float]]:
    """The paper's own (K, q), and unless one of them was run, every q at the largest K."""
    paper, cells = section.paper, section.variant["cells"] if section.variant else []
    printed = [(paper.table2_bags, q) for q in paper.table2] if paper else []
    if any((cell["K"], cell["q"]) in printed for cell in cells):
        return printed
    bags = max((cell["K"] or 0 for cell in cells), default=0)
    return printed + sorted({(bags, cell["q"]) for cell in cells if cell["K"] == bags})


def _gaps(section: Section, K: int, q: float) -> dict[str, dict[str, Any]]:
    """By metric, intra minus inter at one cell."""
    if not (section.summary and section.variant):
        return {}
    wanted = ("intra-inter", section.variant["label"], K, q)
    return {
        found["metric"]: {key: found[key] for key in ("difference", "low", "high")}
        for found in section.summary["comparisons"]
        if (found["comparison"], found["variant"], found["K"], found["q"]) == wanted
    }


def _table2_row(section: Section, K: int, q: float) -> tuple[list[str], list[dict[str, Any]]]:
    paper, grid = section.paper, points(section.variant) if section.variant else {}
    printed = {}
    if paper and paper.table2_bags == K and q in paper.table2:
        printed = dict(zip(paper.metrics, paper.table2[q], strict=True))
    sides = {side: grid.get(Point(side, K, q)) for side in ("inter", "intra")}
    gaps, absent = _gaps(section, K, q), [side for side, ours in sides.items() if not ours]
    status = ("run", f"{' '.join(absent)} {NOT_RUN}", NOT_RUN)[len(absent)]
    row = [str(K), f"{q:g}", *("/".join(map(number, printed.get(m, ()))) for m in PRINTED)]
    if status == NOT_RUN:
        row.append(NOT_RUN)
    else:
        for metric in METRIC_NAMES:
            row.append("/".join(number(s[metric]["mean"]) if s else "-" for s in sides.values()))
        row.append(with_interval(*gaps["rauc"].values(), signed=True) if gaps else status)
    records = [
        {**section.record(), "K": K, "q": q, "metric": metric, "status": status}
        | dict(zip(("published_inter", "published_intra"), printed.get(metric, ()), strict=False))
        | {side: ours[metric]["mean"] for side, ours in sides.items() if ours}
        | gaps.get(metric, {})
        for metric in (printed if status == NOT_RUN else METRIC_NAMES)
    ]
    return row, records


def table2(summaries: list[Summary]) -> Table:
    table = Table(
        "Inter-song against intra-song bagging. Each pair is inter/intra.",
        [
            *(Column(name) for name in ("K", "q")),
            *(Column(METRIC_NAMES[metric], "Published") for metric in PRINTED),
            *(Column(name, "Reproduced") for name in METRIC_NAMES.values()),
            Column("RAUC, intra minus inter", "Reproduced"),
        ],
        [
            *("data", "experiment", "dataset", "variant", "K", "q", "metric", "published_on"),
            *("published_inter", "published_intra", "inter", "intra"),
            *("difference", "low", "high", "status", "note"),
        ],
    )
    shown = [s for s in sections(summaries) if _table2_cells(s) or not s.variant]
    for section in shown:
        rows = []
        for K, q in _table2_cells(section):
            row, records = _table2_row(section, K, q)
            rows.append(row)
            table.records += records
        if not rows:
            rows.append([""] * (2 + len(PRINTED)) + [NOT_RUN])
            table.records.append({**section.record(), "status": NOT_RUN})
        table.blocks.append(Block(section.heading, rows))
    table.notes = _notes(shown)
    return table
