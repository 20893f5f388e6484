"""One layer of linear SVMs, with its out-of-fold scores and its choice of C."""

from collections.abc import Iterator

import numpy as np

from tagbag.classifiers.rows import TrainingRows
from tagbag.kinds import implementation


class Layer:
    """SVMs on ``X``, which has a row for each of ``data``'s.

    The constant that carries the bias is as long as a typical row: LIBLINEAR's ``-B 1`` for audio
    words, and more for z-scores. At the small C that those need, a bias of 1 costs so much that
    the weights are bent to stand in for it.
    """

    def __init__(self, X: np.ndarray, data: TrainingRows) -> None:
        self.X, self.data = X, data
        self.bias = max(1.0, round(float(np.vecdot(X, X).mean()) ** 0.5, 1))
        self.design = implementation("svm", data.solver)(X if self.bias == 1 else X / self.bias)

    def grid(self) -> list[float]:
        """Return nine half decades of C, placed by the rows' total variance."""
        variance = max(float(self.X.var(axis=0).sum()), 1e-6)
        centre = round(2 * np.log10(0.3 / variance))
        return [float(f"{10 ** (step / 2):.3g}") for step in range(centre - 4, centre + 5)]

    def _problems(
        self, C: float | np.ndarray, among: np.ndarray | None
    ) -> Iterator[tuple[np.ndarray | slice, np.ndarray | None, float]]:
        """Yield the tags that share their rows and their C, those rows, and the solver's C."""
        costs = np.broadcast_to(C, self.data.Y.shape[1])
        for rows, tags in self.data.families(among):
            for cost in set(costs[tags].tolist()):
                same = tags[costs[tags] == cost]
                subset = None if rows.all() else rows
                yield slice(None) if len(same) == len(costs) else same, subset, cost * self.bias**2

    def fit(self, C: float | np.ndarray) -> np.ndarray:
        """Return (dims + 1, tags) weights that give standard scores, for one C or a C per tag."""
        weights = np.zeros((self.X.shape[1] + 1, self.data.Y.shape[1]), np.float32)
        for tags, rows, cost in self._problems(C, None):
            Y = self.data.Y[:, tags]
            found = self.design.fit(Y, cost, rows).T
            centre, scale = _standardising(self.X @ found[:-1], Y, rows)
            found[-1] = -centre
            weights[:, tags] = found * scale
        return weights

    def out_of_fold(self, C: float | np.ndarray) -> np.ndarray:
        """Return each row's standard scores from the inner folds that it is not in."""
        scores = np.zeros(self.data.Y.shape, np.float32)
        for held in self.data.inner_splits():
            fold = scores[held]
            for tags, rows, cost in self._problems(C, ~held):
                Y = self.data.Y[:, tags]
                found = self.design.scores(Y, cost, rows)
                centre, scale = _standardising(found, Y, rows)
                fold[:, tags] = (found[held] - centre) * scale
            scores[held] = fold
        return scores


def _standardising(
    scores: np.ndarray, Y: np.ndarray, rows: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """Return the centre and the scale that standardise scores on the rows that trained them.

    Their scale and offset otherwise follow the size and the priors of that set, and the inner
    folds would not be comparable. A tag that learned nothing gets a scale of zero.
    """
    if rows is not None:
        scores, Y = scores[rows], Y[rows]
    centre = scores.mean(axis=0)
    errors = scores - centre
    spread = np.sqrt(np.einsum("ij,ij->j", errors, errors) / len(scores))
    informed = (Y[0] != Y).any(axis=0) & (spread > 1e-6 * np.abs(centre))
    return centre, informed / np.maximum(spread, 1e-20)


def apply_layer(weights: np.ndarray, X: np.ndarray) -> np.ndarray:
    return X @ weights[:-1] + weights[-1]
