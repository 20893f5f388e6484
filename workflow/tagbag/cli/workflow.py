"""``tagbag run`` and ``tagbag clean``."""

import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Context, Option

from tagbag.errors import TagbagError
from tagbag.locations import ROOT

_SETS_CORES = ("-c", "-j", "-e", "--cores", "--jobs", "--executor", "--profile")


def run(context: Context) -> None:
    """Run the workflow in the current folder. Takes any Snakemake argument.

    \b
      tagbag run                              the demo
      tagbag run --configfile my.yaml         your experiments, on all cores
      tagbag run --configfile my.yaml -n      what that would run
    """
    given = context.args
    defaults = [f"--snakefile={ROOT / 'workflow' / 'Snakefile'}"]
    if not any(argument.startswith("--workflow-profile") for argument in given):
        defaults.append(f"--workflow-profile={ROOT / 'profiles' / 'default'}")
    if not any(argument.startswith(_SETS_CORES) for argument in given):
        defaults.append("--cores=all")
    os.execv(sys.executable, [sys.executable, "-m", "snakemake", *defaults, *given])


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
