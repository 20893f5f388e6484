"""Timing a call, or the product in a process of its own."""

import compileall
import json
import os
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryFile
from time import perf_counter
from typing import Any, NamedTuple

import yaml

ROOT = Path(__file__).parents[1]
TAGBAG = Path(sys.executable).with_name("tagbag")
FIRST_RELEASE = "2a07b93"


class Cost(NamedTuple):
    wall: float
    cpu: float
    peak_mb: float  # of the largest process


def timed(call: Callable[[], Any], seconds: float = 2) -> tuple[float, Any]:
    """Return the best time of as many runs as fit in ``seconds``, and the result."""
    times: list[float] = []
    while sum(times) < seconds:
        start = perf_counter()
        result = call()
        times.append(perf_counter() - start)
    return min(times), result


def measure(*command: object, cwd: Path, **environment: str) -> Cost:
    cwd.mkdir(parents=True, exist_ok=True)
    with TemporaryFile("w+") as output:
        start = perf_counter()
        process = subprocess.Popen(
            [*map(str, command)],
            cwd=cwd,
            stdout=output,
            stderr=output,
            env=os.environ | environment,
        )
        _, status, used = os.wait4(process.pid, 0)
        wall = perf_counter() - start
        output.seek(0)
        if status:
            sys.exit(output.read()[-5000:])
    return Cost(wall, used.ru_utime + used.ru_stime, used.ru_maxrss / 1e3)


def workflow(
    folder: Path, config: dict, *arguments: str, cores: int = 2, **environment: str
) -> Cost:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "config.yaml").write_text(yaml.safe_dump(config))
    options = f"--cores={cores}", "--configfile=config.yaml"
    return measure(TAGBAG, "run", *arguments, *options, cwd=folder, **environment)


def first_release(folder: Path) -> dict[str, str]:
    """Unpack release 0.1.0 from git, and return the environment under which commands run it."""
    folder.mkdir(parents=True)
    archive = subprocess.check_output(["git", "-C", ROOT, "archive", FIRST_RELEASE])
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    compileall.compile_dir(folder / "workflow", quiet=1)
    return {"PYTHONPATH": str(folder / "workflow")}


def stages(folder: Path) -> dict[str, list[dict]]:
    """Return the records of each rule's jobs."""
    found = defaultdict(list)
    for path in folder.glob("results/store/**/*.job.json"):
        record = json.loads(path.read_text())
        found[record["rule"]].append(record)
    return found


def profile(folder: Path) -> str:
    """Name the rules that took the most CPU seconds."""
    seconds = {stage: sum(j["cpu_seconds"] for j in jobs) for stage, jobs in stages(folder).items()}
    return ", ".join(
        f"{stage} {seconds[stage]:.0f}" for stage in sorted(seconds, key=seconds.get)[:-6:-1]
    )


def megabytes(folder: Path) -> float:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file()) / 1e6
