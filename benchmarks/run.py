"""Measure the tables of docs/performance.md, and write them there.

    python benchmarks/run.py DATA [TABLE ...]

DATA holds 4q/, majorminer/, mirtoolbox/ and msd/. Run nothing else meanwhile. A table is named in
the page as ``<!-- module.function -->``; the function yields its rows, as heading to cell.
"""

import os
import re
import sys
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from pathlib import Path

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


def main(data: str, *tables: str) -> None:
    # Both sides get one thread, and the BLAS kernel that suits this processor.
    os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    for pinned in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        os.environ.pop(pinned, None)
    for table in tables or re.findall(r"<!-- (\w+\.\w+) -->", PAGE.read_text()):
        # A command's peak memory starts from its parent's, so each table gets a fresh process.
        with ProcessPoolExecutor(1) as process:
            process.submit(measure, table, Path(data).resolve()).result()


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[1:] else sys.exit(__doc__)
