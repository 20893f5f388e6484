"""Join every experiment's scores into one file."""

from pathlib import Path

from tagbag.evaluation.joining import join_scores


def run(parts: list[str], scores: Path) -> None:
    join_scores(scores, parts)
