"""Kernel ridge regression on all tags, with sharing between tags.

The Gaussian kernel is factored through at most ``landmarks`` rows (Nystrom's method), so memory
grows with the rows and not with their square. With no more rows than that it is the whole kernel.
"""

from typing import Any

import numpy as np

from tagbag.classifiers.platt import fit_sigmoids
from tagbag.classifiers.preconditioners import inverse_root
from tagbag.classifiers.rows import State, TrainingRows, best_overall, sigmoid

RIDGES = (0.1, 0.3, 1.0, 3.0, 10.0)
SHARINGS = (0.0, 0.1, 0.3, 1.0)
JITTER = 1e-3  # keeps the landmarks' kernel invertible when rows repeat


def _place(state: State, X: np.ndarray) -> np.ndarray:
    """Tame the heavy tails of z-scores, which would rule the distances, and weigh the parts."""
    return (np.arcsinh(X) - state["origin"]) * state["weights"]


def _kernel(points: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    exponents = 2 * points @ landmarks.T
    exponents -= np.vecdot(points, points)[:, None]
    exponents -= np.vecdot(landmarks, landmarks)
    return np.exp(exponents, out=exponents)


def _standard(Y: np.ndarray) -> np.ndarray:
    return ((Y - Y.mean(axis=0)) / np.maximum(Y.std(axis=0), 1e-9)).astype(np.float32)


def _mixing(Y: np.ndarray, sharing: float) -> np.ndarray:
    """Return the matrix that adds to each tag's score the others', by their correlation with it."""
    standard = _standard(Y)
    mixing = sharing * standard.T @ standard / len(Y)
    np.fill_diagonal(mixing, 1)
    return mixing


def _link(scores: np.ndarray) -> np.ndarray:
    """Bend standardised scores, which estimate a probability, towards its log odds."""
    return np.arcsinh(scores + 1)


class _Regression:
    def __init__(self, data: TrainingRows, most: int) -> None:
        self.data, self.targets = data, _standard(data.Y)
        tamed = np.arcsinh(data.X)
        # Each part gets an equal share of a mean squared distance of one.
        variances = np.bincount(data.parts, tamed.var(axis=0))
        weights = (2 * np.count_nonzero(variances) * variances + 1e-12) ** -0.5
        self.state = {"origin": tamed.mean(axis=0), "weights": weights[data.parts].astype("f4")}
        points = _place(self.state, data.X)
        # Rows are in order of their content's hash, so evenly spaced ones are a random sample.
        chosen = points[np.linspace(0, len(points) - 1, min(most, len(points))).round().astype(int)]
        self.state["landmarks"] = chosen
        among = _kernel(chosen.astype(float), chosen.astype(float))
        self.whitening = inverse_root(among, JITTER).T.astype(np.float32)
        self.features = _kernel(points, chosen) @ self.whitening
        self.products = self.features.T @ self.features

    def solve(self, ridge: float) -> tuple[np.ndarray, np.ndarray]:
        """Return (landmarks, tags) coefficients, and each row's scores with its group left out.

        With the hat matrix H, a group's left-out residuals are ``(I - H_gg)^-1`` times its own.
        """
        root = inverse_root(self.products.astype(float), ridge).astype(np.float32)
        basis = self.features @ root.T
        projected = basis.T @ self.targets
        residuals = self.targets - basis @ projected
        order = np.argsort(self.data.groups, kind="stable")
        for rows in np.split(order, np.flatnonzero(np.diff(self.data.groups[order])) + 1):
            hat = basis[rows] @ basis[rows].T
            residuals[rows] = np.linalg.solve(np.eye(len(rows)) * (1 + 1e-6) - hat, residuals[rows])
        return self.whitening @ (root.T @ projected), self.targets - residuals

    def share(self, scores: np.ndarray, sharing: float) -> np.ndarray:
        """Mix left-out scores by correlations that the row's own tags had no part in."""
        mixed = scores.copy()
        for held in self.data.inner_splits():
            mixed[held] = scores[held] @ _mixing(self.data.Y[~held], sharing)
        return mixed


def tune(data: TrainingRows, settings: dict[str, Any]) -> dict[str, Any]:
    regression, candidates, aucs = _Regression(data, settings["landmarks"]), [], []
    for ridge in RIDGES if settings["ridge"] == "auto" else [settings["ridge"]]:
        scores = regression.solve(ridge)[1]
        for sharing in SHARINGS if settings["sharing"] == "auto" else [settings["sharing"]]:
            candidates.append({"ridge": ridge, "sharing": sharing})
            aucs.append(data.inner_auc(regression.share(scores, sharing)))
    return candidates[best_overall(np.array(aucs))]


def fit(data: TrainingRows, settings: dict[str, Any]) -> State:
    regression = _Regression(data, settings["landmarks"])
    coefficients, scores = regression.solve(settings["ridge"])
    scores = regression.share(scores, settings["sharing"])
    spread = np.maximum(scores.std(axis=0), 1e-6)
    return regression.state | {
        "coefficients": coefficients @ _mixing(data.Y, settings["sharing"]) / spread,
        "sigmoids": fit_sigmoids(_link(scores / spread), data.Y),
    }


def predict(state: State, X: np.ndarray) -> list[np.ndarray]:
    nearness = _kernel(_place(state, X), state["landmarks"])
    return [sigmoid(_link(nearness @ state["coefficients"]), state["sigmoids"])]
