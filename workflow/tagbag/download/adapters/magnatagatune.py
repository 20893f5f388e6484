"""MagnaTagATune's 50 commonest tags, on all the clips or only on those that have one."""

import csv

from tagbag.download.adapter import Entry, Raw, commonest
from tagbag.download.source import Part, Source, at, plain

HOST = "https://mirg.city.ac.uk/datasets/magnatagatune/"
CHECKSUMS = {
    "annotations_final.csv": "99b94e95825d4fa576386a5367b9c96e0ec636e9f9c240aceb492f4728f68c3c",
    "mp3.zip.001": "f857fe185968773058cc71662c2ef5d8f2d4b7338e3c122cfd52f82dcb9760b9",
    "mp3.zip.002": "fc2e1ec441755556ed1398b1808f1b08b6034372f8bc27394510c0c58cdb52ce",
    "mp3.zip.003": "83a689824c17e82f6eb81cdbc4e4ca239a4cfc1fb41f1a5c80b861caec90450f",
}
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


LABELS, *PIECES = (at(HOST, name, checksum) for name, checksum in CHECKSUMS.items())
AUDIO = Part(tuple(PIECES), {"audio": ("[0-9a-f]/*.mp3",)})
SOURCE = Source("magnatagatune", prepare, (plain("labels", LABELS), AUDIO))
