"""Store the frames of each usable clip of a shard."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from tagbag.dataset.manifest import Manifest
from tagbag.errors import UnusableClip
from tagbag.features.extraction import extract, listen
from tagbag.jobs.shards import FRAMES, GroupWriter, writing
from tagbag.kinds import read_kind


def run(manifest: Path, settings: tuple[dict[str, Any], ...], test: str, frames: Path) -> None:
    """``test`` is ``clean``, or the degradation that the clips first undergo."""
    shard, features = Manifest.read(manifest), [read_kind("features", each) for each in settings]
    degradation = None if test == "clean" else test
    with writing(frames) as file:
        groups = [GroupWriter(file, f"{FRAMES}/{place}") for place in range(len(features))]
        for clip in shard.clips:
            with suppress(UnusableClip):
                path = Path(shard.root, clip["file"])
                recordings = listen(
                    path, features, middle_seconds=shard.middle_seconds, degradation=degradation
                )
                for group, recording, each in zip(groups, recordings, features, strict=True):
                    group.add(clip["name"], extract(recording, each))
        for group in groups:
            group.finish()
