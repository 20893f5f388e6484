"""``tagbag run`` and ``tagbag clean``."""

import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from platformdirs import user_cache_path
from typer import Context, Exit, Option

from tagbag.cli.run_log import follow
from tagbag.errors import TagbagError
from tagbag.locations import ROOT

_SETS_CORES = ("-c", "-j", "-e", "--cores", "--jobs", "--executor", "--profile")


@contextmanager
def _environment() -> Iterator[dict[str, str]]:
    """Give Snakemake another cache folder if the user's is read-only."""
    cache = user_cache_path("snakemake")
    with suppress(OSError):
        cache.mkdir(parents=True, exist_ok=True)
    if os.access(cache, os.W_OK):
        yield dict(os.environ)
        return
    # What was downloaded into the user's cache can still be read there.
    kept = {"TAGBAG_MODELS": user_cache_path("tagbag") / "models"}
    kept["HF_HOME"] = cache.with_name("huggingface")
    with TemporaryDirectory(prefix="tagbag-") as scratch:
        found = {name: str(path) for name, path in kept.items() if path.is_dir()}
        yield found | dict(os.environ) | {"XDG_CACHE_HOME": scratch}


def run(context: Context) -> None:
    """Run the workflow in the current folder. Takes any Snakemake argument.

    \b
      tagbag run                              the demo
      tagbag run --configfile my.yaml         your experiments, on all cores
      tagbag run --configfile my.yaml -n      what that would run

    It shows progress and ends with the scores. `--verbose` shows all that Snakemake prints.
    """
    from tagbag.settings.limits import check_config_file

    given = context.args
    defaults = [f"--snakefile={ROOT / 'workflow' / 'Snakefile'}"]
    if not any(argument.startswith("--workflow-profile") for argument in given):
        defaults.append(f"--workflow-profile={ROOT / 'profiles' / 'default'}")
    if not any(argument.startswith(_SETS_CORES) for argument in given):
        defaults.append("--cores=all")
    command = [sys.executable, "-m", "snakemake", *defaults, *given]
    for argument in given:
        if argument.endswith((".yaml", ".yml")):  # Snakemake's own reader has no limits
            check_config_file(argument.removeprefix("--configfile="))
    piped = None if {"--verbose", "-p", "--printshellcmds"} & set(given) else subprocess.PIPE
    with (
        _environment() as environment,
        subprocess.Popen(
            command, stderr=piped, text=True, errors="replace", env=environment
        ) as job,
    ):
        # Snakemake stops its jobs and cleans up on these. A terminal sends it Ctrl-C by itself.
        signal.signal(signal.SIGINT, lambda *_: None)
        for number in (signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(number) is not signal.SIG_IGN:
                signal.signal(number, lambda *_: job.terminate())
        if log := job.stderr and follow(job.stderr):
            print(f"Full log: {os.path.relpath(log)}", file=sys.stderr)
    raise Exit(job.returncode if job.returncode >= 0 else 128 - job.returncode)


def clean(
    delete: Annotated[bool, Option("--delete", help="Delete them, not only count them.")] = False,
) -> None:
    """Find the stored artefacts that no result in ./results needs.

    Everything behind an experiment in results/experiments is kept, whichever config ran it. To
    give an experiment up, delete its folder there first.
    """
    from tagbag.planning.cleaning import unused
    from tagbag.planning.store import STORE, Store

    if not STORE.is_dir():
        raise TagbagError(f"There is no {STORE} here. Run this where you ran the workflow.")
    store = Store()
    store.lock()
    files = unused(STORE)
    size = sum(file.stat().st_size for file in files)
    if delete:
        for file in files:
            file.unlink()
        for folder in sorted(filter(Path.is_dir, STORE.rglob("*")), reverse=True):
            with suppress(OSError):  # it is not empty
                folder.rmdir()
    outcome = "Deleted." if delete else "Add --delete to remove them."
    print(f"{len(files)} unused files, {size / 1e6:,.1f} MB.", outcome if files else "")
