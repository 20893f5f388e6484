"""Store the tag matrix, and each fold's inner folds."""

import numpy as np

from tagbag.atomic import replacing
from tagbag.dataset.folds import INNER_FOLDS, assign_folds
from tagbag.dataset.labels import tag_matrix
from tagbag.dataset.splits import Splits
from tagbag.jobs.job import Job


def run(job: Job) -> None:
    splits = Splits.read(job.input("folds"))
    Y, tags, dropped = tag_matrix(splits.names, job.settings)
    groups, inner = np.array(splits.groups), np.full((len(splits.train), len(Y)), -1)
    for row, train in zip(inner, splits.train.values(), strict=True):
        row[train] = assign_folds(Y[train], groups[train], INNER_FOLDS, job.settings["seed"])
    with replacing(job.result) as scratch:
        np.savez(scratch, Y=Y, tags=tags, dropped=np.array(dropped, str), inner=inner)
