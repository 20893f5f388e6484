"""Make the demo's synthetic collection."""

from pathlib import Path

from tagbag.atomic import write_json
from tagbag.dataset.synthetic import synthesise
from tagbag.jobs.job import Job


def run(job: Job) -> None:
    folder = Path(job.result).parent
    synthesise(folder, clips=job.settings["clips"], seed=job.settings["seed"])
    settings = {"audio": str(folder / "audio"), "tags": str(folder / "tags.csv")}
    write_json(job.result, {"settings": settings, "stand_ins": []})
