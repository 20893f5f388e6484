"""Tables 1 and 2 of Yeh et al. (2014), with our scores beside the published ones."""

from typing import NamedTuple

from tagbag.evaluation.claims import NOT_RUN
from tagbag.evaluation.grid import NO_BAGGING, Point
from tagbag.evaluation.intervals import Estimate
from tagbag.evaluation.metrics import METRICS
from tagbag.evaluation.published import BASELINE, INTRA, PUBLISHED, STANDS_IN_FOR, Published
from tagbag.evaluation.summary import Score, Summary, VariantSummary
from tagbag.reporting import wording
from tagbag.reporting.table import Column, Entry, Sheet, Table, number

PRINTED = ("f_score", "aauc", "rauc")
REPRODUCED = ("f_score", "f_score_nam", "aauc", "rauc")
# Any other recipe is another system than the paper's, and never fills its rows.
PAPERS_RECIPES = {paper.recipe for paper in PUBLISHED.values()}
# The paper's own abbreviations, which let its seven columns fit a page.
_HEADINGS = {"f_score": "F", "f_score_nam": "F (Nam)", "aauc": "AAUC", "rauc": "ROC-AUC"}
_LEGEND = {
    "rauc": "ROC-AUC: per tag, the paper's RAUC.",
    "aauc": f"AAUC: ROC-AUC {METRICS['aauc'].definition}.",
    "f_score": f"F: {METRICS['f_score'].definition}; the paper does not say which variant it used.",
}
_DESCRIBED = ("data", "experiment", "dataset", "variant")


class Section(NamedTuple):
    """One block of either table: a variant, what the paper printed for its data, or both."""

    heading: str
    paper: Published | None
    summary: Summary
    variant: VariantSummary | None
    note: str = ""

    @property
    def grid(self) -> dict[Point, dict[str, Score]]:
        return self.variant.grid if self.variant else {}

    def record(self) -> dict[str, object]:
        return {
            "data": self.heading,
            "experiment": self.summary.name,
            "dataset": self.summary.dataset,
            "variant": self.variant.label if self.variant else None,
            "published_on": self.paper.title if self.paper else None,
            "note": " ".join([self.note, *self.summary.stand_ins]).strip(),
        }


def _reproduction(paper: Published, candidates: list[Summary]) -> Section:
    summary = min(
        candidates, key=lambda s: (not s.variants, s.recipe != paper.recipe, bool(s.swept))
    )
    heading = paper.title + " †" * bool(summary.stand_ins)
    if not summary.variants:
        note = f"{paper.title} was not run: {summary.not_run}"
        return Section(heading, paper, summary, None, note)
    variant = summary.variants[0]
    source = f"recipe {summary.recipe}", f"features {summary.features}", variant.label
    note = f"{paper.title} is experiment {summary.name}: {', '.join(filter(None, source))}."
    return Section(heading, paper, summary, variant, note)


def _own_sections(summary: Summary) -> list[Section]:
    heading = f"{wording.title(summary)}, {wording.recipe_label(summary)}"
    if not summary.variants:
        return [Section(heading, None, summary, None, *wording.not_run_notes([summary]))]
    original = STANDS_IN_FOR.get(summary.dataset) if summary.builtin else None
    paper = PUBLISHED[original] if original and summary.recipe in PAPERS_RECIPES else None
    note = ""
    if paper:
        note = (
            f"{summary.dataset} is not the paper's data. The published figures beside it are "
            f"those of {paper.title}."
        )
    return [
        Section(", ".join(filter(None, [heading, v.label])), paper, summary, v, note)
        for v in summary.variants
    ]


def sections(summaries: list[Summary]) -> list[Section]:
    """Those of the paper's data sets that the config asks for, then every other variant."""
    found = []
    for name, paper in PUBLISHED.items():
        asked = [s for s in summaries if s.builtin and s.dataset == name]
        if candidates := [summary for summary in asked if summary.recipe in PAPERS_RECIPES]:
            found.append(_reproduction(paper, candidates))
    for summary in summaries:
        found += [
            section
            for section in _own_sections(summary)
            if not any(s.summary is summary and s.variant is section.variant for s in found)
        ]
    return found


def about_the_paper(summaries: list[Summary]) -> bool:
    """Whether any experiment has bagging, or published figures to stand beside."""
    return any(section.paper or len(section.grid) > 1 for section in sections(summaries))


def _new_table(
    caption: str, first: list[Column], shown: list[Section]
) -> tuple[Table, list[str], list[str]]:
    """Return a table with the published and the reproduced metrics that have any entry."""
    printed = [m for m in PRINTED if any(s.paper and m in s.paper.metrics for s in shown)]
    ours = [
        m for m in REPRODUCED if m == "rauc" or any(m in s.grid.get(NO_BAGGING, ()) for s in shown)
    ]
    legend = [text for metric, text in _LEGEND.items() if metric in printed + ours]
    columns = [
        *first,
        *(Column(_HEADINGS[metric], "Published") for metric in printed),
        *(Column(_HEADINGS[metric], "Reproduced" if printed else "") for metric in ours),
    ]
    notes = [" ".join([*legend, wording.legend([])]), *(section.note for section in shown)]
    notes += wording.stand_in_notes(section.summary for section in shown)
    return Table(caption, columns, notes), printed, ours


def _methods(section: Section) -> list[tuple[str, Point | None, dict[str, float]]]:
    """Table 1's rows: the name, our point in the grid if any, and the published scores."""
    rows: list[tuple[str, Point | None, dict[str, float]]] = []
    if paper := section.paper:
        ours = {BASELINE: NO_BAGGING, INTRA: Point("intra", *paper.cell)}
        for method, scores in paper.table1.items():
            printed = dict(zip(paper.metrics, scores, strict=True))
            rows.append((str(ours.get(method, method)), ours.get(method), printed))
    else:
        rows.append((str(NO_BAGGING), NO_BAGGING, {}))
    named = section.variant.named if section.variant else None
    if named and all(point != named for _, point, _ in rows):
        rows.append((str(named), named, {}))
    return rows


def table1(summaries: list[Summary]) -> Sheet:
    fields = ["method", "metric", "published_on", "published", "reproduced", "low", "high"]
    # The table of systems has every variant of a sweep; here they would bury the published rows.
    shown = [s for s in sections(summaries) if not s.variant or s.variant is s.summary.variants[0]]
    whose = "Published systems and ours" if any(s.paper for s in shown) else "Our systems"
    table, printed_columns, our_columns = _new_table(
        f"{whose}, at cells named in advance.", [Column("Method", words=True)], shown
    )
    sheet = Sheet([*_DESCRIBED, *fields, "status", "note"], "No experiment.", [table])
    for section in shown:
        rows = []
        for method, point, printed in _methods(section):
            ours = section.grid.get(point, {}) if point else {}
            status = "run" if ours else NOT_RUN if point else "published only"
            row: list[Entry | str] = [method]
            row += [number(printed[m]) if m in printed else "" for m in printed_columns]
            if ours:
                row += [table.entry(ours.get(m, Score()).estimate) for m in our_columns]
            else:
                row.append(NOT_RUN if point else "")
            rows.append(row)
            for metric in [m for m in REPRODUCED if m in ours or m in printed] or ["rauc"]:
                score = ours.get(metric, Score())
                sheet.records.append(
                    section.record()
                    | {"method": method, "metric": metric, "published": printed.get(metric)}
                    | {"reproduced": score.mean, "low": score.low, "high": score.high}
                    | {"status": status}
                )
        table.add(section.heading, rows)
    return sheet


def _table2_cells(section: Section) -> list[tuple[int, float]]:
    """The paper's own (K, q), and unless one of them was run, every q at the largest K."""
    paper, run = section.paper, {(p.K, p.q) for p in section.grid if p.K and p.q}
    printed = [(paper.table2_bags, q) for q in paper.table2] if paper else []
    if run & set(printed):
        return printed
    return printed + sorted(cell for cell in run if cell[0] == max(run)[0])


def _gaps(section: Section, K: int, q: float) -> dict[str, Estimate]:
    """By metric, intra minus inter at one cell."""
    if not section.variant:
        return {}
    wanted = ("intra-inter", section.variant.label, section.variant.baselines[0].condition, K, q)
    return {
        found.metric: Estimate(found.difference, found.low, found.high, note=found.note)
        for found in section.summary.comparisons
        if (found.comparison, found.variant, found.condition, found.K, found.q) == wanted
    }


def table2(summaries: list[Summary]) -> Sheet:
    fields = [
        *(*_DESCRIBED, "K", "q", "metric", "published_on", "published_inter", "published_intra"),
        *("inter", "intra", "difference", "low", "high", "status", "note"),
    ]
    shown = [section for section in sections(summaries) if _table2_cells(section)]
    table, printed_columns, our_columns = _new_table(
        "Inter-song against intra-song bagging. Each pair is inter/intra.",
        [Column("K"), Column("q")],
        shown,
    )
    table.columns.append(Column("ROC-AUC, intra minus inter", table.columns[-1].group))
    sheet = Sheet(fields, "No experiment has bagging.", [table] if shown else [])
    for section in shown:
        paper, grid, rows = section.paper, section.grid, []
        for K, q in _table2_cells(section):
            printed = {}
            if paper and paper.table2_bags == K and q in paper.table2:
                printed = dict(zip(paper.metrics, paper.table2[q], strict=True))
            sides = {side: grid.get(Point(side, K, q), {}) for side in ("inter", "intra")}
            gaps, absent = _gaps(section, K, q), [side for side in sides if not sides[side]]
            status = ("run", f"{' '.join(absent)} {NOT_RUN}", NOT_RUN)[len(absent)]
            row: list[Entry | str] = [str(K), f"{q:g}"]
            row += ["/".join(map(number, printed.get(m, ()))) for m in printed_columns]
            for metric in our_columns if status != NOT_RUN else ():
                pair = (number(s[metric].mean) if metric in s else "-" for s in sides.values())
                row.append("/".join(pair))
            rows.append([*row, table.entry(gaps["rauc"], signed=True) if gaps else status])
            for metric in (
                m for m in REPRODUCED if m in {*printed, *sides["inter"], *sides["intra"]}
            ):
                record = section.record() | {"K": K, "q": q, "metric": metric, "status": status}
                record |= zip(
                    ("published_inter", "published_intra"), printed.get(metric, ()), strict=False
                )
                record |= {
                    side: ours[metric].mean for side, ours in sides.items() if metric in ours
                }
                gap = gaps.get(metric, Estimate())
                record |= {"difference": gap.value, "low": gap.low, "high": gap.high}
                sheet.records.append(record)
        table.add(section.heading, rows)
    return sheet
