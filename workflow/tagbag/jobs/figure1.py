"""Draw Figure 1: the rules that made these results, joined as their jobs' files join them."""

from pathlib import Path

from tagbag.jobs.records import makers, read_records
from tagbag.reporting.drawing import house_style, save
from tagbag.reporting.rule_graph import draw_pipeline


def run(results: list[str], store: Path, svg: Path, pdf: Path, png: Path) -> None:
    made = makers(read_records(store), results)
    edges = {
        (made[file].rule, job.rule) for job in made.values() for file in job.inputs if file in made
    }
    with house_style():
        save(draw_pipeline(sorted(edges)), [svg, pdf, png])
