"""4Q's moods and genres: all the clips, or those of the half of the artists that our docs use."""

import csv
import hashlib
import io

from tagbag.dataset.tables import write_csv
from tagbag.download.adapter import Entry, Raw
from tagbag.download.source import Part, Source, at

CLIPS = {"4q": 900, "4q-half": 446}
COLUMNS = {"clip": "Song", "tags": ["MoodsStr", "GenresStr"], "group": "Artist", "separator": ";"}


def prepare(raw: Raw) -> Entry:
    header, *rows = filter(None, csv.reader(io.StringIO(raw.text("labels"), newline="")))
    if raw.name == "4q-half":
        rows = [row for row in rows if _in_half(row[header.index("Artist")])]
    tags = raw.prepared / "tags.csv"
    write_csv(tags, header, rows)  # every column, so that `columns` can choose Quadrant
    settings = {
        "audio": raw.root("audio"),
        "tags": str(tags),
        "columns": dict(COLUMNS),
        "min_clips": 20,
        "folds": 5,
    }
    if len(rows) == CLIPS[raw.name]:
        return settings, []
    return settings, [f"This copy of {raw.name} lists {len(rows)} clips, not {CLIPS[raw.name]}."]


def _in_half(artist: str) -> bool:
    return hashlib.sha256(artist.lower().encode()).digest()[0] % 2 == 0


ARCHIVE = at("http://mir.dei.uc.pt/resources/", "MER_audio_taffc_dataset.zip")
HOLDS = {"labels": ("panda_dataset_taffc_metadata.csv",), "audio": ("*.mp3",)}
SOURCE = Source("4q", prepare, (Part((ARCHIVE,), HOLDS),))
