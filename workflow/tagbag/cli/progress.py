"""A progress bar on the terminal, and nothing where output goes to a file."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_bar(
    *, shown: bool = True, steps_shown: bool = True
) -> Iterator[Callable[[str, int, int], None]]:
    """Yield a function of what is being done, the steps done and the steps in all."""
    if not (shown and sys.stderr.isatty()):
        yield lambda *_: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = [*Progress.get_default_columns(), MofNCompleteColumn()]
    columns = columns if steps_shown else columns[:3]  # the text, the bar and the percentage
    console = Console(stderr=True, soft_wrap=True)
    with Progress(
        *columns, console=console, transient=True, redirect_stdout=sys.stdout.isatty()
    ) as bar:
        task = bar.add_task("starting", total=None)
        yield lambda what, done, steps: bar.update(
            task, description=what, completed=done, total=steps
        )
