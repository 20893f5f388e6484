"""One layer of linear SVMs, with its out-of-fold scores and its choice of C."""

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

    def fit(
        self, C: float | np.ndarray, chosen: np.ndarray | None = None
    ) -> tuple[np.ndarray, ...]:
        """Return (dims + 1, tags) weights and all rows' scores, for one C or a C per tag.

        Scores are standardised on the rows that trained them. Their scale and offset otherwise
        follow the size and the priors of that set, and the inner folds would not be comparable.
        """
        Y, costs = self.data.Y, np.broadcast_to(C, self.data.Y.shape[1])
        families = list(self.data.families(chosen))
        weights = np.zeros((self.X.shape[1] + 1, Y.shape[1]), np.float32)
        for rows, tags in families:
            for cost in np.unique(costs[tags]):
                same = tags[costs[tags] == cost]
                subset = None if rows.all() else rows
                weights[:, same] = self.design.fit(Y[:, same], cost * self.bias**2, subset).T
        scores = self.X @ weights[:-1]
        centre, scale = np.zeros((2, Y.shape[1]), np.float32)
        for rows, tags in families:
            seen, positive = scores[rows].take(tags, axis=1), Y[rows][:, tags]
            centre[tags], spread = seen.mean(axis=0), seen.std(axis=0)
            informed = positive.any(axis=0) & ~positive.all(axis=0)
            informed &= spread > 1e-6 * np.abs(centre[tags])
            scale[tags] = informed / np.maximum(spread, 1e-20)
        weights[-1] = -centre
        return weights * scale, (scores - centre) * scale

    def out_of_fold(self, C: float | np.ndarray) -> np.ndarray:
        scores = np.zeros(self.data.Y.shape, np.float32)
        for held in self.data.inner_splits():
            scores[held] = self.fit(C, ~held)[1][held]
        return scores


def apply_layer(weights: np.ndarray, X: np.ndarray) -> np.ndarray:
    return X @ weights[:-1] + weights[-1]
