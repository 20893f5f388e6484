"""Store the precomputed instances of each usable clip of a shard."""

from pathlib import Path

from tagbag.dataset.opening import precomputed_clips
from tagbag.errors import UnusableClip
from tagbag.jobs.manifest import Manifest
from tagbag.jobs.shards import FRAMES, GroupWriter, writing


def run(manifest: Path, frames: Path) -> None:
    shard = Manifest.read(manifest)
    with writing(frames) as file:
        group = GroupWriter(file, FRAMES)
        for clip, values in precomputed_clips(shard.root, shard.clips):
            if not isinstance(values, UnusableClip):
                group.add(clip["name"], [values])
        group.finish()
