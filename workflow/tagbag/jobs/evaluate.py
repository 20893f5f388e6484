"""Score the mean of the first K bags, for each K."""

from pathlib import Path

from tagbag.atomic import write_json
from tagbag.evaluation.bags import averaged
from tagbag.evaluation.cell import evaluate, save_cell
from tagbag.jobs.job import Job


def run(job: Job) -> None:
    counts, files = job.settings["K"], (job.inputs["bags"], job.input("folds"), job.input("labels"))
    names = [f"K{K}.npz" for K in counts]
    for name, predictions in zip(
        names, averaged(*files, counts, job.settings["combine"]), strict=True
    ):
        save_cell(Path(job.result).with_name(name), evaluate(predictions))
    write_json(job.result, names)
