"""Gather one experiment's cells into its scores, intervals, comparisons and verdicts."""

from pathlib import Path

from tagbag.evaluation.experiment import collect
from tagbag.evaluation.request import Request
from tagbag.evaluation.summary import DataSummary


def run(
    request: Path, data: list[Path], tables: list[Path], predictions: Path, summary: Path
) -> None:
    asked = Request.model_validate_json(request.read_bytes())
    if not asked.exports:  # an earlier model would pass for the one behind these scores
        summary.with_name("model.tagbag").unlink(missing_ok=True)
    described = DataSummary.model_validate_json(data[0].read_bytes()) if data else None
    collect(asked, described, {path.stem: path for path in (*tables, predictions, summary)})
