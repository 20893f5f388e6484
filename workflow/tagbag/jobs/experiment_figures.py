"""Draw the figures that apply to one experiment."""

from pathlib import Path

from tagbag.jobs.job import Job
from tagbag.reporting.drawing import FORMATS, house_style, save
from tagbag.reporting.experiment_plots import experiment_figures
from tagbag.reporting.summary import read_summaries


def run(job: Job) -> None:
    (summary,) = read_summaries(job.inputs["summary"])
    folder = Path(job.outputs["figures"])
    folder.mkdir(parents=True, exist_ok=True)
    with house_style():
        for name, figure in experiment_figures(summary):
            save(figure, [folder / f"{name}.{suffix}" for suffix in FORMATS])
