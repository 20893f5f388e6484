"""Each recipe and command, as a user waits for it, against the duration of the music."""

import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import soundfile
import yaml

import music
from runs import ROOT, TAGBAG, Cost, measure, profile, workflow
from tagbag.audio.decode import decode
from tagbag.dataset.reading import read_collection
from tagbag.settings.dataset import DataSetSettings

COLUMNS = "--clip-column=Song", "--tag-column=MoodsStr", "--tag-column=GenresStr"


def seconds_of(*files: Path) -> float:
    return sum(soundfile.info(file).duration for file in files)


def row(what: str, duration: float, cost: Cost, check: str = "") -> dict:
    return {
        "what": what,
        "against": "real time",
        "theirs": duration,
        "ours": cost.wall,
        "check": check or f"largest process {cost.peak_mb:.0f} MB",
    }


def recipes(data: Path) -> Iterator[dict]:
    duration = seconds_of(*(data / "4q/audios").iterdir())
    datasets = {"4q-half": {"path": str(data / "4q")}}
    listed = yaml.safe_load((ROOT / "config/examples/4q-recipes.yaml").read_text())["experiments"]
    larger = {"features.model": "openai/whisper-base", "features.layers": [3]}
    for experiment in [*listed, listed[-1] | {"name": "embeddings, whisper-base", "set": larger}]:
        what, experiment = experiment["name"], experiment | {"name": "e"}
        with TemporaryDirectory() as scratch:
            cost = workflow(Path(scratch), {"datasets": datasets, "experiments": [experiment]})
            auc = (
                pd.read_csv(f"{scratch}/results/scores.csv").query("metric == 'rauc'").value.mean()
            )
            check = f"AUC {auc:.3f}; {cost.cpu:.0f} CPU seconds: {profile(Path(scratch))}"
        yield row(what, duration, cost, check)


def long_file(files: list[Path], path: Path, seconds: float) -> Path:
    with soundfile.SoundFile(path, "w", 22050, 1) as joined:
        for recording in (decode(file, 22050) for file in files):
            if joined.frames < seconds * 22050:
                joined.write(recording.read(0, recording.length) / 2)
    return path


def commands(data: Path) -> Iterator[dict]:
    entry = music.four_q(data)
    audio, files = entry["audio"], sorted(Path(entry["audio"]).iterdir())
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)

        def timed(what: str, heard: list[Path], *arguments: object) -> dict:
            return row(what, seconds_of(*heard), measure(TAGBAG, *arguments, cwd=folder))

        (folder / "few").mkdir()
        for file in files[:50]:
            shutil.copy(file, folder / "few")
        learn = entry["tags"], *COLUMNS, "-o", "model"
        measure(TAGBAG, "train", "few", *learn, cwd=folder)  # compiles
        yield timed("`train`, 50 clips, two cores", files[:50], "train", "few", *learn)
        yield timed(
            "`train`, 446 clips, two cores", files, "train", audio, *learn, "--min-clips=20"
        )
        yield timed("`tag`, one clip, cold start", files[:1], "tag", "model", files[0])
        yield timed("`tag`, 446 clips, one core", files, "tag", "model", audio, "--cores=1")
        yield timed("`tag`, 446 clips, two cores", files, "tag", "model", audio)
        hours = long_file(files, folder / "hours.flac", 3 * 3600)
        yield timed("`tag`, one three-hour file", [hours], "tag", "model", hours)
        song = long_file(files, folder / "song.flac", 300)
        yield timed("`tag --timeline`, five minutes", [song], "tag", "model", song, "--timeline=t")
        with open(folder / "tagged.csv", "w") as saved:
            command = [TAGBAG, "tag", "model", audio, "--all", "--format=csv"]
            subprocess.run(command, cwd=folder, stdout=saved, check=True)
        yield timed("`search`, 446 tagged clips", files, "search", "tagged.csv", "Jazz")

        clips, tags = (
            read_collection(DataSetSettings.read(entry)).clips,
            ("Jazz", "Electronic", "Pop/Rock", "Aggressive"),
        )
        pairs = (f"{audio}/{c.file}\t{tag}\n" for c in clips[:300] for tag in c.tags if tag in tags)
        (folder / "train").write_text("".join(pairs))
        (folder / "test").write_text("".join(f"{audio}/{c.file}\n" for c in clips[300:]))
        listed = {
            line.split("\t")[0]
            for f in ("train", "test")
            for line in (folder / f).read_text().splitlines()
        }
        arguments = ["-TrainAndClassify", "-numThreads", "2", "scratch", "train", "test", "a", "b"]
        what = f"`mirex -TrainAndClassify`, {len(listed)} clips, two cores"
        yield timed(what, [*map(Path, listed)], "mirex", *arguments)
