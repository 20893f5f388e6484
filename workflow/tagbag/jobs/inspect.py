"""Open every clip of a shard, to learn which are usable and what they sound like."""

from pathlib import Path

from tagbag.atomic import write_json
from tagbag.dataset.manifest import Manifest
from tagbag.kinds import implementation


def run(manifest: Path, clips: Path) -> None:
    shard = Manifest.read(manifest)
    inspect = implementation("inspector", "precomputed" if shard.precomputed else "audio")
    write_json(clips, [vars(clip) for clip in inspect(shard)])
