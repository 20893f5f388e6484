"""Publish a data set's size and the clips that were left out."""

from collections import Counter
from pathlib import Path

import numpy as np

from tagbag.atomic import read_json, write_json
from tagbag.dataset.splits import Splits
from tagbag.dataset.tables import write_csv


def run(request: Path, folds: Path, labels: Path, skipped: Path, summary: Path) -> None:
    asked, splits, stored = read_json(request), Splits.read(folds), np.load(labels)
    left_out = sorted(splits.skipped + asked["skipped"])
    write_csv(skipped, ["clip", "reason"], left_out)
    sizes = {
        "clips": len(splits.names),
        "tags": len(stored["tags"]),
        "groups": len(set(splits.groups)),
        "folds": len(splits.test),
    }
    write_json(summary, sizes | {"skipped": left_out, "dropped_tags": stored["dropped"].tolist()})
    print(f"{asked['name']}:", ", ".join(f"{size} {what}" for what, size in sizes.items()))
    for reason, count in Counter(reason for _, reason in left_out).most_common(10):
        print(f"  {count} left out: {reason} (see {skipped})")
