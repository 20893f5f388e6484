"""Made-up experiments, and the reporting jobs run on them as the workflow would."""

import csv
import json
from importlib import import_module
from itertools import pairwise, product
from pathlib import Path

import numpy as np
from tagbag.jobs.job import Job

from tagbag.evaluation.cell import Predictions, evaluate, save_cell

AWKWARD = [
    *("<script>alert(1)</script>", "=1+1", "50%_&", "$x$", "R&B", "a|b"),
    *("Emotion-Angry_/_Aggressive", "摇滚", "$\\frac$", "[Café] {#~^}"),
]
TAGS = [*AWKWARD, "rock", "jazz", "piano", "slow"]
CSV_FILES = ("scores", "intervals", "per_tag", "claims", "comparisons", "friedman")
FORMATS = ("pdf", "svg", "png")
PATHS = (
    "synthesise inspect frame dictionary encode tune train evaluate collect figure2 report",
    "download inspect folds dictionary",
    "inspect labels tune",
    "labels evaluate",
    "collect scores",
    "collect tables report",
    "collect report",
)
EDGES = [list(edge) for path in PATHS for edge in pairwise(path.split())]


def predictions(skill=1.0, draw=0, *, seed=0, clips=120, tags=TAGS, jitter=0.05):
    """Systems with one ``seed`` share their truth, folds and most of their errors."""
    shape, shared = (clips, len(tags)), np.random.default_rng(seed)
    truth = shared.random(shape) < 0.25
    noise = shared.normal(size=shape) + jitter * np.random.default_rng([1, draw]).normal(size=shape)
    groups = np.arange(clips) // 2
    return Predictions(
        clips=[f"clip{index}" for index in range(clips)],
        folds=(groups % 3 + 1).astype(str),
        groups=groups,
        tags=tags,
        truth=truth,
        affinity=1 / (1 + np.exp(1.5 - skill * truth - noise)),
        priors=np.full(shape, 0.25),
        prior_fallbacks={"2": 4},
        probabilities=True,
    )


def run(stage, settings=None, inputs=None, outputs=None):
    inputs = {name: [str(path) for path in paths] for name, paths in (inputs or {}).items()}
    job = Job(stage, settings or {}, inputs, {name: str(path) for name, path in outputs.items()})
    import_module(f"tagbag.jobs.{stage}").run(job)
    return outputs


def usual_skill(bagging, K, q, sweep):
    return {"none": 1.0, "intra": 1.3, "inter": 0.8, "half": 1.0}[bagging]


def collect(
    root, name, *, bagging=(), K=(5,), q=(0.6,), sweep=None, repeats=1, skill=usual_skill, **given
):
    """Score a made-up grid and run ``collect`` on it. Returns that job's outputs."""
    folder, sweep = Path(root, "experiments", name), sweep or {}
    shape = {key: given.pop(key) for key in ("clips", "tags", "jitter") if key in given}
    settings = {
        **{"name": name, "dataset": name, "recipe": "audio-words", "features": "audio-words"},
        **{"synthetic": False, "builtin": False, "not_run": None, "stand_ins": []},
        **{"swept": list(sweep), "variants": [], **given},
    }
    grid = [("none", None, None, 0), *product(bagging, K, q, range(repeats))]
    grid += [("half", 1, 0.5, 0)] * ("intra" in bagging)
    folder.mkdir(parents=True)
    (folder / "tuned.json").write_text(json.dumps({"fold": "1", "chosen": {"C": 0.316}}))
    for index, values in enumerate([] if settings["not_run"] else product(*sweep.values())):
        swept, cells = dict(zip(sweep, values, strict=True)), []
        for draw, (kind, bags, share, repeat) in enumerate(grid):
            path = folder / "cells" / f"{index}-{draw}.npz"
            made = predictions(
                skill(kind, bags, share, swept), draw, seed=swept.get("seed", 0), **shape
            )
            save_cell(path, evaluate(made))
            cells.append(
                {"bagging": kind.replace("half", "intra"), "K": bags, "q": share, "repeat": repeat}
                | {"replace": kind != "half", "in_grid": kind != "half", "path": str(path)}
            )
        settings["variants"].append(
            {"sweep": swept, "seed": swept.get("seed", 0), "replace": True, "solver": "fast"}
            | {"recipe": {"pooling": "sum-sqrt"}, "tuned": [str(folder / "tuned.json")]}
            | {"cells": cells}
        )
    data = {"clips": 120, "tags": 14, "groups": 60, "folds": 3}
    data |= {"skipped": [["<b>.mp3", "silent"]], "dropped_tags": [["kazoo", "on 2 clips"]]}
    (folder / "data.json").write_text(json.dumps(data))
    outputs = {name: folder / f"{name}.csv" for name in CSV_FILES}
    outputs |= {"predictions": folder / "predictions.npz", "summary": folder / "summary.json"}
    inputs = {} if settings["not_run"] else {"summary": [folder / "data.json"]}
    return run("collect", settings, inputs, outputs)


def gathered(experiments):
    return {name: [outputs[name] for outputs in experiments] for name in experiments[0]}


def tables(root, experiments):
    names = product(("table1", "table2", "claims", "systems"), ("tex", "md", "csv"))
    outputs = {f"{name}_{kind}": Path(root, "tables", f"{name}.{kind}") for name, kind in names}
    return run("tables", inputs=gathered(experiments), outputs=outputs)


def publish(root, experiments):
    """Run every job that follows ``collect``, into the layout of results/."""
    inputs, folders = gathered(experiments), []
    for outputs in experiments:
        folders.append(outputs["summary"].with_name("figures"))
        run("experiment_figures", inputs=gathered([outputs]), outputs={"figures": folders[-1]})
    run("scores", inputs=inputs, outputs={"scores": root / "scores.csv"})
    for stage in ("figure2", "pipeline"):
        paths = {kind: root / "figures" / f"{stage}.{kind}" for kind in FORMATS}
        inputs[stage] = [run(stage, {"edges": EDGES}, inputs, paths)["svg"]]
    inputs |= {"figures": folders, "tables": tables(root, experiments).values()}
    settings = {"config": {"seed": 0, "note": AWKWARD[0]}, "versions": {"numpy": "2.4.6"}}
    run("report", settings, inputs, {"html": root / "report.html"})


def rows(path, **wanted):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return [row for row in csv.DictReader(file) if wanted.items() <= row.items()]
