"""Join every experiment's scores into one file."""

from tagbag.evaluation.records import join_scores
from tagbag.jobs.job import Job


def run(job: Job) -> None:
    join_scores(job.outputs["scores"], job.inputs.get("scores", []))
