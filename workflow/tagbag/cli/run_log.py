"""Snakemake's log as a person wants it: progress and the time left, and whatever is not routine."""

import re
import sys
from collections.abc import Iterable, Iterator
from time import monotonic

from tagbag.cli.progress import progress_bar

# These rules' jobs are many and short, and would make the end seem nearer than it is.
SHORT_RULE, SHORT_WEIGHT = "evaluate", 0.1
SECONDS_BETWEEN_LINES = 30  # where there is no terminal to draw a bar on

_STARTED = "Select jobs to execute"
_JOB = re.compile(r"(?:local)?(?:rule|checkpoint) (\w+):$")
_ROUTINE = re.compile(
    r"$|\[.*\d{4}\]$|Select jobs|Execute \d+ jobs|DAG of jobs will|Updating checkpoint"
    r"|Removing temporary|Would remove|Finished jobid|\d+ of \d+ steps|Elapsed time|Complete log"
    r"|group job |Job \d+ has been submitted"
)


class _Progress:
    def __init__(self, job_table: str) -> None:
        counted = re.search(rf"^{SHORT_RULE} +(\d+)$", job_table, re.MULTILINE)
        self.short, self.short_done = int(counted[1]) if counted else 0, 0
        self.started = self.said = monotonic()

    def share(self, done: int, steps: int) -> float:
        discount = 1 - SHORT_WEIGHT
        return min((done - discount * self.short_done) / max(steps - discount * self.short, 1), 1)

    def time_left(self, share: float) -> str:
        seconds = (monotonic() - self.started) * (1 - share) / max(share, 1e-3)
        return (
            f"about {seconds / 60:.0f} min left" if seconds > 90 else f"about {seconds:.0f} s left"
        )


def _after_start(lines: Iterable[str], before: list[str]) -> Iterator[str]:
    """Yield the lines from the first job on, and put the earlier ones in ``before``."""
    lines = iter(lines)
    for line in lines:
        if line.startswith(_STARTED):
            yield line
            yield from lines
        elif "conda" in line:  # building an environment takes minutes
            print(line, end="", file=sys.stderr)
        else:
            before.append(line)


def follow(lines: Iterable[str]) -> str | None:
    """Show a run's progress. Return the path of the full log, if Snakemake names it.

    A run that starts no job, such as one with a mistake in its config, is passed on whole.
    """
    before: list[str] = []
    progress, rule, log, in_job = None, "starting", None, False
    with progress_bar(steps_shown=False) as draw:
        for line in _after_start(lines, before):
            progress = progress or _Progress("".join(before))
            if job := _JOB.match(line.strip()):
                rule, in_job = job[1], True
                continue
            in_job = in_job and line.startswith("    ")
            progress.short_done += f"(Rule: {SHORT_RULE})" in line
            if line.startswith("Complete log"):
                log = line.partition(":")[2].strip()
            if steps := re.match(r"(\d+) of (\d+) steps", line):
                share = progress.share(int(steps[1]), int(steps[2]))
                draw(f"{rule}; {progress.time_left(share)}", round(1000 * share), 1000)
                if not sys.stderr.isatty() and monotonic() > progress.said + SECONDS_BETWEEN_LINES:
                    print(f"{share:.0%} done, {progress.time_left(share)}.", file=sys.stderr)
                    progress.said = monotonic()
            elif not (in_job or _ROUTINE.match(line.strip())):
                print(line, end="", file=sys.stderr)
    if not progress:
        sys.stderr.writelines(before)
    return log
