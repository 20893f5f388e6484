"""Write the one-page report."""

from tagbag.atomic import write_text
from tagbag.jobs.job import Job
from tagbag.reporting.page import render
from tagbag.reporting.summary import read_summaries


def run(job: Job) -> None:
    page = render(
        read_summaries(job.inputs["summary"]),
        figure_folders=job.inputs["figures"],
        figure2=job.input("figure2"),
        pipeline=job.input("pipeline"),
        table_files=job.inputs["tables"],
        config=job.settings["config"],
        versions=job.settings["versions"],
    )
    write_text(job.outputs["html"], page)
