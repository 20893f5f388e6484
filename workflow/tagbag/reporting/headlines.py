"""A run's headline scores, for the terminal."""

import math
from collections.abc import Iterable
from pathlib import Path

from tagbag.evaluation.summary import read_summary
from tagbag.reporting import wording
from tagbag.reporting.comparison_tables import dataset_table
from tagbag.reporting.table import number
from tagbag.reporting.text_tables import plain_lines


def headlines(summary_files: Iterable[str | Path]) -> list[str]:
    """Return lines of text: each data set's scores, then the verdicts of any first variants."""
    summaries, lines = [read_summary(path) for path in summary_files], []
    for together in wording.by_dataset(summaries).values():
        table, _ = dataset_table(together)
        table.notes.pop(0)  # the definitions, which the report has
        lines += [*plain_lines(table), ""]
    for summary in summaries:
        verdicts = [
            f"  {claim.statement}: {claim.verdict} ({number(claim.effect, signed=True)})"
            for claim in summary.claims
            if not math.isnan(claim.effect) and claim.variant == summary.variants[0].label
        ]
        if verdicts:
            lines += [f"Verdicts on {wording.title(summary)}, with the effect on ROC-AUC:"]
            lines += [*verdicts, ""]
    return lines[:-1]
