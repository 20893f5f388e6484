"""M. Sordo's crawl of MajorMiner: tags, and one row of Essentia statistics a clip."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from tagbag.dataset.tables import write_csv
from tagbag.download.adapter import Entry, Raw
from tagbag.download.source import File, Part, Source
from tagbag.errors import TagbagError

COMMIT = "6ef012802e675c1a231aa9ab33c2c0a672b49856"
URL = f"https://github.com/neomoha/music-autotagging-demo/archive/{COMMIT}.tar.gz"
NOT_FEATURES = (b"metadata", b"highlevel")  # the latter holds other classifiers' guesses
LEFT_OUT = {"cov", "icov", "beats_position", "onset_times", "rubato_start", "rubato_stop"}
PRESENT = 0.99  # the share of clips that must have a column; some lists vary in length

STAND_IN = (
    "majorminer-sordo is another crawl of MajorMiner than the paper's (2,472 clips, 45 tags), "
    "with clip-level Essentia statistics in place of audio words."
)


def prepare(raw: Raw) -> Entry:
    tags, artists = defaultdict(set), {}
    for clip, _title, artist, _album, _offset, tag, _votes in raw.rows("labels"):
        tags[clip].add(tag)
        artists[clip] = artist
    table = raw.files["features"][0]
    if table.suffix == ".sig":
        table = raw.prepared / "features.csv"
        _tabulate(raw.files["features"], table)
    settings = raw.write_tags(tags, artists)
    settings["columns"]["group"] = None
    return settings | {"precomputed": str(table), "min_clips": 1, "folds": 3}, [STAND_IN]


def _tabulate(files: list[Path], table: Path) -> None:
    clips = {file.stem: _statistics(file) for file in files}
    counts = Counter(name for values in clips.values() for name in values)
    columns = [
        name
        for name, count in counts.items()
        if count >= PRESENT * len(clips)
        and len({values[name] for values in clips.values() if name in values}) > 1
    ]
    rows = ([clip, *(values.get(name, "") for name in columns)] for clip, values in clips.items())
    write_csv(table, ["clip", *columns], rows)


def _statistics(file: Path) -> dict[str, float]:
    # The metadata quotes ID3 tags, which need not be text or YAML, so it is cut out unread.
    sections = re.split(rb"(?m)^(?=\w+:\s*$)", file.read_bytes())
    text = b"".join(section for section in sections if not section.startswith(NOT_FEATURES))
    try:
        tree = yaml.load(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    except yaml.YAMLError:
        tree = None
    if not isinstance(tree, dict):
        raise TagbagError(f"{file} is not an Essentia .sig file. Replace it or delete it.")
    return dict(_numbers(tree, ()))


def _numbers(node: Any, path: tuple[str, ...]) -> Iterator[tuple[str, float]]:
    if isinstance(node, str):
        try:
            value = float(node)
        except ValueError:  # keys and chords are words
            return
        if math.isfinite(value):
            yield ".".join(path), value
        return
    for key, child in node.items() if isinstance(node, dict) else enumerate(node):
        if key not in LEFT_OUT:
            yield from _numbers(child, (*path, str(key)))


ARCHIVE = File("music-autotagging-demo.tar.gz", URL)
FEATURES = ("features.csv.gz", "features.csv", "majorminer/*.sig", "*.sig")
PART = Part((ARCHIVE,), {"labels": ("majorminer.tsv",), "features": FEATURES})
SOURCE = Source("majorminer-sordo", prepare, (PART,), precomputed=True)
