"""Put the classifiers that were trained on all clips into a model file."""

from pathlib import Path

import numpy as np

from tagbag.atomic import read_json
from tagbag.jobs.bag_files import read_states, read_tested
from tagbag.pipeline.model_file import Contents, Header, write_model


def run(request: Path, bags: list[Path], codebooks: list[Path], labels: Path, model: Path) -> None:
    asked, books = read_json(request), iter(codebooks)
    learned = {
        "tags": np.load(labels)["tags"].tolist(),
        "priors": read_tested(bags, 0, 1)[2].tolist(),
    }
    header = Header.model_validate(asked["header"] | learned)
    by_part = [dict(np.load(next(books))) if part.words else {} for part in header.parts]
    write_model(model, Contents(header, by_part, read_states(bags, 0)[: asked["K"]]))
