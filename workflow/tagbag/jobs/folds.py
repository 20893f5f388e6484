"""Leave out the unusable clips, and split the rest."""

from tagbag.atomic import read_json, write_json
from tagbag.dataset.splits import make_splits
from tagbag.jobs.job import Job


def run(job: Job) -> None:
    inspected = [clip for path in job.inputs["inspected"] for clip in read_json(path)]
    write_json(job.result, vars(make_splits(inspected, job.settings)))
