"""Join every experiment's scores into one file."""

from pathlib import Path

from tagbag.evaluation.records import join_scores


def run(parts: list[str], scores: Path) -> None:
    join_scores(scores, parts)
