"""Train on all clips, and write a model file."""

from pathlib import Path

import numpy as np

from tagbag.classifiers.stored import StoredData
from tagbag.jobs.job import Job
from tagbag.pipeline.model_file import Contents, Header, write_model


def run(job: Job) -> None:
    data, settings = StoredData(job), job.settings
    parts, codebooks = [], []
    for part in settings["parts"]:
        books = part.get("codebooks", {}).values()
        codebooks.append({name: array for book in books for name, array in np.load(book).items()})
        extractor = dict(part["extractor"])
        if "model" in extractor and (folder := Path(extractor["model"]).expanduser()).is_dir():
            extractor["model"] = str(folder.resolve())
        parts.append(
            {"extractor": extractor, "pooling": part["pooling"], "words": part.get("words")}
        )
    header = Header(
        recipe=settings["recipe"],
        tags=data.tags,
        priors=data.Y.mean(axis=0).tolist(),
        parts=parts,
        classifier=settings["classifier"]["kind"],
        combine=settings["combine"],
        bagging=settings["bagging"],
    )
    write_model(job.result, Contents(header, codebooks, [state for _, state, _ in data.fit_bags()]))
