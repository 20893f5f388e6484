"""An experiment's CSV files. An undefined value is an empty cell."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from tagbag.dataset.cells import write_csv
from tagbag.evaluation.comparisons import cell_scores, changes, tag_summaries
from tagbag.evaluation.grid import Condition, setting_text
from tagbag.evaluation.intervals import Estimate
from tagbag.evaluation.metrics import METRICS
from tagbag.evaluation.summary import Summary
from tagbag.evaluation.variants import ScoredGrid

Row = dict[str, object]

_SYSTEM = ["experiment", "dataset", "recipe", "features", "bagging", "K", "q"]
_GAIN = ["gain", "gain_low", "gain_high"]
_CHANGE = ["change", "change_low", "change_high"]
SCORE_COLUMNS = [*_SYSTEM, "repeat", "fold", "metric", "value"]
_INTERVAL_COLUMNS = [*_SYSTEM, "repeats", "metric", "mean", "low", "high", "repeat_sd", "seed_sd"]
_TAG_COLUMNS = [*_SYSTEM, "tag", "positives", "folds", "rauc", "rauc_low", "rauc_high", *_GAIN]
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
_CONFUSION_COLUMNS = ["experiment", "variant", "tag", "predicted", "clips"]


def write_rows(path: str | Path, columns: Sequence[str], rows: Iterable[Row]) -> None:
    # Only NaN differs from itself.
    cells = ([cell if cell == cell else None for cell in map(row.get, columns)] for row in rows)
    write_csv(path, columns, cells)


def _joined(*notes: str) -> str:
    return " ".join(filter(None, dict.fromkeys(notes)))


def _system(summary: Summary, grid: ScoredGrid) -> Row:
    names = {"experiment": summary.name, "dataset": summary.dataset}
    swept = {
        key: value if type(value) in (int, float) else setting_text(value)
        for key, value in grid.variant.sweep.items()
    }
    recipe = {"recipe": summary.recipe, "features": summary.features}
    return {**names, **recipe, **swept, **vars(grid.condition)}


def _scores(summary: Summary, grids: list[ScoredGrid]) -> Iterator[Row]:
    for grid in grids:
        for point, repeats in grid.cells.items():
            for repeat, scores in repeats.items():
                head = _system(summary, grid) | vars(point) | {"repeat": repeat}
                by_fold = {n: v.tolist() for n, v in (scores.fold_scores | scores.counts).items()}
                for index, fold in enumerate(grid.held_out.folds):
                    for metric, values in by_fold.items():
                        yield {**head, "fold": fold, "metric": metric, "value": values[index]}
                for metric in (name for name in scores.replicates if name not in by_fold):
                    yield {**head, "metric": metric, "value": scores.score(metric)}


def _intervals(summary: Summary, grids: list[ScoredGrid]) -> Iterator[Row]:
    for grid in grids:
        for point, repeats in grid.cells.items():
            head = _system(summary, grid) | vars(point) | {"repeats": len(repeats)}
            changed = changes(grid, point, grids)
            for metric, score in cell_scores(grid, point, grids).items():
                change = changed.get(metric, Estimate())
                row = {**head, **vars(score), **dict(zip(_CHANGE, change.interval, strict=True))}
                note = _joined(score.note, score.gain_note, change.note)
                yield row | {"metric": metric, "note": note}


def _tags(summary: Summary, grids: list[ScoredGrid]) -> Iterator[Row]:
    for grid in grids:
        for point in grid.cells:
            head = _system(summary, grid) | vars(point)
            for tag in tag_summaries(grid, point):
                yield {**head, **tag.scores, **vars(tag), "note": _joined(tag.note, tag.gain_note)}


def _mean_ranks(summary: Summary) -> Iterator[Row]:
    if test := summary.friedman:
        ranks = list(zip(test.variants, test.mean_ranks, strict=True))
        for label, rank in ranks:
            apart = [name for name, other in ranks if abs(other - rank) > test.critical_difference]
            found = {"variant": label, "mean_rank": rank, "differs_from": "; ".join(apart)}
            yield {"experiment": summary.name, **vars(test), **found}


def _confusions(summary: Summary, grids: list[ScoredGrid]) -> Iterator[Row]:
    for grid in grids:
        head = _system(summary, grid) | {"variant": grid.variant.label}
        for tag, counts in zip(grid.held_out.tags, grid.confusion, strict=False):
            for predicted, clips in zip(grid.held_out.tags, counts, strict=True):
                count = int(clips) if clips.is_integer() else clips
                yield {**head, "tag": tag, "predicted": predicted, "clips": count}


def write_experiment(paths: Mapping[str, Path], summary: Summary, grids: list[ScoredGrid]) -> None:
    """Write every file, with only a header where there is nothing to say."""
    used = [
        key
        for key, usual in vars(Condition()).items()
        if any(getattr(grid.condition, key) != usual for grid in grids)
    ]
    keys, names = [*summary.swept, *used], {"experiment": summary.name, "dataset": summary.dataset}
    scored = {metric for grid in grids for metric in grid.baseline.tag_scores} - {"rauc"}
    files: dict[str, tuple[list[str], Iterable[Row]]] = {
        "scores": (SCORE_COLUMNS + keys, _scores(summary, grids)),
        "intervals": (
            [*_INTERVAL_COLUMNS, *_GAIN, *keys, *(_CHANGE if used else []), "note"],
            _intervals(summary, grids),
        ),
        "per_tag": (
            [*_TAG_COLUMNS, *(metric for metric in METRICS if metric in scored), *keys, "note"],
            _tags(summary, grids),
        ),
        "claims": (CLAIM_COLUMNS, ({**names, **vars(claim)} for claim in summary.claims)),
        "comparisons": (
            [*_COMPARISON_COLUMNS, *used, "note"],
            ({**names, **vars(each), **vars(each.condition)} for each in summary.comparisons),
        ),
        "friedman": (_FRIEDMAN_COLUMNS, _mean_ranks(summary)),
        "confusion": (_CONFUSION_COLUMNS + used, _confusions(summary, grids)),
    }
    for name, (columns, rows) in files.items():
        write_rows(paths[name], columns, rows)
