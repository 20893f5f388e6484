"""FMA small: each track's top genre, and the published split."""

import pandas as pd

from tagbag.download.adapter import Entry, Raw

ROLES = {"training": "train", "validation": "validation", "test": "test"}


def prepare(raw: Raw) -> Entry:
    tracks = pd.read_csv(raw.files["labels"][0], header=[0, 1], index_col=0, dtype=str)
    small = tracks[tracks["set", "subset"] == "small"].rename(index=lambda id: f"{int(id):06}")
    tags = {clip: [genre] for clip, genre in small["track", "genre_top"].items()}
    return {
        "audio": raw.root("audio", depth=1),
        "min_clips": 1,
        **raw.write_tags(tags, small["artist", "id"].to_dict()),
        **raw.write_split({clip: ROLES[split] for clip, split in small["set", "split"].items()}),
    }, []
