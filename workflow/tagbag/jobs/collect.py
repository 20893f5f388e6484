"""Gather one experiment's cells into its scores, intervals, comparisons and verdicts."""

from pathlib import Path

from tagbag.atomic import read_json, write_json
from tagbag.evaluation.experiment import read_variants, summarise, write_predictions
from tagbag.evaluation.records import write_experiment


def run(
    request: Path, data: list[Path], tables: list[Path], predictions: Path, summary: Path
) -> None:
    asked = read_json(request)
    if not asked["exports"]:  # an earlier model would pass for the one behind these scores
        summary.with_name("model.tagbag").unlink(missing_ok=True)
    for variant in asked["variants"]:
        variant["cells"] = [
            cell for cell in variant["cells"] if (cell["train_share"], cell["test"]) == (1, "clean")
        ]
    variants = read_variants(asked)
    found = summarise(asked, variants, read_json(data[0]) if data else None)
    write_experiment({path.stem: str(path) for path in tables}, found, variants)
    write_predictions(predictions, asked)
    write_json(summary, found)
