"""Kernel ridge regression on all tags, with sharing between tags.

The kernel is factored through at most ``landmarks`` rows (Nystrom's method), so memory grows
with the rows and not with their square. With no more rows than that it is the whole kernel.
"""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from tagbag.classifiers.base import Chosen, Classifier
from tagbag.classifiers.platt import calibrate
from tagbag.classifiers.preconditioners import inverse_root
from tagbag.classifiers.rows import State, TrainingRows, best_overall, sigmoid
from tagbag.settings.base import AnyCase, Auto

# The Laplacian kernel's peak at zero distance acts as a ridge of its own.
RIDGES = {"gaussian": (0.1, 0.3, 1.0, 3.0, 10.0), "laplacian": (0.03, 0.1, 0.3, 1.0, 3.0)}
SHARINGS = {"gaussian": (0.0, 0.1, 0.3, 1.0), "laplacian": (0.0, 0.1, 0.3, 0.6)}
ROUNDING = 1e-3  # added to a squared distance, lest its root magnify the rounding errors near zero
JITTER = 1e-3  # keeps the landmarks' kernel invertible when rows repeat


def _place(state: State, X: np.ndarray) -> np.ndarray:
    """Tame the heavy tails of z-scores, which would rule the distances, and weigh the parts."""
    return (np.arcsinh(X) - state["origin"]) * state["weights"]


def _kernel(points: np.ndarray, landmarks: np.ndarray, shape: str) -> np.ndarray:
    exponents = 2 * points @ landmarks.T
    exponents -= np.vecdot(points, points)[:, None]
    exponents -= np.vecdot(landmarks, landmarks)
    if shape == "laplacian":
        exponents = -np.sqrt(ROUNDING - exponents.clip(max=0))
    return np.exp(exponents, out=exponents)


def _standard(Y: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Return each tag's z-scores over the rows where it is known, and zero on the others."""
    share = Y.sum(axis=0) / np.maximum(known.sum(axis=0), 1)
    return (known * (Y - share) / np.maximum(np.sqrt(share * (1 - share)), 1e-9)).astype("f4")


def _mixing(Y: np.ndarray, known: np.ndarray, sharing: float) -> np.ndarray:
    """Return the matrix that adds to each tag's score the others', by their correlation with it."""
    standard, counts = _standard(Y, known), np.maximum(known.sum(axis=0), 1).astype(np.float32)
    # Where two tags are seldom known together, this shrinks their correlation towards zero.
    mixing = sharing * standard.T @ standard / np.sqrt(np.outer(counts, counts))
    np.fill_diagonal(mixing, 1)
    return mixing


def _link(scores: np.ndarray) -> np.ndarray:
    """Bend standardised scores, which estimate a probability, towards its log odds."""
    return np.arcsinh(scores + 1)


class _Regression:
    def __init__(self, data: TrainingRows, most: int, shape: str) -> None:
        self.data, self.targets = data, _standard(data.Y, data.known)
        tamed = np.arcsinh(data.X)
        # Each part gets an equal share of a mean squared distance of one.
        variances = np.bincount(data.parts, tamed.var(axis=0))
        weights = (2 * np.count_nonzero(variances) * variances + 1e-12) ** -0.5
        self.state = {"origin": tamed.mean(axis=0), "weights": weights[data.parts].astype("f4")}
        points = _place(self.state, data.X)
        # Rows are in order of their content's hash, so evenly spaced ones are a random sample.
        chosen = points[np.linspace(0, len(points) - 1, min(most, len(points))).round().astype(int)]
        self.state["landmarks"] = chosen
        among = _kernel(chosen.astype(float), chosen.astype(float), shape)
        self.whitening = inverse_root(among, JITTER).T.astype(np.float32)
        self.features = _kernel(points, chosen, shape) @ self.whitening
        self.products = self.features.T @ self.features

    def solve(self, ridge: float) -> tuple[np.ndarray, np.ndarray]:
        """Return (landmarks, tags) coefficients, and each row's scores with its group left out.

        With the hat matrix H, a group's left-out residuals are ``(I - H_gg)^-1`` times its own.
        A row whose tags are unknown has a column of zeros in H.
        """
        coefficients = np.zeros((len(self.whitening), self.targets.shape[1]), np.float32)
        scores = np.zeros_like(self.targets)
        order = np.argsort(self.data.groups, kind="stable")
        groups = np.split(order, np.flatnonzero(np.diff(self.data.groups[order])) + 1)
        for known, tags in self.data.families():
            unknown, targets = self.features[~known], self.targets.take(tags, axis=1)
            products = self.products - unknown.T @ unknown
            root = inverse_root(products.astype(float), ridge).astype(np.float32)
            basis = self.features @ root.T
            projected = basis.T @ targets
            residuals = targets - basis @ projected
            for rows in groups:
                hat = basis[rows] @ basis[rows].T * known[rows]
                rest = np.eye(len(rows)) * (1 + 1e-6) - hat
                residuals[rows] = np.linalg.solve(rest, residuals[rows])
            coefficients[:, tags] = self.whitening @ (root.T @ projected)
            scores[:, tags] = targets - residuals
        return coefficients, scores

    def share(self, scores: np.ndarray, sharing: float) -> np.ndarray:
        """Mix left-out scores by correlations that the row's own tags had no part in."""
        mixed, data = scores.copy(), self.data
        for held in data.inner_splits():
            mixed[held] = scores[held] @ _mixing(data.Y[~held], data.known[~held], sharing)
        return mixed


class KernelRidge(Classifier):
    """Kernel ridge regression, with sharing between correlated tags."""

    shape: AnyCase[Literal["gaussian", "laplacian"]] = Field(
        "gaussian", description="The kernel of a distance d: exp(-d²) or exp(-d)."
    )
    ridge: Auto | Annotated[float, Field(ge=0.01)] = Field(
        "auto", description="The weight of the penalty."
    )
    sharing: Auto | Annotated[float, Field(ge=0)] = Field(
        "auto",
        description="How much of correlated tags' scores is added to a tag's own; 0 for none.",
    )
    landmarks: int = Field(
        3000,
        ge=10,
        le=20000,
        description="With more training rows than this, the kernel is approximated on this many.",
    )

    def choose(self, rows: TrainingRows) -> Chosen:
        regression, candidates, aucs = _Regression(rows, self.landmarks, self.shape), [], []
        for ridge in RIDGES[self.shape] if self.ridge == "auto" else [self.ridge]:
            scores = regression.solve(ridge)[1]
            for sharing in SHARINGS[self.shape] if self.sharing == "auto" else [self.sharing]:
                candidates.append({"ridge": ridge, "sharing": sharing})
                aucs.append(rows.inner_auc(regression.share(scores, sharing)))
        return candidates[best_overall(np.array(aucs))]

    def fit(self, rows: TrainingRows, chosen: Chosen) -> State:
        regression = _Regression(rows, self.landmarks, self.shape)
        sharing = chosen.get("sharing", self.sharing)
        coefficients, scores = regression.solve(chosen.get("ridge", self.ridge))
        scores = regression.share(scores, sharing)
        spread = np.maximum(scores.std(axis=0), 1e-6)
        return regression.state | {
            "coefficients": coefficients @ _mixing(rows.Y, rows.known, sharing) / spread,
            "sigmoids": calibrate(_link(scores / spread), rows),
        }

    def layout(self, state: State) -> dict[str, str]:
        return {
            **dict.fromkeys(("origin", "weights"), "float dims"),
            "landmarks": "float landmarks dims",
            "coefficients": "float landmarks tags",
            "sigmoids": "float 2 tags",
        }

    def predict(self, state: State, X: np.ndarray) -> list[np.ndarray]:
        nearness = _kernel(_place(state, X), state["landmarks"], self.shape)
        return [sigmoid(_link(nearness @ state["coefficients"]), state["sigmoids"])]
