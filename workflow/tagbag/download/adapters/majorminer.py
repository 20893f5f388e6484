"""MajorMiner, from the user's own folder of audio with a tag file."""

from pathlib import Path
from typing import Any

from tagbag.dataset.reading import read_collection
from tagbag.download.adapter import Entry, Raw, commonest
from tagbag.download.source import Source
from tagbag.errors import TagbagError
from tagbag.settings.dataset import DataSetSettings

CLIPS, TAGS = 2472, 45  # in the paper's copy
TAG_FILES = ("tags.csv", "tags.tsv")


def prepare(raw: Raw) -> Entry:
    folder = raw.files["copy"][0]
    settings: dict[str, Any] = {
        "audio": str(folder),
        "tags": raw.overrides.get("tags") or str(_tag_file(folder)),
        "folds": 3,
    }
    settings |= {key: raw.overrides[key] for key in ("columns", "encoding") if key in raw.overrides}
    clips = read_collection(DataSetSettings.read(settings | {"blank": "negative"})).clips
    vocabulary = commonest((clip.tags for clip in clips), TAGS)
    stand_ins = []
    if (len(clips), len(vocabulary)) != (CLIPS, TAGS):
        stand_ins.append(
            f"This copy of MajorMiner has {len(clips):,} clips and {len(vocabulary)} tags; "
            f"the paper's has {CLIPS:,} and {TAGS}."
        )
    return settings | raw.write_vocabulary(vocabulary), stand_ins


def _tag_file(folder: Path) -> Path:
    # An archive often wraps everything in one more folder.
    for pattern in (*TAG_FILES, *(f"*/{name}" for name in TAG_FILES)):
        if matches := sorted(folder.glob(pattern)):
            return matches[0]
    raise TagbagError(
        f"{folder} has no {' or '.join(TAG_FILES)}. Put one there, with the columns clip and tag, "
        "or name your tag file as `tags`."
    )


SOURCE = Source("majorminer", prepare)
