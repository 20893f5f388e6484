"""Draw Figure 2: AUC against q, a panel per experiment."""

from pathlib import Path

from tagbag.reporting.curves import figure2
from tagbag.reporting.drawing import house_style, save
from tagbag.reporting.summary import read_summaries


def run(summaries: list[Path], svg: Path, pdf: Path, png: Path) -> None:
    with house_style():
        save(figure2(read_summaries(summaries)), [svg, pdf, png])
