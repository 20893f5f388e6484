"""Find or fetch a built-in data set. One that cannot be had is recorded, and fails no run."""

from pathlib import Path

from tagbag.atomic import write_json
from tagbag.download.obtain import obtain
from tagbag.errors import TagbagError
from tagbag.jobs.job import Job


def run(job: Job) -> None:
    name, options = job.settings["name"], job.settings["options"]
    try:
        status = obtain(name, options, Path(job.settings["to"]), Path(job.result).parent)
    except TagbagError as error:
        print(error)
        status = {"not_run": str(error)}
    write_json(job.result, status)
