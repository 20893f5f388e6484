"""Measure the tables of docs/performance.md, and write them there.

    python benchmarks/run.py DATA [TABLE ...]

DATA holds 4q/, majorminer/, mirtoolbox/ and msd/. Run nothing else meanwhile. A table is named in
the page as ``<!-- module.function -->``; the function yields its rows, as heading to cell.
"""

import os
import re
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_info

PAGE = Path(__file__).parents[1] / "docs" / "performance.md"


def cell(value: object) -> str:
    if isinstance(value, str):
        return value
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def measure(table: str, data: Path) -> None:
    module, _, name = table.partition(".")
    lines = []
    for row in getattr(import_module(module), name)(data):
        if not lines:
            rules = ["---" if isinstance(value, str) else "--:" for value in row.values()]
            lines += [f"| {' | '.join(row)} |\n", f"|{'|'.join(rules)}|\n"]
            print(*lines, sep="", end="")
        lines.append(f"| {' | '.join(map(cell, row.values()))} |\n")
        print(lines[-1], end="", flush=True)
    before, mark, rest = PAGE.read_text().partition(f"<!-- {table} -->\n")
    if mark:
        PAGE.write_text(before + mark + "".join(lines) + rest[rest.index("<!-- end") :])


def blas_kernel() -> str | None:
    """Name the kernels that NumPy's OpenBLAS chooses for this processor."""
    import_module("numpy")
    return next((library.get("architecture") for library in threadpool_info()), None)


def in_new_process(function: Callable[..., Any], *arguments: object) -> Any:
    with ProcessPoolExecutor(1) as process:
        return process.submit(function, *arguments).result()


def main(data: str, *tables: str) -> None:
    os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    for pinned in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        os.environ.pop(pinned, None)
    # SPAMS brings an older OpenBLAS, which runs at half speed on a processor that it does not know.
    if kernel := in_new_process(blas_kernel):
        os.environ["OPENBLAS_CORETYPE"] = kernel
    for table in tables or re.findall(r"<!-- (\w+\.\w+) -->", PAGE.read_text()):
        # A command's peak memory starts from its parent's, so each table gets a fresh process.
        in_new_process(measure, table, Path(data).resolve())


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[1:] else sys.exit(__doc__)
