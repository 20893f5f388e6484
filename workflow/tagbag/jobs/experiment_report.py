"""Write one experiment's own report."""

from pathlib import Path

from tagbag.atomic import write_text
from tagbag.evaluation.summary import read_summary
from tagbag.reporting.figure_names import remove_stale
from tagbag.reporting.page import render


def run(summary: Path, figures: list[Path], html: Path) -> None:
    remove_stale(html.with_name("figures"), [path.stem for path in figures])
    write_text(html, render([read_summary(summary)], own_figures=figures))
