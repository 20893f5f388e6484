"""Running a function over many items on all cores, with one BLAS thread each."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from threadpoolctl import threadpool_limits

from tagbag.errors import TagbagError

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_parallel(
    function: Callable[[Item], Result], items: Sequence[Item], cores: int | None
) -> Iterator[Result]:
    """Yield the results in order, as they come. ``cores=None`` uses all."""
    if cores is not None and cores < 1:
        raise TagbagError(f"The number of cores must be at least 1, not {cores}.")
    if cores == 1:
        with threadpool_limits(1):
            yield from map(function, items)
        return
    import joblib

    with joblib.parallel_config("loky", inner_max_num_threads=1):
        pool = joblib.Parallel(cores or -1, return_as="generator", batch_size=1)
    yield from pool(map(joblib.delayed(function), items))
