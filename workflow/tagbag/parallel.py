"""Running a function over many items on all cores, with one BLAS thread each."""

import os
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from threadpoolctl import threadpool_limits

from tagbag.errors import TagbagError

Item = TypeVar("Item")
Result = TypeVar("Result")


def _call_in(folder: str, function: Callable[[Item], Result], item: Item) -> Result:
    os.chdir(folder)  # workers are reused, and may have started elsewhere
    return function(item)


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Workers that start meanwhile never see Ctrl-C, which ends them through their parent."""
    from multiprocessing import resource_tracker

    from joblib.externals.loky.backend import resource_tracker as lokys_tracker

    for tracker in (resource_tracker, lokys_tracker):  # each lifts the hold as it starts
        tracker.ensure_running()
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def in_parallel(
    function: Callable[[Item], Result], items: Sequence[Item], cores: int | None
) -> Iterator[Result]:
    """Yield the results in order, as they come. ``cores=None`` uses all."""
    if cores is not None and cores < 1:
        raise TagbagError(f"The number of cores must be at least 1, not {cores}.")
    if cores == 1 or len(items) < 2:
        with threadpool_limits(1):
            yield from map(function, items)
        return
    import joblib

    with joblib.parallel_config("loky", inner_max_num_threads=1):
        pool = joblib.Parallel(cores or -1, return_as="generator", batch_size=1)
    with _interrupts_held():
        results = pool(joblib.delayed(_call_in)(os.getcwd(), function, item) for item in items)
    yield from results
