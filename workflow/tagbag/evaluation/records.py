"""An experiment's CSV files. An undefined value is an empty cell."""

import csv
import math
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from tagbag.dataset.tables import plain, write_csv
from tagbag.evaluation.comparisons import ESTIMATE_FIELDS, tag_records
from tagbag.evaluation.variants import Variant, setting_text

Summary = dict[str, Any]

_SYSTEM = ["experiment", "dataset", "recipe", "features", "bagging", "K", "q"]
SCORE_COLUMNS = [*_SYSTEM, "repeat", "fold", "metric", "value"]
_INTERVAL_COLUMNS = [*_SYSTEM, "repeats", "metric", *ESTIMATE_FIELDS]
_TAG_COLUMNS = [
    *_SYSTEM,
    *("tag", "positives", "folds", "rauc", "rauc_low", "rauc_high"),
    *("gain", "gain_low", "gain_high", "map", "p_at_10", "precision", "recall", "f_score"),
    *("precision_nam", "recall_nam", "f_score_nam"),
    *("tag_accuracy", "tag_precision", "tag_recall", "tag_f_score"),
]
CLAIM_COLUMNS = [
    *("experiment", "dataset", "variant", "claim", "statement", "contrast"),
    *("effect", "low", "high", "level", "verdict", "reason"),
]
_COMPARISON_COLUMNS = [
    *("experiment", "comparison", "variant", "bagging", "other_variant", "other_bagging"),
    *("K", "q", "metric", "difference", "low", "high"),
]
_FRIEDMAN_COLUMNS = [
    *("experiment", "variant", "mean_rank", "differs_from"),
    *("critical_difference", "blocks", "statistic", "p_value"),
]


def write_records(path: str | Path, columns: Sequence[str], records: Iterable[dict]) -> None:
    def cell(value: Any) -> Any:
        return "" if value is None or (isinstance(value, float) and math.isnan(value)) else value

    write_csv(path, columns, ([cell(record.get(name)) for name in columns] for record in records))


def _names(summary: Summary) -> dict[str, Any]:
    return {"experiment": summary["name"]} | {
        key: summary[key] for key in ("dataset", "recipe", "features")
    }


def _system(summary: Summary, variant: Variant) -> dict[str, Any]:
    return _names(summary) | {
        key: value if type(value) in (int, float) else setting_text(value)
        for key, value in variant.sweep.items()
    }


def _scores(summary: Summary, variants: list[Variant]) -> Iterator[dict]:
    for variant in variants:
        for point, repeats in variant.grid.items():
            for scores in repeats:
                head = _system(summary, variant) | point._asdict() | {"repeat": scores.repeat}
                for index, fold in enumerate(variant.design.folds):
                    for metric, values in scores.by_fold.items():
                        yield head | {"fold": fold, "metric": metric, "value": values[index].item()}


def _intervals(summary: Summary, variants: list[Variant]) -> Iterator[dict]:
    for variant, described in zip(variants, summary["variants"], strict=True):
        for cell in described["cells"]:
            for metric, found in cell["scores"].items():
                yield _system(summary, variant) | cell | {"metric": metric} | found


def _tags(summary: Summary, variants: list[Variant]) -> Iterator[dict]:
    for variant in variants:
        for point in variant.grid:
            head = _system(summary, variant) | point._asdict()
            yield from (head | record for record in tag_records(variant, point))


def _mean_ranks(summary: Summary) -> Iterator[dict]:
    if test := summary["friedman"]:
        ranks = list(zip(test["variants"], test["mean_ranks"], strict=True))
        for label, rank in ranks:
            apart = [name for name, r in ranks if abs(r - rank) > test["critical_difference"]]
            found = {"variant": label, "mean_rank": rank, "differs_from": "; ".join(apart)}
            yield _names(summary) | test | found


def write_experiment(paths: dict[str, str], summary: Summary, variants: list[Variant]) -> None:
    """Write all six files, with only a header where there is nothing to say."""
    swept, names = summary["swept"], _names(summary)
    write_records(paths["scores"], SCORE_COLUMNS + swept, _scores(summary, variants))
    write_records(paths["intervals"], _INTERVAL_COLUMNS + swept, _intervals(summary, variants))
    write_records(paths["per_tag"], _TAG_COLUMNS + swept, _tags(summary, variants))
    write_records(paths["friedman"], _FRIEDMAN_COLUMNS, _mean_ranks(summary))
    for name, columns in (("claims", CLAIM_COLUMNS), ("comparisons", _COMPARISON_COLUMNS)):
        write_records(paths[name], columns, (names | record for record in summary[name]))


def join_scores(path: str | Path, parts: list[str]) -> None:
    """Concatenate experiments' scores, with a column for each key that any of them sweeps."""
    columns = dict.fromkeys(SCORE_COLUMNS)
    records: list[dict] = []
    for part in parts:
        with open(part, encoding="utf-8-sig", newline="") as file:
            # Writing protects text again, so the first protection has to come off.
            header, *rows = ([plain(cell) for cell in row] for row in csv.reader(file))
        columns.update(dict.fromkeys(header))
        records += (dict(zip(header, row, strict=True)) for row in rows)
    write_records(path, list(columns), records)
