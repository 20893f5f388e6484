"""Write each table as LaTeX, Markdown and CSV."""

from pathlib import Path

from tagbag.evaluation.summary import read_summary
from tagbag.reporting.tables import write_tables


def run(summaries: list[Path], tables: list[Path]) -> None:
    write_tables([*map(read_summary, summaries)], {path.name: path for path in tables})
