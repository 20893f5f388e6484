"""Measure the tables of docs/performance.md, and write them there.

    python benchmarks/run.py DATA [TABLE ...]

DATA holds 4q/, majorminer/, mirtoolbox/ and msd/. Run nothing else meanwhile.
"""

import os
import sys
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from pathlib import Path

TABLES = {
    "solvers": ("solvers.lasso", "solvers.dictionary", "solvers.svm"),
    "mirex": ("mirex.adaboost", "mirex.features"),
    "sweep": ("sweep.whole",),
    "words": ("sweep.words",),
    "reference": ("sweep.reference",),
    "recipes": ("commands.recipes",),
    "commands": ("commands.commands",),
    "scale": ("scale.tenfold", "scale.magnatagatune_sized"),
}
PAGE = Path(__file__).parents[1] / "docs" / "performance.md"
HEADER = "| What | Against | Theirs (s) | Ours (s) | Ratio | Check |\n|---|---|--:|--:|--:|---|\n"


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def line(row: dict) -> str:
    """A speed-up is printed as ``12x``, and a share of the other's time as ``8%``."""
    ratio = row["theirs"] / row["ours"]
    shown = f"{1 / ratio:,.0%}" if row.get("share") else f"{figure(ratio)}x"
    cells = row["what"], row["against"], figure(row["theirs"]), figure(row["ours"]), shown
    return f"| {' | '.join(cells)} | {row.get('check', '')} |\n"


def write(table: str, text: str) -> None:
    before, mark, rest = PAGE.read_text().partition(f"<!-- {table} -->\n")
    PAGE.write_text(before + mark + text + rest[rest.index("<!-- end") :])


def measure(table: str, data: Path) -> None:
    text = HEADER
    for module, _, name in (function.partition(".") for function in TABLES[table]):
        for row in getattr(import_module(module), name)(data):
            print(line(row), end="", flush=True)
            text += line(row)
    write(table, text)


def main(data: str, *tables: str) -> None:
    # Both sides get one thread, and the BLAS kernel that suits this processor.
    os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    for pinned in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        os.environ.pop(pinned, None)
    for table in tables or TABLES:
        # A command's peak memory starts from its parent's, so each table gets a fresh process.
        with ProcessPoolExecutor(1) as process:
            process.submit(measure, table, Path(data).resolve()).result()


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[1:] else sys.exit(__doc__)
