"""Finding the artefacts that no published result comes from."""

import os
from pathlib import Path

from tagbag.jobs.records import makers, read_records

# The next run finds its data through these.
_ALWAYS_KEPT = ("sources", "synthetic", "hashes", ".lock")


def unused(store: Path) -> list[Path]:
    """Return the files that nothing now under ``results/`` needs, from any config."""
    records, published = [], list[str]()
    for record in read_records(store):
        outside = [file for file in record.outputs if not Path(file).is_relative_to(store)]
        published += filter(os.path.exists, outside)
        # An experiment whose folder was deleted is given up, though scores.csv still names it.
        records += [record] if not outside or any(map(os.path.exists, outside)) else []
    jobs = {job.path: job for job in makers(records, published).values()}
    kept = {*jobs, *(Path(file) for job in jobs.values() for file in job.inputs + job.outputs)}
    return sorted(
        path
        for path in store.rglob("*")
        if path.relative_to(store).parts[0] not in _ALWAYS_KEPT
        and path.is_file()
        and path not in kept
    )
