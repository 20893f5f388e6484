"""Finding the artefacts that no published result comes from."""

from pathlib import Path

from tagbag.jobs.job import Job
from tagbag.planning.published import PUBLISHED

# These are small, and the next run finds its data through them.
_ALWAYS_KEPT = ("download", "synthesise", "hashes")


def unused(store: Path) -> list[Path]:
    """Return the job folders that nothing now under ``results/`` needs, from any config."""
    finished = [mark for stage in PUBLISHED for mark in store.glob(f"{stage}/*/finished")]
    latest = {}
    for mark in sorted(finished, key=lambda mark: mark.stat().st_mtime_ns):
        for output in Job.read(mark.with_name("job.json")).outputs.values():
            latest[output] = mark.parent
    kept, pending = set(), [folder for output, folder in latest.items() if Path(output).exists()]
    while pending:
        if (folder := pending.pop()) not in kept and (folder / "job.json").exists():
            kept.add(folder)
            inputs = Job.read(folder / "job.json").inputs.values()
            pending += [Path(path).parent for paths in inputs for path in paths]
    folders = (path for path in store.glob("*/*") if path.parent.name not in _ALWAYS_KEPT)
    return sorted(path for path in folders if path.is_dir() and path not in kept)
