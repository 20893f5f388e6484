"""How a rule starts its job, and how a mistake in the plan ends the run."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from tagbag.errors import TagbagError
from tagbag.jobs.records import SUFFIX
from tagbag.locations import PACKAGE
from tagbag.planning.sources import Unavailable
from tagbag.planning.store import STORE


def prepare_environment(*, conda: bool) -> None:
    # Written into the rules' commands, these paths would rerun everything whenever they moved.
    os.environ["TAGBAG_PYTHON"] = "python" if conda else sys.executable
    os.environ["TAGBAG_JOB"] = str(PACKAGE / "jobs" / "__main__.py")
    # Else glibc hands freed arrays back, and a tenth of a job's time goes on new pages.
    os.environ.setdefault("MALLOC_MMAP_THRESHOLD_", str(32 << 20))
    os.environ.setdefault("MALLOC_TRIM_THRESHOLD_", str(128 << 20))


def job(name: str, **passed: str) -> str:
    """Return the command that calls ``run`` in ``jobs/<name>.py``.

    ``input="frames folds"`` passes the rule's inputs of those names as the arguments of those
    names. So do ``output``, ``params`` and ``wildcards``.
    """
    values = {key: f"{section}.{key}" for section, keys in passed.items() for key in keys.split()}
    values |= {"inputs": "input", "outputs": "output", "record": "log.record"}
    words = " ".join(f"--{key} {{{value}:q}}" for key, value in values.items())
    start = f'"$TAGBAG_PYTHON" -P "$TAGBAG_JOB" {name}'
    return f"printf '%s\\0' {words} | {start} 2>&1 | tee {{log.text:q}} >&2"


def logs(path: str) -> dict[str, str]:
    """Return a job's log, and the record of its settings and cost that lies beside its output."""
    return {"text": f"results/logs/{path}.log", "record": f"{STORE}/{path}{SUFFIX}"}


@contextmanager
def plain_errors() -> Iterator[None]:
    """Stop on a user's mistake with its message alone."""
    try:
        yield
    except (TagbagError, Unavailable, OSError) as error:
        print(f"tagbag: {error}", file=sys.stderr)  # once jobs run, Snakemake drops an exit's text
        sys.exit(1)
