"""MagnaTagATune's 50 commonest tags, on all the clips or only on those that have one."""

import csv

from tagbag.download.adapter import Entry, Raw, commonest

TAGS = 50
ROLES = {"c": "validation", "d": "test", "e": "test", "f": "test"}  # by folder; the rest train


def prepare(raw: Raw) -> Entry:
    header, *rows = csv.reader(raw.lines("labels"), delimiter="\t")
    tags = {
        row[-1]: {tag for tag, cell in zip(header[1:-1], row[1:-1], strict=True) if int(cell)}
        for row in rows
    }
    vocabulary = commonest(tags.values(), TAGS)
    if raw.name == "magnatagatune-tagged":
        tags = {clip: own for clip, own in tags.items() if not own.isdisjoint(vocabulary)}
    # A clip is named <track>-<start>-<end>. One track's clips must share a side of inner splits.
    tracks = {clip: clip.rsplit("-", 2)[0] for clip in tags}
    return {
        "audio": raw.root("audio", depth=1),
        **raw.write_tags(tags, tracks),
        **raw.write_vocabulary(vocabulary),
        **raw.write_split({clip: ROLES.get(clip[0], "train") for clip in tags}),
    }, []
