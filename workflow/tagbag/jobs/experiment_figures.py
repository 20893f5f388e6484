"""Draw the figures that apply to one experiment."""

from pathlib import Path

from tagbag.atomic import read_json, write_json
from tagbag.reporting.drawing import FORMATS, house_style, save
from tagbag.reporting.experiment_plots import experiment_figures


def run(summary: Path, drawn: Path) -> None:
    names = []
    with house_style():
        for name, figure in experiment_figures(read_json(summary)):
            save(figure, [drawn.with_name(f"{name}.{suffix}") for suffix in FORMATS])
            names.append(name)
    write_json(drawn, names)
