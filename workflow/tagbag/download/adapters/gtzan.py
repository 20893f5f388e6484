"""GTZAN with the fault-filtered split, whose lists have lines such as ``jazz/jazz.00001.wav``."""

from pathlib import PurePosixPath

from tagbag.download.adapter import Entry, Raw
from tagbag.download.source import Part, Source, at, plain

COMMIT = "bdad579ea6cb37b665ea6019fe1026a6ce20cbc7"
SPLIT = f"https://raw.githubusercontent.com/coreyker/dnn-mgr/{COMMIT}/gtzan/"
AUDIO = "https://huggingface.co/datasets/marsyas/gtzan/resolve/main/data/"
SHA256 = "b28cc067ff6199bd826f5d1a6931458586d64acae7f44b2e882b7a97af057531"


def prepare(raw: Raw) -> Entry:
    roles = {
        PurePosixPath(line.strip()).stem: role
        for role in ("train", "validation", "test")
        for line in raw.lines(role)
    }
    tags = {clip: [clip.partition(".")[0]] for clip in roles}
    settings = {"audio": raw.root("audio"), "min_clips": 1}
    return settings | raw.write_tags(tags) | raw.write_split(roles), []


SOURCE = Source(
    "gtzan",
    prepare,
    (
        plain("train", at(SPLIT, "train_filtered.txt")),
        plain("validation", at(SPLIT, "valid_filtered.txt")),
        plain("test", at(SPLIT, "test_filtered.txt")),
        Part((at(AUDIO, "genres.tar.gz", SHA256),), {"audio": ("*.000??.wav", "*.000??.au")}),
    ),
)
