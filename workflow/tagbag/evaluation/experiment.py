"""Reading an experiment's cells, and summarising them for the figures, tables and report."""

import json
import math
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from tagbag.atomic import replacing
from tagbag.evaluation import claims
from tagbag.evaluation.cell import load_cell
from tagbag.evaluation.comparisons import compare, estimates, rank_baselines, tag_records
from tagbag.evaluation.published import PUBLISHED
from tagbag.evaluation.variants import (
    HALF_THE_FRAMES,
    NO_BAGGING,
    Design,
    Point,
    Scores,
    Variant,
    setting_text,
)

_KEPT = ("name", "dataset", "recipe", "features", "synthetic", "builtin", "not_run", "stand_ins")


def _point(entry: dict[str, Any]) -> Point:
    return Point(entry["bagging"], entry["K"], None if entry["q"] is None else float(entry["q"]))


def _in_order(entries: list[dict[str, Any]]) -> list[dict[str, Any]]:
    kinds = ("none", "intra", "inter")
    return sorted(
        entries, key=lambda e: (kinds.index(e["bagging"]), e["K"] or 0, e["q"] or 0, e["repeat"])
    )


def read_variants(settings: dict[str, Any]) -> list[Variant]:
    variants = []
    for described in settings["variants"]:
        entries = _in_order(described["cells"])
        sweep = {key: described["sweep"][key] for key in settings["swept"]}
        variant = Variant(sweep, Design.of(load_cell(entries[0]["path"])))
        for entry in entries:
            scores = Scores.of(load_cell(entry["path"]), entry["repeat"])
            if entry["in_grid"]:
                variant.grid.setdefault(_point(entry), []).append(scores)
            wanted = _point(entry) == HALF_THE_FRAMES and not entry["replace"]
            if wanted and all(other.repeat != scores.repeat for other in variant.half):
                variant.half.append(scores)
        variants.append(variant)
    return variants


def write_predictions(path: str | Path, settings: dict[str, Any]) -> None:
    """Write every grid cell's affinities to one npz file, holding one cell at a time."""
    with replacing(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:

        def add(name: str, array: np.ndarray) -> None:
            # A bare ZipInfo has a fixed date, so the same scores give the same bytes.
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as file:
                np.save(file, array, allow_pickle=False)

        described = settings["variants"]
        add("variants", np.array([json.dumps(each["sweep"]) for each in described], dtype=str))
        for index, variant in enumerate(described):
            for entry in _in_order([entry for entry in variant["cells"] if entry["in_grid"]]):
                predictions, point = load_cell(entry["path"]).predictions, _point(entry)
                if point == NO_BAGGING:
                    for name in ("clips", "folds", "groups", "tags", "truth"):
                        add(f"{index}/{name}", getattr(predictions, name))
                    add(f"{index}/none", predictions.affinity)
                else:
                    name = f"{point.bagging}-K{point.K}-q{point.q}-r{entry['repeat']}"
                    add(f"{index}/{name}", predictions.affinity)


def _summarise_variant(
    variant: Variant,
    variants: list[Variant],
    described: dict[str, Any],
    paper_cell: tuple[int, float] | None,
) -> dict[str, Any]:
    named = variant.named_point("intra", paper_cell) or variant.named_point("inter", paper_cell)
    baseline = variant.grid[NO_BAGGING][0]
    return {
        "label": variant.label,
        "sweep": {key: setting_text(value) for key, value in variant.sweep.items()},
        **{key: described[key] for key in ("seed", "replace", "solver", "recipe")},
        "tuned": [json.loads(Path(path).read_text("utf-8")) for path in described["tuned"]],
        "named": named._asdict() if named else None,
        "undefined_tags": int(baseline.by_fold["undefined_tags"].sum()),
        "undefined_clips": int(baseline.by_fold["undefined_clips"].sum()),
        "cells": [
            {
                **point._asdict(),
                "repeats": len(repeats),
                "prior_fallbacks": int(sum(s.by_fold["prior_fallbacks"].sum() for s in repeats)),
                "scores": estimates(variant, point, variants),
            }
            for point, repeats in variant.grid.items()
        ],
        "baseline_tags": tag_records(variant, NO_BAGGING),
        "named_tags": tag_records(variant, named) if named else [],
    }


def _without_nan(value: Any) -> Any:
    """JSON has no NaN."""
    if isinstance(value, dict):
        return {key: _without_nan(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_without_nan(item) for item in value]
    return None if isinstance(value, float) and math.isnan(value) else value


def summarise(
    settings: dict[str, Any], variants: list[Variant], data: dict[str, Any] | None
) -> dict[str, Any]:
    """Everything that is said of an experiment downstream; None stands for undefined."""
    summary = {key: settings[key] for key in (*_KEPT, "swept")}
    summary.update(data=data, variants=[], comparisons=[], friedman=None)
    if not variants:
        summary["claims"] = [claims.not_run(n, "", settings["not_run"]) for n in claims.CLAIMS]
        return _without_nan(summary)
    paper = PUBLISHED.get(settings["dataset"]) if settings["builtin"] else None
    paper_cell = paper.cell if paper else None
    summary["variants"] = [
        _summarise_variant(variant, variants, described, paper_cell)
        for variant, described in zip(variants, settings["variants"], strict=True)
    ]
    summary["claims"] = claims.judge(variants, paper_cell)
    summary["comparisons"] = compare(variants)
    systems, test = rank_baselines(variants)
    if test:
        summary["friedman"] = {"variants": [system.label for system in systems], **test._asdict()}
    return _without_nan(summary)
