"""Draw Figure 1: the workflow's rule graph."""

from tagbag.jobs.job import Job
from tagbag.reporting.drawing import house_style, save
from tagbag.reporting.rule_graph import draw_pipeline


def run(job: Job) -> None:
    with house_style():
        save(draw_pipeline(job.settings["edges"]), job.outputs.values())
