"""Scoring predictions that were made elsewhere, against a tag file and with no audio."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tagbag.dataset.collection import Collection
from tagbag.dataset.manifest import Inspected
from tagbag.dataset.names import ClipIndex
from tagbag.dataset.reading import label_clips
from tagbag.dataset.spelling import tag_key
from tagbag.dataset.splitting import labels_of, without_folds
from tagbag.dataset.summary import summarise
from tagbag.dataset.tag_file import NO_FILE
from tagbag.errors import TagbagError
from tagbag.evaluation.cell import chance, evaluate
from tagbag.evaluation.intervals import score_estimates
from tagbag.evaluation.metrics import METRICS, tabled
from tagbag.evaluation.prediction_files import SHAPES, PredictionFile, read_predictions
from tagbag.evaluation.predictions import Predictions
from tagbag.evaluation.systems import System
from tagbag.settings.dataset import DataSetSettings

_NAMED = 5


class Scored(NamedTuple):
    systems: list[System]
    chance: dict[str, float]
    notes: list[str]  # how the files were read, and what was left out


def _notes(
    collection: Collection, files: list[PredictionFile], tags: list[str], shared: list[str]
) -> Iterator[str]:
    if not any(clip.groups for clip in collection.clips):
        yield "No artist column was read, so the intervals take every clip as independent."
    first, scored = files[0].table.path, set(map(tag_key, shared))
    unpredicted = [name for name, reason in collection.reading.skipped if reason == NO_FILE]
    labelled = {clip.file for clip in collection.clips}
    unused = (name for file in files for key, name in file.tags.items() if key not in scored)
    left_out = {
        f"Clips with no prediction in {first}": unpredicted,
        "Clips with no label": [name for name in files[0].clips if name not in labelled],
        "Tags that some file does not predict": [t for t in tags if tag_key(t) not in scored],
        "Predicted tags or other columns that are not scored": list(dict.fromkeys(unused)),
    }
    for what, names in left_out.items():
        if some := ", ".join([*map(repr, names[:_NAMED]), *["..."] * (len(names) > _NAMED)]):
            yield f"{what}, left out ({len(names):,}): {some}."


def _system(name: str, predictions: Predictions) -> System:
    cell, held_out = evaluate(predictions), predictions.held_out()
    shown = {m: each for m, each in cell.replicates.items() if METRICS[m].says_something(held_out)}
    compared = {metric.name: shown[metric.name] for metric in tabled(shown, "second")}
    return System(name, name, held_out, score_estimates(shown, held_out), compared)


def score_files(settings: DataSetSettings, paths: Sequence[Path]) -> Scored:
    """Score each file on the labelled clips of the first, and on the tags that all predict."""
    files = [read_predictions(path) for path in paths]
    index = ClipIndex(files[0].clips, ".")
    collection = label_clips(index.paths, settings)
    splits = without_folds(
        collection, [Inspected(c.name, content=c.name) for c in collection.clips]
    )
    labels, places = labels_of(collection, splits), {n: at for at, n in enumerate(index.names)}
    columns = list(range(len(labels.tags)))
    for file in files:
        predicted = file.tags
        if not (columns := [at for at in columns if tag_key(labels.tags[at]) in predicted]):
            rest = "the tag file has" if file is files[0] else "the files before it share"
            raise TagbagError(
                f"{file.table.path} predicts none of the tags that {rest}, such as "
                f"{labels.tags[0]!r}. {SHAPES}"
            )
    tags = [labels.tags[at] for at in columns]
    distinct = len({path.stem for path in paths}) == len(paths)
    systems = []
    for path, file in zip(paths, files, strict=True):
        affinity = file.affinity(index, [places[name] for name in splits.names], tags)
        predictions = Predictions(
            clips=np.array(splits.names),
            folds=np.array("test"),
            groups=np.array(splits.groups),
            tags=np.array(tags),
            truth=labels.Y[:, columns],
            known=labels.known[:, columns],
            affinity=affinity,
            probabilities=bool(affinity.min() >= 0 and affinity.max() <= 1),
        )
        systems.append(_system(path.stem if distinct else str(path), predictions))
    by_chance = {name: float(each[0]) for name, each in chance(predictions).replicates.items()}
    reading = summarise(collection, splits).sentences()[: len(settings.tags)]
    return Scored(systems, by_chance, [*reading, *_notes(collection, files, labels.tags, tags)])
