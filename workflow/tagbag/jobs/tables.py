"""Write each table as LaTeX, Markdown and CSV."""

from pathlib import Path

from tagbag.atomic import write_text
from tagbag.evaluation.records import write_records
from tagbag.reporting.summary import read_summaries
from tagbag.reporting.tables import all_tables
from tagbag.reporting.typeset import latex, markdown


def run(summaries: list[Path], tables: list[Path]) -> None:
    paths = {path.name: path for path in tables}
    for name, table in all_tables(read_summaries(summaries)).items():
        write_text(paths[f"{name}.tex"], latex(table, label=name))
        write_text(paths[f"{name}.md"], markdown(table))
        write_records(paths[f"{name}.csv"], table.fields, table.records)
