"""Which atoms speak for a tag, and where in a clip each is heard."""

from collections.abc import Collection
from pathlib import Path

import numpy as np
from scipy.sparse import csr_matrix

from tagbag.features.base import Features
from tagbag.features.extraction import extract, listen_whole
from tagbag.features.spectrum import Spectrum
from tagbag.settings.words import Words
from tagbag.words.coder import WordCoder
from tagbag.words.stacks import stack_hop

EXCERPT_SECONDS = 3.0
DRIFT_SECONDS = 0.5  # by which a clip's instances may fall short of it and still tell the time

Span = tuple[float, float]


def heaviest_atoms(weights: np.ndarray, count: int) -> np.ndarray:
    """Return (tags, count) atoms, given (atoms, tags) weights."""
    return np.argsort(-weights, axis=0, kind="stable")[:count].T


def spans_from_codes(
    codes: csr_matrix, atoms: Collection[int], seconds: float, features: Features, words: Words
) -> dict[int, Span] | None:
    """Return where each atom is strongest, if the instances cover the clip evenly.

    They do not where gaps or excerpts left some of it out.
    """
    if not isinstance(features, Spectrum):
        return None
    step = stack_hop(words.stack) * (features.window // 2) / features.rate
    if abs(codes.shape[0] * step - seconds) > DRIFT_SECONDS:
        return None
    size, spans = min(max(round(EXCERPT_SECONDS / step), 1), codes.shape[0]), {}
    for atom in atoms:
        strength = np.convolve(np.abs(codes[:, atom].toarray().ravel()), np.ones(size), "valid")
        first = int(strength.argmax())
        spans[atom] = first * step, (first + size) * step
    return spans


def spans_from_audio(
    path: Path, atoms: Collection[int], features: Features, coder: WordCoder
) -> dict[int, Span]:
    """Return where each atom is strongest, by encoding the clip a window at a time."""
    (whole,) = listen_whole(path, [features])
    size = round(EXCERPT_SECONDS * whole.rate)
    starts = range(0, max(whole.length - size, 0) + 1, size)
    strengths = np.zeros((len(starts), len(atoms)))
    for row, start in zip(strengths, starts, strict=True):
        if (window := whole.excerpt(start, start + size)).rms > 0.01 * whole.rms:
            row[:] = abs(coder.encode(extract(window, features))[:, list(atoms)]).sum(axis=0)
    best = strengths.argmax(axis=0) * EXCERPT_SECONDS
    return {atom: (at, at + EXCERPT_SECONDS) for atom, at in zip(atoms, best, strict=True)}
