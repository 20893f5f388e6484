"""Ten times 4Q from audio, and a MagnaTagATune-sized run from the codes onwards.

Both data sets are synthetic: they are made by transforming the 4Q clips or their codes.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import soundfile
import soxr
from tagbag.jobs.job import Job
from tagbag.shards import write_shard
from tagbag.words.storage import write_codes

import music
from runs import megabytes, profile, stages, workflow
from tagbag.atomic import write_json
from tagbag.audio.decode import decode
from tagbag.dataset.reading import read_collection
from tagbag.dataset.tables import write_csv
from tagbag.settings.dataset import DataSetSettings

EXPERIMENT = {"name": "e", "dataset": "d", "bagging": ["intra", "inter"], "K": [15], "q": [0.6]}
DATASET = {"audio": "audio", "tags": "tags.csv"}


def common_tags(data: Path, count: int) -> tuple[list, list[str]]:
    clips = read_collection(DataSetSettings.read(music.four_q(data))).clips
    return clips, [tag for tag, _ in Counter(t for c in clips for t in c.tags).most_common(count)]


def peaks(folder: Path) -> str:
    most = {stage: max(job["peak_mb"] for job in jobs) for stage, jobs in stages(folder).items()}
    return ", ".join(f"{stage} {most[stage]}" for stage in sorted(most, key=most.get)[:-7:-1])


def transposed_copies(data: Path, folder: Path, copies: int) -> dict:
    """Write each clip at ``copies`` speeds around its own, and return the config."""
    (folder / "audio").mkdir(parents=True)
    (clips, tags), rows = common_tags(data, 60), []
    for clip in clips:
        recording = decode(data / "4q/audios" / clip.file, 22050)
        for copy in range(copies):
            rate = 22050 * (1 + 0.01 * (copy - copies // 2))
            signal = soxr.resample(recording.read(0, recording.length), 22050, rate, "LQ")
            soundfile.write(folder / f"audio/{clip.name}-{copy}.wav", signal / 2, 22050)
            rows.append((f"{clip.name}-{copy}", "".join(clip.groups), "; ".join(clip.tags)))
    write_csv(folder / "tags.csv", ["clip", "artist", "tags"], rows)
    return {"datasets": {"d": DATASET | {"vocabulary": tags}}, "experiments": [EXPERIMENT]}


def tenfold(data: Path) -> Iterator[dict]:
    with TemporaryDirectory() as scratch:
        small, large = Path(scratch, "small"), Path(scratch, "large")
        once = workflow(small, transposed_copies(data, small, 1))
        ten = workflow(large, transposed_copies(data, large, 10))
        disk = [megabytes(folder / "results") for folder in (small, large)]
        yield {
            "what": "4,460 synthetic clips from audio; K = 15, q = 0.6, both baggings",
            "against": "446 of them",
            "theirs": once.wall,
            "ours": ten.wall,
            "share": True,
            "check": f"disk {disk[1]:,.0f} MB against {disk[0]:,.0f}; CPU seconds: "
            f"{profile(large)}; peak MB: {peaks(large)}",
        }


def plant_codes(folder: Path, codes: list) -> None:
    """Give the planned jobs up to ``encode`` results: each clip, frames drawn from a real one's."""
    rng = np.random.default_rng(0)
    with chdir(folder):
        for stage in ("inspect", "frame", "dictionary", "encode"):
            for job in map(Job.read, Path("results/store", stage).glob("*/job.json")):
                Path(job.result).touch()
                if stage == "inspect":
                    clips = job.settings["clips"]
                    found = [{"name": c["name"], "content": c["hash"], "dims": None} for c in clips]
                    write_json(job.result, found)
                if stage == "encode":
                    clips = Job.read(Path(job.input("frames")).with_name("job.json")).settings[
                        "clips"
                    ]
                    with write_shard(job.result) as add:
                        for clip in clips:
                            real = codes[int(clip["name"]) % len(codes)]
                            write_codes(add, "", clip["name"], real[rng.choice(real.shape[0], 625)])


def magnatagatune_sized(data: Path) -> Iterator[dict]:
    (clips, tags), count = common_tags(data, 50), 25_000
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name, files in (("audio", count), ("corpus", 1)):
            (folder / name).mkdir()
            for clip in range(files):
                (folder / f"{name}/{clip}.mp3").write_text(f"{name} {clip}")
        sources = [clip % len(clips) for clip in range(count)]
        rows = [(clip, "; ".join(clips[source].tags)) for clip, source in enumerate(sources)]
        write_csv(folder / "tags.csv", ["clip", "tags"], rows)
        roles = [(clip, "train" if source % 5 else "test") for clip, source in enumerate(sources)]
        write_csv(folder / "folds.csv", ["clip", "role"], roles)
        config = {
            "datasets": {"d": DATASET | {"vocabulary": tags, "folds": "folds.csv"}},
            "experiments": [EXPERIMENT | {"set": {"features.corpus": "corpus"}}],
        }
        dry = [workflow(folder, config, "--dry-run").wall for _ in range(2)]
        plant_codes(folder, music.codes(data))
        cost = workflow(folder, config)
        yield {
            "what": "25,000 synthetic clips, 50 tags, from the codes on; the same cells",
            "against": "real time",
            "theirs": count * 29,
            "ours": cost.wall,
            "check": f"dry run {dry[0]:.1f} s at first, then {dry[1]:.1f} s; CPU seconds: "
            f"{profile(folder)}; peak MB: {peaks(folder)}",
        }
