"""Draw one figure of an experiment, or of several experiments' conditions."""

from pathlib import Path

from tagbag.evaluation.summary import read_summary
from tagbag.reporting.drawing import house_style, save
from tagbag.reporting.figures import draw


def run(summaries: list[Path], figure: str, svg: Path, pdf: Path, png: Path) -> None:
    with house_style():
        save(draw(figure, [*map(read_summary, summaries)]), [svg, pdf, png])
