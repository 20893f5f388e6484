"""Reading experiments' summary.json files, and the names that figures and tables share."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from tagbag.evaluation.variants import NO_BAGGING, Point

Summary = dict[str, Any]
Estimate = dict[str, float | None]


def read_summaries(paths: Iterable[str | Path]) -> list[Summary]:
    return [json.loads(Path(path).read_text(encoding="utf-8")) for path in paths]


def points(variant: dict[str, Any]) -> dict[Point, dict[str, Estimate]]:
    """A variant's estimates, by point and metric."""
    return {Point(c["bagging"], c["K"], c["q"]): c["scores"] for c in variant["cells"]}


def baseline(variant: dict[str, Any]) -> dict[str, Estimate]:
    return points(variant)[NO_BAGGING]


def named_point(variant: dict[str, Any]) -> Point | None:
    return Point(**variant["named"]) if variant["named"] else None


def dataset_label(summary: Summary) -> str:
    """The data set's name, which says so if it is synthetic."""
    name = summary["dataset"]
    unsaid = summary["synthetic"] and "synthetic" not in name.lower()
    return f"{name} (synthetic)" if unsaid else name


def title(summary: Summary) -> str:
    """The experiment and its data, with a dagger if anything was stood in for."""
    text = dataset_label(summary)
    if summary["name"] != summary["dataset"]:
        text = f"{summary['name']}: {text}"
    return text + (" †" if summary["stand_ins"] else "")


def stand_in_notes(summaries: Iterable[Summary]) -> list[str]:
    """What each dagger means, with a sentence that several experiments share given once."""
    users: dict[str, dict[str, None]] = {}
    for summary in summaries:
        for sentence in summary["stand_ins"]:
            users.setdefault(sentence, {})[summary["name"]] = None
    return [f"† {', '.join(names)}: {sentence}" for sentence, names in users.items()]


def sweep_figure_name(key: str) -> str:
    return "sweep_" + re.sub(r"[^\w.-]", "_", key)
