"""Publish how a data set's labels were read, and the clips that were left out."""

from collections import Counter
from dataclasses import asdict, replace
from pathlib import Path

from pydantic import TypeAdapter

from tagbag.atomic import read_json, write_json
from tagbag.dataset.cells import write_csv
from tagbag.dataset.collection import Collection, Reading
from tagbag.dataset.splits import Splits
from tagbag.dataset.summary import summarise


def run(request: Path, listing: Path, folds: Path, skipped: Path, summary: Path) -> None:
    asked = read_json(request)
    reading = TypeAdapter(Reading).validate_python(asked["reading"])
    collection = replace(Collection.from_listing(read_json(listing)), reading=reading)
    found = summarise(collection, Splits.read(folds), asked["folds"])
    write_csv(skipped, ["clip", "reason"], found.skipped)
    more = {"tags": len(found.kept), "positives": found.tags, "reading": found.sentences()}
    write_json(summary, asdict(found) | more)
    print(f"{asked['name']}:", *found.sentences(), sep="\n  ")
    for reason, count in Counter(reason for _, reason in found.skipped).most_common(10):
        print(f"  {count} left out: {reason} (see {skipped})")
