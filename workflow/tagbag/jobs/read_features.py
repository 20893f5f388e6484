"""Store the precomputed instances of each usable clip of a shard."""

from pathlib import Path

from tagbag.dataset.manifest import Manifest
from tagbag.dataset.precomputed import read_shard
from tagbag.errors import UnusableClip
from tagbag.jobs.shards import FRAMES, GroupWriter, writing


def run(manifest: Path, frames: Path) -> None:
    shard = Manifest.read(manifest)
    with writing(frames) as file:
        group = GroupWriter(file, f"{FRAMES}/0")
        for name, values in read_shard(shard):
            if not isinstance(values, UnusableClip):
                group.add(name, [values])
        group.finish()
