"""Opening audio clips, where a clip that cannot be used is a result too."""

from collections.abc import Iterator
from pathlib import Path

from tagbag.audio.container import header
from tagbag.audio.decode import check, decode_start
from tagbag.dataset.fingerprints import RATE, SECONDS, fingerprint
from tagbag.dataset.manifest import Inspected, Manifest
from tagbag.errors import UnusableClip


def inspect_file(path: Path, name: str, content: str) -> Inspected:
    """Decode the start of a file. ``content`` is its identity's hash."""
    try:
        start = decode_start(path, RATE, SECONDS)
        if header(path).codec.startswith("pcm_f"):  # the rest may hold a NaN
            check(path)
        return Inspected(name, content, fingerprint=fingerprint(start.read(0, start.length)))
    except UnusableClip as cause:
        return Inspected(name, reason=str(cause))


def inspect_shard(shard: Manifest) -> Iterator[Inspected]:
    for clip in shard.clips:
        yield inspect_file(Path(shard.root, clip["file"]), clip["name"], clip["hash"])
