"""The 4Q sweep through the workflow, from audio to figures."""

import shutil
from collections.abc import Iterator
from contextlib import chdir, redirect_stdout
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

import pandas as pd
import soundfile
import yaml
from tagbag.jobs.job import Job

import music
from runs import ROOT, megabytes, profile, timed, workflow
from tagbag.features.extraction import extract, open_recording
from tagbag.words.codebook import learn_codebook
from tagbag.words.coder import WordCoder


def config(data: Path, **changes: object) -> dict:
    (experiment,) = yaml.safe_load((ROOT / "config/examples/4q.yaml").read_text())["experiments"]
    return {
        "datasets": {"4q-half": {"path": str(data / "4q")}},
        "experiments": [experiment | changes],
    }


def work_alone(folder: Path) -> float:
    """Return the CPU time of a run's jobs, run again in this process with everything loaded."""

    marks = sorted(folder.glob("results/store/*/*/finished"), key=lambda m: m.stat().st_mtime_ns)
    jobs = [Job.read(mark.with_name("job.json")) for mark in marks]
    with chdir(folder), redirect_stdout(None):
        for job in {job.stage: job for job in jobs}.values():
            job.run()
        start = process_time()
        for job in jobs:
            job.run()
    return process_time() - start


def whole(data: Path) -> Iterator[dict]:
    with TemporaryDirectory() as scratch:
        first, two, one = (Path(scratch, name) for name in ("first", "two", "one"))
        cache = {"NUMBA_CACHE_DIR": f"{scratch}/compiled"}
        compiling = workflow(first, config(data), **cache)
        full = workflow(two, config(data), **cache)
        hours = sum(soundfile.info(f).duration for f in (data / "4q/audios").iterdir()) / 3600
        disk = ", ".join(
            f"{megabytes(two / 'results/store' / stage) / hours:.0f} MB of {what}"
            for stage, what in (("frame", "frames"), ("encode", "codes (five dictionaries)"))
        )
        single = workflow(one, config(data), cores=1, **cache)
        same = (one / "results/scores.csv").read_bytes() == (
            two / "results/scores.csv"
        ).read_bytes()
        yield {
            "what": "The whole sweep, two cores",
            "against": "one core",
            "theirs": single.wall,
            "ours": full.wall,
            "check": f"scores {'identical' if same else 'DIFFER'}; largest process "
            f"{full.peak_mb:.0f} MB; CPU seconds: {profile(two)}; per hour of audio, {disk}",
        }
        share = partial(dict, against="the whole sweep", theirs=full.wall, share=True)
        yield share(what="A run with nothing to do", ours=workflow(two, config(data), **cache).wall)
        more = config(data, q=[*config(data)["experiments"][0]["q"], 0.55])
        yield share(what="One more q", ours=workflow(two, more, **cache).wall)
        work = work_alone(one)
        for what, cost in (("kernels cached", full), ("first run, compiling too", compiling)):
            yield share(
                what=f"Snakemake and imports; {what}",
                against="that run's CPU time",
                theirs=cost.cpu,
                ours=cost.cpu - work,
                check="all but the time of the same jobs in one warm process",
            )


def reference(data: Path) -> Iterator[dict]:
    def aucs(folder: Path) -> pd.Series:
        scores = pd.read_csv(folder / "results/scores.csv").query("metric == 'rauc'")
        return scores.groupby(["bagging", "K", "q"], dropna=False).value.mean()

    with TemporaryDirectory() as scratch:
        fast, slow = Path(scratch, "fast"), Path(scratch, "slow")
        workflow(Path(scratch, "demo"), {})  # compiles
        ours = workflow(fast, config(data))
        shutil.rmtree(fast)
        theirs = workflow(slow, config(data, solver="reference"))
        expected, seconds = aucs(slow), profile(slow)
        workflow(slow, config(data, set={"features.learner": "reference"}))
        yield {
            "what": "The whole sweep, two cores",
            "against": "`solver: reference`",
            "theirs": theirs.wall,
            "ours": ours.wall,
            "check": f"on shared dictionaries, the {len(expected)} cells' AUC differ by at most "
            f"{(aucs(slow) - expected).abs().max():.4f}; the reference's CPU seconds: {seconds}",
        }


def words(data: Path) -> Iterator[dict]:
    files, settings = sorted((data / "4q/audios").iterdir()), music.PART.extractor
    codebook = learn_codebook(music.stacks(data), music.WORDS)
    decoding = timed(lambda: [len(soundfile.read(f, dtype="float32")[0]) for f in files])[0]
    framing = timed(
        lambda: [len([*extract(open_recording(f, settings), settings)]) for f in files]
    )[0]
    for share in (1, 0.5, 0.25):
        encode = WordCoder(codebook, music.WORDS | {"share": share}).encode
        ours = timed(
            lambda e=encode: [e(extract(open_recording(f, settings), settings)).nnz for f in files]
        )[0]
        yield {
            "what": f"Audio to audio words, `share: {share}`",
            "against": "decoding alone",
            "theirs": decoding,
            "ours": ours,
            "share": True,
            "check": f"{framing:.1f} s of it are decoding, resampling and spectra",
        }
