"""Publish an experiment's model."""

import shutil

from tagbag.atomic import replacing
from tagbag.jobs.job import Job


def run(job: Job) -> None:
    with replacing(job.outputs["model"]) as scratch:
        shutil.copyfile(job.input("model"), scratch)
