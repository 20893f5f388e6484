"""Made-up experiments, collected and published into the layout of results/."""

import csv
import json
from itertools import pairwise, product
from pathlib import Path

import numpy as np

from tagbag.evaluation import experiment
from tagbag.evaluation.cell import Predictions, evaluate, save_cells
from tagbag.evaluation.request import Request
from tagbag.evaluation.summary import DataSummary, read_summary
from tagbag.reporting.figure_names import experiment_figures, shared_figures

AWKWARD = [
    *("<script>alert(1)</script>", "=1+1", "50%_&", "$x$", "R&B", "a|b"),
    *("Emotion-Angry_/_Aggressive", "摇滚", "$\\frac$", "[Café] {#~^}"),
]
TAGS = [*AWKWARD, "rock", "jazz", "piano", "slow"]
CSV_FILES = ("scores", "intervals", "per_tag", "claims", "comparisons", "friedman", "confusion")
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


def predictions(skill=1.0, draw=0, *, seed=0, clips=120, tags=TAGS, jitter=0.05, classes=False):
    """Systems with one ``seed`` share their truth, folds and most of their errors."""
    shape, shared = (clips, len(tags)), np.random.default_rng(seed)
    truth = shared.random(shape) < 0.25
    if classes:
        truth = np.eye(len(tags), dtype=bool)[shared.integers(len(tags), size=clips)]
    noise = shared.normal(size=shape) + jitter * np.random.default_rng([1, draw]).normal(size=shape)
    groups = np.arange(clips) // 2
    return Predictions(
        clips=[f"clip{index}" for index in range(clips)],
        folds=(groups % 3 + 1).astype(str),
        groups=groups,
        tags=tags,
        truth=truth,
        affinity=(1 / (1 + np.exp(1.5 - skill * truth - noise))).astype(np.float32),
        priors=np.full(shape, 0.25),
        prior_fallbacks={"2": 4},
        probabilities=True,
    )


def usual_skill(bagging, sweep):
    return {"none": 1.0, "intra": 1.3, "inter": 0.8, "half": 1.0}[bagging]


def collect(
    root,
    name,
    *,
    bagging=(),
    K=(5,),
    q=(0.6,),
    sweep=None,
    repeats=1,
    shares=(1,),
    tests=(),
    skill=usual_skill,
    draw=0,
    **given,
):
    """Score a made-up grid and collect it. Returns the files, and the ``request``."""
    folder, sweep = Path(root, "experiments", name), sweep or {}
    world = {k: given.pop(k) for k in ("clips", "tags", "jitter", "classes") if k in given}
    grid = [("none", None, None, 0), *product(bagging, K, q, range(repeats))]
    grid += [("half", 1, 0.5, 0)] * ("intra" in bagging)
    wanted = [(*cell, share, "clean") for share in shares for cell in grid]
    wanted += [(*grid[0], 1, test) for test in tests]
    folder.mkdir(parents=True)
    (folder / "tuned.json").write_text(json.dumps([{"fold": "1", "chosen": {"C": 0.316}}]))
    variants = []
    for index, values in enumerate([] if given.get("not_run") else product(*sweep.values())):
        swept, cells = dict(zip(sweep, values, strict=True)), []
        for at, (kind, bags, drawn, repeat, share, test) in enumerate(wanted):
            path, own = folder / "cells" / f"{index}-{at}.npz", {"seed": swept.get("seed", 0)}
            if test in given.get("test_on", ()):
                own = {"seed": 9, "clips": 90, "tags": TAGS[-4:]}
            level = skill(kind, swept) * share**0.5 * (1 if test == "clean" else len(test) / 13)
            made = predictions(level, draw + at, **(world | own))
            save_cells(path, [(bags or 1, evaluate(made))], whole=kind == "none")
            cells.append(
                {"bagging": kind.replace("half", "intra"), "K": bags, "q": drawn, "repeat": repeat}
                | {"replace": kind != "half", "in_grid": kind != "half", "path": str(path)}
                | {"train_share": share, "test": test}
            )
        variants.append(
            {"sweep": swept, "seed": swept.get("seed", 0), "replace": True, "solver": "fast"}
            | {"recipe": {"pooling": "sum-sqrt"}, "tuned": [str(folder / "tuned.json")]}
            | {"cells": cells}
        )
    stages = {"train": {"code": "c0dec0de", "libraries": {"numpy": "2.4.6"}}}
    request = Request.model_validate(
        {"name": name, "dataset": name, "recipe": "audio-words", "features": "audio-words"}
        | {"swept": list(sweep), "variants": variants, "single_label": world.get("classes", False)}
        | {"provenance": {"tagbag": "9.9", "stages": stages, "data": {"audio": "da7ada7a"}}}
        | given
    )
    data = DataSummary(
        **{"clips": 120, "tags": 14, "groups": 60, "folds": 3, "reading": ["Read <tags>.csv."]},
        **{"skipped": [("<b>.mp3", "silent")], "dropped_tags": [("kazoo", "on 2 clips")]},
    )
    outputs = {name: folder / f"{name}.csv" for name in CSV_FILES}
    outputs |= {"predictions": folder / "predictions.npz", "summary": folder / "summary.json"}
    experiment.collect(request, data if variants else None, outputs)
    return outputs | {"request": request}


def summaries(experiments):
    return [read_summary(outputs["summary"]) for outputs in experiments]


def tables(root, experiments):
    from tagbag.reporting.tables import SHEETS, write_tables

    names = product(SHEETS, ("tex", "md", "csv"))
    outputs = {f"{name}.{kind}": Path(root, "tables", f"{name}.{kind}") for name, kind in names}
    write_tables(summaries(experiments), outputs)
    return outputs


def publish(root, experiments, formats=("svg",)):
    """Do all that follows ``collect``."""
    from tagbag.reporting.drawing import house_style, save
    from tagbag.reporting.figures import draw
    from tagbag.reporting.page import render
    from tagbag.reporting.rule_graph import draw_pipeline

    def drawn(folder, name, shown):
        with house_style():
            figure = draw_pipeline(EDGES) if name == "figure1" else draw(name, shown)
            save(figure, [folder / "figures" / f"{name}.{suffix}" for suffix in formats])
        return folder / "figures" / f"{name}.svg"

    every, own = summaries(experiments), []
    for outputs, summary in zip(experiments, every, strict=True):
        folder, names = outputs["summary"].parent, experiment_figures(outputs["request"])
        own += [drawn(folder, name, [summary]) for name in names]
        (folder / "report.html").write_text(render([summary], own_figures=own))
    names = ["figure1", "figure2", *shared_figures(each["request"] for each in experiments)]
    shared = [drawn(root, name, every) for name in names]
    page = render(every, own_figures=own, shared_figures=shared, config={"note": AWKWARD[0]})
    (root / "report.html").write_text(page)
    tables(root, experiments)


def rows(path, **wanted):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return [row for row in csv.DictReader(file) if wanted.items() <= row.items()]
