"""Publish a data set's folds and the clips that were left out."""

from collections import Counter

import numpy as np

from tagbag.atomic import write_json
from tagbag.dataset.splits import Splits
from tagbag.dataset.tables import write_csv
from tagbag.jobs.job import Job


def run(job: Job) -> None:
    splits, labels = Splits.read(job.input("folds")), np.load(job.input("labels"))
    skipped = sorted(splits.skipped + job.settings["skipped"])
    write_csv(job.outputs["folds"], *splits.table())
    write_csv(job.outputs["skipped"], ["clip", "reason"], skipped)
    sizes = {
        "clips": len(splits.names),
        "tags": len(labels["tags"]),
        "groups": len(set(splits.groups)),
        "folds": len(splits.test),
    }
    left_out = {"skipped": skipped, "dropped_tags": labels["dropped"].tolist()}
    write_json(job.outputs["summary"], sizes | left_out)
    print(f"{job.settings['name']}:", ", ".join(f"{size} {what}" for what, size in sizes.items()))
    for reason, count in Counter(reason for _, reason in skipped).most_common(10):
        print(f"  {count} left out: {reason} (see {job.outputs['skipped']})")
