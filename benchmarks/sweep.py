"""The workflow on 4Q, from audio to the report: its speed, its overhead and its disk."""

import os
import re
import shlex
import subprocess
from collections.abc import Iterator
from contextlib import chdir, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

import pandas as pd
import yaml

from runs import ROOT, TAGBAG, first_release, megabytes, profile, workflow
from tagbag.audio.identity import identify
from tagbag.jobs.__main__ import run_job

DEMO = {"datasets": {"demo": {"clips": 24}}}


def config(data: Path, **changes: object) -> dict:
    (experiment,) = yaml.safe_load((ROOT / "config/examples/4q.yaml").read_text())["experiments"]
    return {
        "datasets": {"4q-half": {"path": str(data / "4q")}},
        "experiments": [experiment | changes],
    }


def baseline(data: Path, recipe: str) -> dict:
    return config(data) | {"experiments": [{"name": "e", "dataset": "4q-half", "recipe": recipe}]}


def aucs(folder: Path) -> pd.Series:
    scores = pd.read_csv(folder / "results/scores.csv").query("metric == 'rauc'")
    return scores.groupby(["bagging", "K", "q"], dropna=False).value.mean()


def compile_kernels(folder: Path, *recipes: str, **environment: str) -> None:
    experiments = [{"name": name, "dataset": "demo", "recipe": name} for name in recipes]
    workflow(folder, DEMO | {"experiments": experiments}, "results/scores.csv", **environment)


def against_release(data: Path) -> Iterator[dict]:
    recipes = "audio-words", "mirex2009", "fusion"
    configs = {"The whole sweep": config(data)} | {f"`{r}`": baseline(data, r) for r in recipes}
    with TemporaryDirectory() as scratch:
        release = first_release(Path(scratch, "release"))
        for name, environment in (("old", release), ("new", {})):
            compile_kernels(Path(scratch, name), *recipes, **environment)
        for what, each in configs.items():
            old, new = Path(scratch, f"old {what}"), Path(scratch, f"new {what}")
            before, now = workflow(old, each, **release), workflow(new, each)
            yield {
                "Run": what,
                "0.1.0 (s)": before.wall,
                "Now (s)": now.wall,
                "Speed-up (x)": before.wall / now.wall,
                "AUC, then and now": f"{aucs(old).iloc[-1]:.3f}, {aucs(new).iloc[-1]:.3f}",
                "CPU seconds now": profile(new),
            }


def against_reference(data: Path) -> Iterator[dict]:
    with TemporaryDirectory() as scratch:
        fast, slow = Path(scratch, "fast"), Path(scratch, "slow")
        compile_kernels(Path(scratch, "demo"), "audio-words")
        ours = workflow(fast, config(data))
        theirs = workflow(slow, config(data, solver="reference"))
        expected, seconds = aucs(slow), profile(slow)
        workflow(slow, config(data, set={"features.learner": "reference"}))
        yield {
            "`solver: reference` (s)": theirs.wall,
            "`fast` (s)": ours.wall,
            "Speed-up (x)": theirs.wall / ours.wall,
            "Largest gap in AUC": f"{(aucs(slow) - expected).abs().max():.4f}",
            "The reference's CPU seconds": seconds,
        }


def work_alone(folder: Path) -> float:
    """Return the CPU time of a run's jobs, run again in this process with everything loaded."""
    command = [TAGBAG, "run", "--configfile=config.yaml", "-n", "-p", "--forcerun", "inspect"]
    listed = subprocess.check_output([*command, "frame_for_now"], cwd=folder, text=True)
    found = re.findall(r"printf '%s\\0' (.*) \| \S+ -P \S+ (\w+) 2>&1", listed)
    jobs = [(name, shlex.split(words)) for words, name in found]
    with chdir(folder), redirect_stdout(None):
        for name, words in [*(job for job in jobs if job[0] == "frame"), *dict(jobs).items()]:
            run_job(name, words)
        start = process_time()
        for name, words in jobs:
            run_job(name, words)
    return process_time() - start


def overhead(data: Path) -> Iterator[dict]:
    with TemporaryDirectory() as scratch:
        first, second = Path(scratch, "first"), Path(scratch, "second")
        cache = {"NUMBA_CACHE_DIR": f"{scratch}/compiled"}
        compiling = workflow(first, config(data), **cache)
        full = workflow(second, config(data), **cache)
        work = work_alone(first)
        more = config(data, q=[*config(data)["experiments"][0]["q"], 0.55])
        for what, part, whole in (
            ("Snakemake and starting jobs, in CPU time", full.cpu - work, full.cpu),
            ("The same and compiling, in a first run", compiling.cpu - work, compiling.cpu),
            ("A run with nothing to do", workflow(second, config(data), **cache).wall, full.wall),
            ("One more q", workflow(second, more, **cache).wall, full.wall),
        ):
            yield {
                "What": what,
                "Time (s)": part,
                "The sweep (s)": whole,
                "Share (%)": 100 * part / whole,
            }


def disk(data: Path) -> Iterator[dict]:
    """The corpus is the folder in ``TAGBAG_CORPUS``."""
    hours = sum(identify(file).seconds for file in (data / "4q/audios").iterdir()) / 3600
    outside = {"features.corpus": os.environ["TAGBAG_CORPUS"]}
    for what, changes in (("Five, one a fold", {}), ("One, from a corpus", {"set": outside})):
        with TemporaryDirectory() as scratch:
            workflow(Path(scratch), config(data, **changes))
            results = Path(scratch, "results")
            yield {
                "Dictionaries": what,
                "All of `results/` (MB an hour)": megabytes(results) / hours,
                "Codes (MB an hour)": megabytes(results / "store/codes") / hours,
            }
