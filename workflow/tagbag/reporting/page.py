"""report.html, of a run or of one experiment: a page that needs no other file."""

import base64
from collections.abc import Iterable, Sequence
from pathlib import Path

from tagbag.evaluation.bootstrap import REPLICATES
from tagbag.evaluation.claims import NOT_RUN, RULED_OUT
from tagbag.evaluation.summary import Summary
from tagbag.reporting import detail_tables, wording
from tagbag.reporting.figure_names import CONDITION_FIGURES, caption
from tagbag.reporting.latex import latex
from tagbag.reporting.paper_tables import about_the_paper
from tagbag.reporting.tables import SHEETS
from tagbag.reporting.templates import template
from tagbag.reporting.text_tables import markdown

_VERDICT_CLASSES = {
    **{verdict: verdict for verdict in ("supported", "contradicted", "inconclusive")},
    RULED_OUT: "contradicted",
    NOT_RUN: "not-run",
}


def _embedded(content: bytes, kind: str) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def _figures(paths: Iterable[Path]) -> dict[str, str]:
    return {path.stem: _embedded(path.read_bytes(), "image/svg+xml") for path in paths}


def render(
    summaries: list[Summary],
    *,
    own_figures: Sequence[Path],
    shared_figures: Sequence[Path] = (),
    config: object = None,
) -> str:
    """Write the page of a run, or without a ``config`` that of its one experiment.

    The figures are SVG files, and each of ``own_figures`` is in ``<experiment>/figures/``.
    """
    sheets = {name: make(summaries) for name, make in SHEETS.items()}
    files = {
        name: {
            f"{name}.{suffix}": _embedded(text.encode(), "text/plain;charset=utf-8")
            for suffix, text in (("tex", latex(sheet, name)), ("md", markdown(sheet)))
        }
        for name, sheet in sheets.items()
    }
    shared = _figures(shared_figures)
    own = {
        summary.name: _figures(path for path in own_figures if path.parts[-3] == summary.name)
        for summary in summaries
    }
    # Each is shown once, beside its table: an experiment's own only if no figure joins several.
    for kind in CONDITION_FIGURES:
        for figures in own.values():
            if kind in figures:
                shared.setdefault(kind, figures.pop(kind))
    for figures in own.values():
        if "bagging" in figures:
            shared.setdefault("figure2", figures.pop("bagging"))
    return template("report.html.jinja").render(
        heading="tagbag report" if config else wording.title(summaries[0]),
        summaries=summaries,
        sheets=sheets,
        files=files,
        shared=shared,
        own=own,
        about_the_paper=about_the_paper(summaries),
        condition_figures=CONDITION_FIGURES,
        verdict_classes=_VERDICT_CLASSES,
        replicates=REPLICATES,
        config=config,
        wording=wording,
        details=detail_tables,
        caption_of=caption,
    )
