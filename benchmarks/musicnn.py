"""Our forward pass beside the original musicnn: CPU time from file to tags, and agreement.

    python benchmarks/musicnn.py DATA ORIGINAL [msd|mtt [CLIPS]]

DATA holds 4q/. ORIGINAL is the environment that musicnn_original.py describes. Both sides get one
core, whichever BLAS kernel suits it, and a first clip that is not timed. A four-minute song is
eight clips in a row, as an MP3; the original hears all of it, and the ready tagger its excerpts.
"""

import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

import numpy as np
import soundfile
from threadpoolctl import threadpool_limits

from tagbag.audio.decode import decode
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


def main(data: str, original: str, model: str = "msd", count: str = "8") -> None:
    clips = sorted(Path(data, "4q", "audios").glob("*.mp3"))[: max(int(count), 8)]
    print("| Network | Input | Original (s) | Ours (s) | Speed-up | Largest difference |")
    print("|---|---|--:|--:|--:|--:|")
    with TemporaryDirectory() as folder, threadpool_limits(1):
        songs = [Path(folder, f"{number}.mp3") for number in range(len(clips) // 8)]
        for number, song in enumerate(songs):
            parts = [decode(clip, 44100) for clip in clips[8 * number : 8 * number + 8]]
            signal = np.hstack([part.read(0, part.length) for part in parts]).clip(-1, 1)
            soundfile.write(song, np.column_stack([signal, 0.8 * signal]), 44100)
        reference = theirs(original, model, clips + songs)
        short, long = reference[: len(clips)], reference[len(clips) :]
        whole = Musicnn(model=model, layers=("tags",))
        ours(whole, clips[0])
        print(row("30 s clip", whole, clips, short))
        print(row("four-minute song, whole", whole, songs, long))
        print(row("four-minute song", whole.changed(seconds=SECONDS), songs, long), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[2:] else sys.exit(__doc__)
