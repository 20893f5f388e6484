"""Our forward pass beside the original musicnn: CPU time from file to tags, and agreement.

    python benchmarks/musicnn.py ORIGINAL msd|mtt FILE...

ORIGINAL is the environment that musicnn_original.py describes. Both sides get one thread, whichever
BLAS kernel suits the processor, and a first patch that is not timed. The original hears all of each
file. We hear all of it too, and then only the excerpts that a ready tagger takes.
"""

import json
import os
import subprocess
import sys
from pathlib import Path
from time import process_time

import numpy as np
from threadpoolctl import threadpool_limits

from tagbag.features.extraction import extract, listen
from tagbag.features.musicnn import Musicnn
from tagbag.pipeline.ready import SECONDS


def theirs(original: str, model: str, paths: list[Path]) -> list[dict]:
    script = Path(__file__).with_name("musicnn_original.py")
    # Without -P, `import musicnn` would find this file.
    command = [Path(original, "bin", "python"), "-P", script, model, *paths]
    threads = {"TF_NUM_INTRAOP_THREADS": "1", "TF_NUM_INTEROP_THREADS": "1", "OMP_NUM_THREADS": "1"}
    run = subprocess.run(command, capture_output=True, env=os.environ | threads, text=True)
    return sys.exit(run.stderr) if run.returncode else json.loads(run.stdout)


def ours(features: Musicnn, path: Path) -> dict:
    start = process_time()
    tags = np.vstack(list(extract(listen(path, [features])[0], features)))
    return {"cpu_seconds": process_time() - start, "tags": tags}


def row(what: str, features: Musicnn, paths: list[Path], reference: list[dict]) -> str:
    results = [ours(features, path) for path in paths]
    times = [np.mean([each["cpu_seconds"] for each in side]) for side in (reference, results)]
    errors = [
        np.abs(a["tags"] - b["tags"]).max()
        for a, b in zip(results, reference, strict=True)
        if len(a["tags"]) == len(b["tags"])  # excerpts and gaps change the patches
    ]
    error = f"{max(errors):.4f}" if errors else ""
    speed = f"{times[0]:.2f} | {times[1]:.3f} | {times[0] / times[1]:.1f}"
    return f"| {features.model} | {what} | {speed} | {error} |"


def main(original: str, model: str, *files: str) -> None:
    paths, whole = [*map(Path, files)], Musicnn(model=model, layers=("tags",))
    reference = theirs(original, model, paths)
    print("| Network | Heard | Original (s) | Ours (s) | Speed-up | Largest difference |")
    print("|---|---|--:|--:|--:|--:|")
    with threadpool_limits(1):
        ours(whole.changed(seconds=3), paths[0])
        print(row("all", whole, paths, reference))
        print(row(f"{SECONDS} s", whole.changed(seconds=SECONDS), paths, reference))


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[3:] else sys.exit(__doc__)
