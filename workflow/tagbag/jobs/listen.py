"""Write the page on which an experiment's errors and atoms can be heard."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from tagbag.atomic import read_json, write_text
from tagbag.evaluation.cell import Predictions, load_baseline
from tagbag.jobs.bag_files import read_states
from tagbag.jobs.shards import stored_codes, stored_pooled
from tagbag.kinds import read_kind
from tagbag.pipeline.atoms import heaviest_atoms, spans_from_audio, spans_from_codes
from tagbag.reporting.listening import Sound, TagSounds, render, worst_errors
from tagbag.settings.words import Words
from tagbag.words.coder import WordCoder

ATOMS_A_TAG, CLIPS_AN_ATOM, MOST_TAGS = 2, 2, 100


def _atom_weights(
    asked: dict[str, Any], trained: list[Path], use: np.ndarray, truth: np.ndarray
) -> np.ndarray:
    """A linear classifier's own weights; for another, each atom's covariance with each tag."""
    classifier = read_kind("classifier", asked["classifier"])
    for state in read_states(trained, 0) if asked["first_part"] else []:
        if (linear := classifier.linear_weights(state)) is not None:
            weights = np.zeros((len(state["kept"]), linear.shape[1]))
            weights[state["kept"]] = linear
            return weights[: use.shape[1]]
    return (use - use.mean(axis=0)).T @ truth


def _add_atoms(
    tags: list[TagSounds],
    predictions: Predictions,
    request: dict[str, Any],
    trained: list[Path],
    codes: list[Path],
    codebook: Path,
) -> None:
    asked, rows = request["words"], {clip: at for at, clip in enumerate(predictions.clips.tolist())}
    features, words = read_kind("features", asked["features"]), Words(**asked["words"])
    use = np.zeros((len(predictions.clips), words.atoms), np.float32)
    for clip, pooled in stored_pooled(codes, 0):
        if clip in rows:
            use[rows[clip]] = pooled[0]
    heaviest = heaviest_atoms(_atom_weights(asked, trained, use, predictions.truth), ATOMS_A_TAG)
    commonest = np.argsort(-predictions.truth.sum(axis=0), kind="stable")[:MOST_TAGS]
    users = {
        atom: predictions.clips[np.argsort(-use[:, atom])[:CLIPS_AN_ATOM]].tolist()
        for atom in np.unique(heaviest[commonest]).tolist()
    }
    atoms_of = defaultdict(list)
    for atom, clips in users.items():
        for clip in clips:
            atoms_of[clip].append(atom)

    spans, coder = {}, None
    for clip, found in stored_codes(codes, 0):
        if clip in atoms_of:
            file, seconds = request["clips"][clip]
            if not (
                heard := spans_from_codes(found.tocsr(), atoms_of[clip], seconds, features, words)
            ):
                coder = coder or WordCoder(np.load(codebook), words.changed(share=1.0), seed=0)
                heard = spans_from_audio(
                    Path(request["root"], file), atoms_of[clip], features, coder
                )
            spans[clip] = heard
    for tag in commonest:
        for atom in heaviest[tag].tolist():
            heard_in = ((clip, spans[clip][atom]) for clip in users[atom])
            tags[tag].lists[f"Atom {atom}"] = [
                Sound(clip, "{:.0f} to {:.0f} s".format(*span), span) for clip, span in heard_in
            ]


def run(
    request: Path,
    baseline: list[Path],
    trained: list[Path],
    codes: list[Path],
    codebook: list[Path],
    html: Path,
) -> None:
    """There is no ``baseline`` without audio, and there are no ``codes`` without audio words."""
    asked, tags = read_json(request), []
    if baseline:
        predictions = load_baseline(baseline[0]).predictions
        tags = worst_errors(predictions)
        if codes:
            _add_atoms(tags, predictions, asked, trained, codes, codebook[0])
    files = {clip: Path(asked["root"], file) for clip, (file, _) in asked["clips"].items()}
    write_text(html, render(asked["title"], tags, files, html))
