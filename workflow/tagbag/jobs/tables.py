"""Write each table as LaTeX, Markdown and CSV."""

from tagbag.atomic import write_text
from tagbag.evaluation.records import write_records
from tagbag.jobs.job import Job
from tagbag.reporting.summary import read_summaries
from tagbag.reporting.tables import all_tables
from tagbag.reporting.typeset import latex, markdown


def run(job: Job) -> None:
    for name, table in all_tables(read_summaries(job.inputs["summary"])).items():
        write_text(job.outputs[f"{name}_tex"], latex(table, label=name))
        write_text(job.outputs[f"{name}_md"], markdown(table))
        write_records(job.outputs[f"{name}_csv"], table.fields, table.records)
