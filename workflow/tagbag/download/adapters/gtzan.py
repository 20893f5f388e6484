"""GTZAN with the fault-filtered split, whose lists have lines such as ``jazz/jazz.00001.wav``."""

from pathlib import PurePosixPath

from tagbag.download.adapter import Entry, Raw


def prepare(raw: Raw) -> Entry:
    roles = {
        PurePosixPath(line.strip()).stem: role
        for role in ("train", "validation", "test")
        for line in raw.lines(role)
    }
    tags = {clip: [clip.partition(".")[0]] for clip in roles}
    settings = {"audio": raw.root("audio"), "min_clips": 1}
    return settings | raw.write_tags(tags) | raw.write_split(roles), []
