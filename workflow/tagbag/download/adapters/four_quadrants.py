"""4Q's moods and genres: all the clips, or those of the half of the artists that our docs use."""

import csv
import hashlib
import io

from tagbag.dataset.tables import write_csv
from tagbag.download.adapter import Entry, Raw

CLIPS = {"4q": 900, "4q-half": 446}


def prepare(raw: Raw) -> Entry:
    header, *rows = filter(None, csv.reader(io.StringIO(raw.text("labels"), newline="")))
    if raw.name == "4q-half":
        rows = [row for row in rows if _in_half(row[header.index("Artist")])]
    tags = raw.prepared / "tags.csv"
    write_csv(tags, header, rows)
    settings = {
        "audio": raw.root("audio"),
        "tags": str(tags),
        "columns": {"clip": "Song", "tags": ["MoodsStr", "GenresStr"], "group": "Artist"},
        "min_clips": 20,
        "folds": 5,
    }
    if len(rows) == CLIPS[raw.name]:
        return settings, []
    return settings, [f"This copy of {raw.name} lists {len(rows)} clips, not {CLIPS[raw.name]}."]


def _in_half(artist: str) -> bool:
    return hashlib.sha256(artist.lower().encode()).digest()[0] % 2 == 0
