"""Open every clip of a shard, to learn which are usable."""

from pathlib import Path

from tagbag.atomic import write_json
from tagbag.audio.decode import check
from tagbag.dataset.contents import values_hash
from tagbag.dataset.opening import audio_clips, precomputed_clips
from tagbag.errors import UnusableClip
from tagbag.jobs.manifest import Manifest


def run(manifest: Path, clips: Path) -> None:
    shard = Manifest.read(manifest)
    source = shard.root, shard.clips
    found = []
    for clip, values in (
        precomputed_clips(*source) if shard.precomputed else audio_clips(*source, check)
    ):
        if isinstance(values, UnusableClip):
            found.append({"name": clip["name"], "reason": str(values)})
        elif values is None:
            found.append({"name": clip["name"], "content": clip["hash"], "dims": None})
        else:
            content = values_hash(values)
            found.append({"name": clip["name"], "content": content, "dims": values.shape[1]})
    write_json(clips, found)
