"""Store the frames of each usable clip of a shard."""

from functools import partial

from tagbag.dataset.opening import audio_clips, precomputed_clips
from tagbag.errors import UnusableClip
from tagbag.features.extraction import extract, open_recording
from tagbag.jobs.job import Job
from tagbag.shards import write_shard


def run(job: Job) -> None:
    extractor, source = job.settings["extractor"], (job.context["root"], job.settings["clips"])
    with write_shard(job.result) as add:
        if extractor["kind"] == "precomputed":
            for clip, values in precomputed_clips(*source):
                if not isinstance(values, UnusableClip):
                    add(clip["name"], [values])
            return
        for clip, recording in audio_clips(*source, partial(open_recording, settings=extractor)):
            if not isinstance(recording, UnusableClip):
                if seconds := job.settings.get("middle_seconds"):
                    start = max(recording.length - seconds * recording.rate, 0) // 2
                    recording = recording.excerpt(start, start + seconds * recording.rate)
                add(clip["name"], extract(recording, extractor))
