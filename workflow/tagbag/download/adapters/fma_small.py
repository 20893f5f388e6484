"""FMA small: each track's top genre, and the published split."""

from tagbag.download.adapter import Entry, Raw
from tagbag.download.source import Part, Source, at

HOST = "https://os.unil.cloud.switch.ch/fma/"
ROLES = {"training": "train", "validation": "validation", "test": "test"}


def prepare(raw: Raw) -> Entry:
    import pandas as pd  # planning imports every adapter, and does without pandas

    tracks = pd.read_csv(raw.files["labels"][0], header=[0, 1], index_col=0, dtype=str)
    small = tracks[tracks["set", "subset"] == "small"].rename(index=lambda id: f"{int(id):06}")
    tags = {clip: [genre] for clip, genre in small["track", "genre_top"].items()}
    return {
        "audio": raw.root("audio", depth=1),
        "min_clips": 1,
        **raw.write_tags(tags, small["artist", "id"].to_dict()),
        **raw.write_split({clip: ROLES[split] for clip, split in small["set", "split"].items()}),
    }, []


LABELS = at(HOST, "fma_metadata.zip", "f0df49ffe5f2a6008d7dc83c6915b31835dfe733")
AUDIO = at(HOST, "fma_small.zip", "ade154f733639d52e35e32f5593efe5be76c6d70")
SOURCE = Source(
    "fma_small",
    prepare,
    (
        Part((LABELS,), {"labels": ("tracks.csv",)}),
        Part((AUDIO,), {"audio": ("fma_small/*/*.mp3", "[0-9][0-9][0-9]/*.mp3")}),
    ),
)
