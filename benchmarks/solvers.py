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

# Atoms, dims, the penalty in units of 1/sqrt(dims), and frames: fewer where SPAMS is slow.
LASSO = [
    (1024, 126, 1, 8000),  # the setting of Yeh et al. (2014)
    (512, 60, 1, 8000),
    (4096, 126, 1, 4000),
    (1024, 350, 1, 3000),
    (4096, 350, 1, 1000),
    (1024, 126, 2, 8000),
    (1024, 126, 0.3, 3000),
    (512, 60, 0.3, 8000),
]
TRIAL_TAGS = 3  # on which LIBLINEAR's faster solver is found


def lasso_objective(X: np.ndarray, atoms: np.ndarray, codes: Any, penalty: float) -> np.ndarray:
    codes = codes.astype(float)
    return 0.5 * np.square(X - codes @ atoms).sum(axis=1) + penalty * abs(codes).sum(axis=1).A1


def lasso(data: Path) -> Iterator[dict]:
    for count, dims, scale, frames in LASSO:
        X, penalty = music.white_frames(data, dims)[-frames:], scale / np.sqrt(dims)
        atoms = music.atoms(data, count, dims)
        ours, codes = timed(partial(sparse_encode, X, atoms, penalty))
        # In float32, SPAMS's faster type.
        peer = partial(spams.lasso, X.T, D=atoms.T, lambda1=penalty, mode=2, numThreads=1)
        theirs, expected = timed(peer)
        objectives = [lasso_objective(X, atoms, each, penalty) for each in (codes, expected.T)]
        yield {
            "Atoms x dims": f"{count:,} x {dims}",
            "Non-zeros": f"{codes.nnz / frames:.0f}",
            "Frames": frames,
            "SPAMS (s)": theirs,
            "Ours (s)": ours,
            "Speed-up (x)": theirs / ours,
            "Worst objective": f"{np.max(objectives[0] / objectives[1] - 1):+.0e}",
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
        "Atoms x dims": "1,024 x 126",
        "SPAMS (s)": theirs,
        "Ours (s)": ours,
        "Speed-up (x)": theirs / ours,
        "SPAMS's objective": f"{goal:.4f} after {steps:,} frames",
        "Our objective": f"{quality(atoms):.4f} after {tried:,} frames",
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
        MultiTagSVM(C).fit(X, Y)  # a first use compiles
        ours, model = timed(partial(MultiTagSVM(C).fit, X, Y))
        peers = {
            name: liblinear.Design(X, solver)
            for name, solver in (("primal", liblinear.PRIMAL), ("dual", liblinear.DUAL))
        }
        trial = Y[:, tags // TRIAL_TAGS // 2 :: tags // TRIAL_TAGS]
        better = min(peers, key=lambda name: timed(partial(peers[name].fit, trial, C), 0.2)[0])
        theirs, expected = timed(partial(peers[better].fit, Y, C))
        weights = np.column_stack([model.coef_, model.intercept_])
        excess = svm_objective(X, Y, weights, C) / svm_objective(X, Y, expected, C) - 1
        yield {
            "Rows x dims x tags": f"{len(X):,} x {X.shape[1]:,} x {Y.shape[1]}",
            "C": f"{C}",
            "LIBLINEAR's solver": better,
            "LIBLINEAR (s)": theirs,
            "Ours (s)": ours,
            "Speed-up (x)": theirs / ours,
            "Worst objective": f"{excess.max():+.0e}",
        }
