"""The workflow on 4Q, from audio to the report: its speed, its overhead and its disk."""

import os
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from contextlib import chdir, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

import numpy as np
import pandas as pd
import yaml

from runs import ROOT, TAGBAG, first_release, megabytes, profile, stages, workflow
from tagbag.audio.identity import identify
from tagbag.jobs.__main__ import run_job
from tagbag.planning.shell import prepare_environment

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


def _jobs(folder: Path) -> list[tuple[str, list[str]]]:
    """Return the name and the arguments of each job of a run, in an order that works."""
    command = [TAGBAG, "run", "--configfile=config.yaml", "-n", "-p", "--forcerun", "inspect"]
    listed = subprocess.check_output([*command, "frame_for_now"], cwd=folder, text=True)
    found = re.findall(r"printf '%s\\0' (.*) \| \S+ -P \S+ (\w+) 2>&1", listed)
    return [(name, shlex.split(words)) for words, name in found]


def _in_own_process(name: str, words: list[str], **environment: str) -> float:
    start = sum(os.times()[2:4])
    subprocess.run(
        [sys.executable, "-P", ROOT / "workflow/tagbag/jobs/__main__.py", name],
        input="".join(f"{word}\0" for word in words).encode(),
        env=os.environ | environment,
        capture_output=True,
        check=True,
    )
    return sum(os.times()[2:4]) - start


def _here(name: str, words: list[str]) -> float:
    start = process_time()
    run_job(name, words)
    return process_time() - start


def _three_ways(jobs: list[tuple[str, list[str]]], folder: Path) -> np.ndarray:
    """Return the jobs' CPU time: from no kernels, with kernels, and with everything loaded.

    The three alternate job by job, since a machine's speed drifts by more than they differ.
    """
    cold = {"NUMBA_CACHE_DIR": str(folder / "compiled")}
    prepare_environment(conda=False)
    with chdir(folder), redirect_stdout(None):
        for job in [*(job for job in jobs if job[0] == "frame"), *dict(jobs).items()]:
            _here(*job)
        times = [(_in_own_process(*j, **cold), _in_own_process(*j), _here(*j)) for j in jobs]
    return np.sum(times, axis=0)


def overhead(data: Path) -> Iterator[dict]:
    with TemporaryDirectory() as scratch:
        compile_kernels(Path(scratch, "demo"), "audio-words")
        full = workflow(folder := Path(scratch, "sweep"), config(data))
        engine = full.cpu - sum(j["cpu_seconds"] for jobs in stages(folder).values() for j in jobs)
        idle = workflow(folder, config(data))
        jobs = _jobs(folder)
        more = workflow(folder, config(data, q=[*config(data)["experiments"][0]["q"], 0.55]))
        first, later, work = _three_ways(jobs, folder)
        for what, part, whole in (
            ("Snakemake and starting jobs, in CPU time", engine + later - work, engine + later),
            ("The same and compiling, in a first run", engine + first - work, engine + first),
            ("A run with nothing to do", idle.wall, full.wall),
            ("One more q", more.wall, full.wall),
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
