"""Gather one experiment's cells into its scores, intervals, comparisons and verdicts."""

import json
from pathlib import Path

from tagbag.atomic import write_json
from tagbag.evaluation.experiment import read_variants, summarise, write_predictions
from tagbag.evaluation.records import write_experiment
from tagbag.jobs.job import Job


def run(job: Job) -> None:
    data = None
    if job.inputs.get("summary"):
        data = json.loads(Path(job.input("summary")).read_text(encoding="utf-8"))
    variants = read_variants(job.settings)
    summary = summarise(job.settings, variants, data)
    write_experiment(job.outputs, summary, variants)
    write_predictions(job.outputs["predictions"], job.settings)
    write_json(job.outputs["summary"], summary)
