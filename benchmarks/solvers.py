"""The lasso, dictionary learning and the SVM, beside SPAMS and LIBLINEAR."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import spams

import music
from runs import timed
from tagbag import MultiTagSVM, sparse_encode
from tagbag.classifiers import liblinear
from tagbag.words import online
from tagbag.words import spams_dictionary as reference

# Atoms, dims, and the penalty in units of 1/sqrt(dims). The first is the paper's setting.
LASSO = [
    (1024, 126, 1),
    (512, 60, 1),
    (4096, 126, 1),
    (1024, 350, 1),
    (4096, 350, 1),
    (1024, 126, 2),
    (1024, 126, 0.3),
    (512, 60, 0.3),
]


def lasso_objective(X: np.ndarray, atoms: np.ndarray, codes: Any, penalty: float) -> np.ndarray:
    codes = codes.astype(float)
    return 0.5 * np.square(X - codes @ atoms).sum(axis=1) + penalty * abs(codes).sum(axis=1).A1


def lasso(data: Path) -> Iterator[dict]:
    for count, dims, scale in LASSO:
        white, penalty = music.white_frames(data, dims), scale / np.sqrt(dims)
        X, seen = white[-8000:], white[:-8000]
        atoms = online.learn_dictionary(seen, seen[:count], dims**-0.5, steps=len(seen))
        ours, codes = timed(partial(sparse_encode, X, atoms, penalty))
        # In float32, SPAMS's faster type.
        peer = partial(spams.lasso, X.T, D=atoms.T, lambda1=penalty, mode=2, numThreads=1)
        theirs, expected = timed(peer)
        objectives = [lasso_objective(X, atoms, each, penalty) for each in (codes, expected.T)]
        yield {
            "what": f"Lasso, {count:,} atoms, {dims} dims, {codes.nnz / len(X):.0f} non-zeros",
            "against": "SPAMS `lasso`",
            "theirs": theirs,
            "ours": ours,
            "check": f"worst frame's objective {np.max(objectives[0] / objectives[1] - 1):+.0e}",
        }


def dictionary(data: Path) -> Iterator[dict]:
    """Give SPAMS the default number of steps, and take the fewest of ours that do as well."""
    white, penalty = music.white_frames(data, 126), 126**-0.5
    held, seen = white[-3000:], white[:-3000]
    start, steps = seen[:1024], 60_000

    def quality(atoms: np.ndarray) -> float:
        return lasso_objective(held, atoms, sparse_encode(held, atoms, penalty), penalty).mean()

    theirs, atoms = timed(partial(reference.learn_dictionary, seen, start, penalty, steps=steps))
    goal = quality(atoms)
    for tried in range(steps // 6, 4 * steps, steps // 6):
        ours, atoms = timed(partial(online.learn_dictionary, seen, start, penalty, steps=tried))
        if quality(atoms) <= goal:
            break
    yield {
        "what": "Dictionary learning, 1,024 atoms, 126 dims",
        "against": "SPAMS `trainDL`",
        "theirs": theirs,
        "ours": ours,
        "check": f"held-out objective {quality(atoms):.4f} after {tried:,} frames, "
        f"against {goal:.4f} after {steps:,}",
    }


def svm_objective(X: np.ndarray, Y: np.ndarray, weights: np.ndarray, C: float) -> np.ndarray:
    slack = np.maximum(0, 1 - (2 * Y - 1) * (X @ weights[:, :-1].T + weights[:, -1]))
    return 0.5 * np.square(weights).sum(axis=1) + C * np.square(slack).sum(axis=0)


def svm(data: Path) -> Iterator[dict]:
    """LIBLINEAR runs at its default tolerances, with the rows converted once for all tags."""
    problems = [
        (music.word_vectors, 400, 97, 1),
        (music.word_vectors, 1650, 45, 1),
        (music.echonest_vectors, 8700, 153, 0.01),
        (music.word_vectors, 18000, 50, 1),
    ]
    for vectors, rows, tags, C in problems:
        X, Y = vectors(data, rows, tags)
        ours, model = timed(partial(MultiTagSVM(C).fit, X, Y))
        peers = {
            name: timed(partial(liblinear.Design(X, solver).fit, Y, C))
            for name, solver in (("primal", liblinear.PRIMAL), ("dual", liblinear.DUAL))
        }
        better = min(peers, key=lambda name: peers[name][0])
        weights = np.column_stack([model.coef_, model.intercept_])
        excess = svm_objective(X, Y, weights, C) / svm_objective(X, Y, peers[better][1], C) - 1
        yield {
            "what": f"SVM, {len(X):,} x {X.shape[1]:,} x {Y.shape[1]} tags, C = {C}",
            "against": f"LIBLINEAR, {better}",
            "theirs": peers[better][0],
            "ours": ours,
            "check": f"worst tag's objective {excess.max():+.0e}",
        }
