"""Draw Figure 2: ROC-AUC against q, a panel per experiment."""

from pathlib import Path

from tagbag.evaluation.summary import read_summary
from tagbag.reporting.curves import figure2
from tagbag.reporting.drawing import house_style, save


def run(summaries: list[Path], svg: Path, pdf: Path, png: Path) -> None:
    with house_style():
        save(figure2([*map(read_summary, summaries)]), [svg, pdf, png])
