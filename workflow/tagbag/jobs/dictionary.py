"""Learn the whitening and the dictionary, from a corpus or from one fold's training clips."""

import numpy as np

from tagbag.atomic import replacing
from tagbag.dataset.splits import Splits
from tagbag.errors import TagbagError
from tagbag.jobs.job import Job
from tagbag.shards import read_shards
from tagbag.words.codebook import learn_codebook, sample_stacks


def run(job: Job) -> None:
    shards = job.inputs["frames"]
    if "fold" in job.settings:
        splits = Splits.read(job.input("folds"))
        contents = {splits.names[i]: splits.contents[i] for i in splits.train[job.settings["fold"]]}
    elif not (contents := {name: name for shard in read_shards(shards) for name in shard}):
        raise TagbagError("The corpus has no usable audio. Check `features.corpus`.")
    codebook = learn_codebook(sample_stacks(shards, contents, job.settings), job.settings)
    with replacing(job.result) as scratch:
        np.savez(scratch, allow_pickle=False, **codebook)
