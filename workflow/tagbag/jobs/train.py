"""Train a range of bags in every fold, and store their probabilities for the test clips."""

from collections import defaultdict

import numpy as np

from tagbag.atomic import replacing
from tagbag.classifiers.multitag import predict
from tagbag.classifiers.stored import StoredData
from tagbag.jobs.job import Job


def run(job: Job) -> None:
    members, fallbacks = defaultdict(list), defaultdict(list)
    for fold, state, test in StoredData(job).fit_bags():
        assert test
        members[fold].append(predict(state, job.settings["classifier"]["kind"], test))
        fallbacks[fold].append(np.sum(~state["learned"]))
    with replacing(job.result) as scratch:
        np.savez(
            scratch,
            # (bags, members, every fold's test clips, tags)
            members=np.concatenate(list(members.values()), axis=2, dtype=np.float32),
            fallbacks=np.transpose(list(fallbacks.values())),  # (bags, folds)
        )
