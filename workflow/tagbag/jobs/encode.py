"""Store the sparse codes of a shard's frames, under each codebook."""

import numpy as np

from tagbag.jobs.job import Job
from tagbag.shards import read_shards, write_shard
from tagbag.words.coder import WordCoder
from tagbag.words.storage import write_codes

FRAMES_PER_READ = 4096


def run(job: Job) -> None:
    with write_shard(job.result) as add:
        for book, path in job.settings["codebooks"].items():
            coder = WordCoder(np.load(path), job.settings["words"])
            for shard in read_shards(job.inputs["frames"]):
                for clip in shard:
                    write_codes(add, book, clip, coder.encode(shard.blocks(clip, FRAMES_PER_READ)))
