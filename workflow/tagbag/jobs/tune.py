"""Choose the classifier's ``auto`` settings on one fold's non-bagged training clips."""

from tagbag.atomic import write_json
from tagbag.classifiers.stored import StoredData
from tagbag.jobs.job import Job


def run(job: Job) -> None:
    (fold,) = job.settings["folds"]
    write_json(job.result, {"fold": fold, "chosen": StoredData(job).tune(fold)})
