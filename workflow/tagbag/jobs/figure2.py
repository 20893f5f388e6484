"""Draw Figure 2: AUC against q, a panel per experiment."""

from tagbag.jobs.job import Job
from tagbag.reporting.curves import figure2
from tagbag.reporting.drawing import house_style, save
from tagbag.reporting.summary import read_summaries


def run(job: Job) -> None:
    with house_style():
        save(figure2(read_summaries(job.inputs["summary"])), job.outputs.values())
