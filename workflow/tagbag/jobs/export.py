"""Put the classifiers that were trained on all clips into a model file."""

from pathlib import Path

import numpy as np

from tagbag.atomic import read_json
from tagbag.combining import affinity
from tagbag.dataset.splits import Splits
from tagbag.jobs.bag_files import read_states, read_tested
from tagbag.jobs.shards import stored_frames
from tagbag.pipeline.familiarity import sounds_among
from tagbag.pipeline.model_file import Contents, write_model
from tagbag.pipeline.model_header import read_header
from tagbag.pipeline.thresholds import choose_thresholds


def run(
    request: Path,
    bags: list[Path],
    codebooks: list[Path],
    labels: Path,
    folds: Path,
    characters: list[Path],
    model: Path,
) -> None:
    asked, books, stored = read_json(request), iter(codebooks), np.load(labels)
    held_out, _, priors = read_tested(bags, 0).first(asked["K"])
    learned = {"tags": stored["tags"].tolist(), "priors": priors.tolist(), "thresholds": None}
    names = set(Splits.read(folds).names)
    sounds = sounds_among(rows[:] for name, rows in stored_frames(characters) if name in names)
    header = read_header(asked["header"] | learned | {"sounds": sounds})
    probabilities = affinity(held_out, header.classifier.combination)
    header = header.changed(
        thresholds=choose_thresholds(probabilities, stored["Y"], stored["known"])
    )
    by_part = [dict(np.load(next(books))) if part.words else {} for part in header.parts]
    write_model(model, Contents(header, by_part, read_states(bags, 0)[: asked["K"]]))
