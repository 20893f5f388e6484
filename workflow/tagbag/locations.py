"""Where the package and the workflow's own files are."""

from pathlib import Path

PACKAGE = Path(__file__).parent
# A wheel carries the Snakefile, rules, schema and environments inside the package.
ROOT = PACKAGE / "bundle" if (PACKAGE / "bundle").is_dir() else PACKAGE.parents[1]
