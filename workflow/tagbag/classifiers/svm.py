"""L2-loss linear SVMs for all tags at once.

Each tag minimises ``P(w) = 0.5 |w|^2 + C sum max(0, 1 - y w.x)^2``, with a constant 1 appended
to x. The matrix ``H = I + 2C X'X`` bounds the Hessian of every tag's P, so it is inverted once and
preconditions conjugate gradients for all of them, and an iteration is a few matrix products.
A tag stops when its duality gap, ``0.5 |grad P|^2``, is below ``GAP`` times P.
On many dims and with a moderate C, `ascent` is tried first.
"""

from functools import cached_property

import numpy as np

from tagbag.classifiers.ascent import ascend
from tagbag.classifiers.preconditioners import exact_inverse
from tagbag.compiled import inner, kernel

GAP = 5e-4
MAX_ITERATIONS = 120
MANY_DIMS = 256


@kernel
def _step_length(
    signs: np.ndarray,
    scores: np.ndarray,
    moves: np.ndarray,
    slope: float,
    curve: float,
    C: float,
    tolerance: float,
) -> float:
    """Minimise P along a line by Newton's method; the penalty is ``slope t + curve t^2 / 2``."""
    if not curve > 0:  # the direction is rounding error
        return 0.0
    kind = scores.dtype.type
    step, low, high = 0.0, 0.0, np.inf
    for _ in range(60):
        first, second, length = kind(0), kind(0), kind(step)
        for i in range(len(scores)):
            slack = kind(1) - signs[i] * (scores[i] + length * moves[i])
            move = moves[i] if slack > 0 else kind(0)
            first += slack * signs[i] * move
            second += move * move
        derivative = slope + curve * step - 2 * C * first
        low, high = (step, high) if derivative < 0 else (low, step)
        change = -derivative / (curve + 2 * C * second)
        if abs(change) <= tolerance * step or high == 0:
            return max(step + change, 0.0)
        step = step + change if low < step + change < high else 0.5 * (low + high)
    return step


@inner
def _dot(first: np.ndarray, second: np.ndarray) -> float:
    total = first.dtype.type(0)
    for i in range(len(first)):
        total += first[i] * second[i]
    return total


@inner
def _blend(target: np.ndarray, keep: float, source: np.ndarray, take: float) -> None:
    keep_, take_ = target.dtype.type(keep), target.dtype.type(take)
    for i in range(len(target)):
        target[i] = keep_ * target[i] + take_ * source[i]


@kernel
def _advance(
    tags: np.ndarray,
    signs: np.ndarray,
    point: tuple[np.ndarray, np.ndarray],
    direction: tuple[np.ndarray, np.ndarray],
    steepest: tuple[np.ndarray, np.ndarray],
    gradients: np.ndarray,
    earlier: np.ndarray,
    progress: np.ndarray,
    C: float,
    image: int,
    pulls: np.ndarray,
    objectives: np.ndarray,
) -> None:
    """Take one Polak-Ribiere step for each of ``tags``.

    Each pair is (coefficients, scores), and the inner product of two weight vectors is one's
    coefficients times the other's ``image`` member. ``steepest``, ``gradients`` and the outputs
    ``pulls = 2C y slack`` and ``objectives`` have a row for each of ``tags``; the rest, per tag.
    """
    kind = signs.dtype.type
    for row, tag in enumerate(tags):
        size = _dot(gradients[row], steepest[image][row])
        overlap = _dot(earlier[tag], steepest[image][row])
        momentum = max(0.0, (size - overlap) / progress[tag]) if progress[tag] > 0 else 0.0
        progress[tag] = size
        _blend(earlier[tag], 0.0, gradients[row], 1.0)
        for member in range(2):
            _blend(direction[member][tag], momentum, steepest[member][row], -1.0)
        slope = _dot(point[0][tag], direction[image][tag])
        curve = _dot(direction[0][tag], direction[image][tag])
        step = _step_length(signs[tag], point[1][tag], direction[1][tag], slope, curve, C, 0.05)
        for member in range(2):
            _blend(point[member][tag], 1.0, direction[member][tag], step)
        loss, sign, score, pull = kind(0), signs[tag], point[1][tag], pulls[row]
        for i in range(len(sign)):
            slack = max(kind(1) - sign[i] * score[i], kind(0))
            pull[i] = kind(2 * C) * sign[i] * slack
            loss += slack * slack
        objectives[row] = 0.5 * _dot(point[0][tag], point[image][tag]) + C * loss


class _WeightSpace:
    """Coefficients are the weights themselves: for many rows."""

    image = 0

    def __init__(self, rows: np.ndarray, C: float) -> None:
        self.rows, self.size = rows, rows.shape[1]
        step = max(1, len(rows) // (8 * self.size))  # more rows would not make H a better guide
        self.inverse = exact_inverse(step * (rows[::step].T @ rows[::step]), C)

    def gradients(self, coefficients: np.ndarray, pulls: np.ndarray) -> np.ndarray:
        return coefficients - pulls @ self.rows

    def precondition(self, gradients: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        steepest = self.inverse(gradients)
        return steepest, steepest @ self.rows.T

    def gaps(self, gradients: np.ndarray) -> np.ndarray:
        return 0.5 * np.vecdot(gradients, gradients)

    def finish(self, coefficients: np.ndarray, *_: np.ndarray) -> tuple[np.ndarray, list[int]]:
        return coefficients, []


class _RowSpace:
    """Weights are a combination of the rows: for few rows. ``(I + 2CK)^-1`` stands in for H^-1."""

    image = 1

    def __init__(self, rows: np.ndarray, gram: np.ndarray, C: float) -> None:
        self.rows, self.gram, self.C, self.size = rows, gram, C, len(rows)
        self.inverse = exact_inverse(gram, C)

    def gradients(self, coefficients: np.ndarray, pulls: np.ndarray) -> np.ndarray:
        return coefficients - pulls

    def precondition(self, gradients: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        steepest = self.inverse(gradients)
        return steepest, (gradients - steepest) / (2 * self.C)

    def gaps(self, gradients: np.ndarray) -> np.ndarray:
        return 0.5 * np.vecdot(gradients @ self.gram, gradients)

    def finish(
        self, coefficients: np.ndarray, scores: np.ndarray, signs: np.ndarray
    ) -> tuple[np.ndarray, list[int]]:
        """Return the weights, and the tags whose gap fails when their scores are computed anew.

        The iteration's scores come from the inverse, and inherit its rounding error.
        """
        alphas = 2 * self.C * np.maximum(1 - signs * scores, 0)
        dual = alphas.sum(axis=1) - np.vecdot(alphas, alphas) / (4 * self.C)
        dual -= self.gaps(alphas * signs)
        scores = coefficients @ self.gram
        slack = np.maximum(1 - signs * scores, 0)
        primal = 0.5 * np.vecdot(coefficients, scores) + self.C * np.vecdot(slack, slack)
        holds = np.abs(primal - dual) <= 1.5 * GAP * primal
        return coefficients @ self.rows, np.flatnonzero(~holds).tolist()


def _conjugate_gradients(
    space: _WeightSpace | _RowSpace, signs: np.ndarray, C: float
) -> tuple[np.ndarray, set[int]]:
    """Return the (tags, dims) weights, and the tags that have not converged."""
    shape = len(signs), space.size
    point = np.zeros(shape, signs.dtype), np.zeros_like(signs)
    direction = np.zeros(shape, signs.dtype), np.zeros_like(signs)
    earlier, progress = np.zeros(shape, signs.dtype), np.zeros(len(signs))
    pulls, objectives = 2 * C * signs, np.empty(len(signs))
    tags = np.arange(len(signs))
    gradients = space.gradients(point[0], pulls)
    for _ in range(MAX_ITERATIONS):
        state = point, direction, space.precondition(gradients), gradients, earlier, progress
        _advance(tags, signs, *state, C, space.image, pulls, objectives)
        gradients = space.gradients(point[0][tags], pulls[: len(tags)])
        allowed = GAP * objectives[: len(tags)]
        # The gap costs a matrix product, so it waits until the steps have become small.
        if (progress[tags] < 10 * allowed).any():
            unfinished = ~(space.gaps(gradients) <= allowed)
            tags, gradients = tags[unfinished], gradients[unfinished]
            if not len(tags):
                break
    weights, doubtful = space.finish(*point, signs)
    return weights, {*tags.tolist(), *doubtful}


def _newton(rows: np.ndarray, signs: np.ndarray, weights: np.ndarray, C: float) -> np.ndarray:
    """Finish one tag by exact Newton steps.

    H is a poor guide where few rows lie inside the margin, and just then these steps are cheap.
    """
    for _ in range(1000):
        scores = rows @ weights
        inside = signs * scores < 1
        near, targets = rows[inside], signs[inside]
        errors = targets - scores[inside]
        gradient = weights - 2 * C * errors @ near
        if 0.5 * gradient @ gradient <= GAP * (0.5 * weights @ weights + C * errors @ errors):
            break
        few = len(near) < rows.shape[1]
        products = near @ near.T if few else near.T @ near
        ridge = products + np.eye(len(products)) / (2 * C)
        best = (
            np.linalg.solve(ridge, targets) @ near
            if few
            else np.linalg.solve(ridge, targets @ near)
        )
        move = best - weights
        step = _step_length(signs, scores, rows @ move, weights @ move, move @ move, C, 1e-12)
        weights = weights + step * move
    return weights


class Design:
    """Training rows, with the products that fits on them and on their subsets share."""

    def __init__(self, X: np.ndarray, dtype: type = np.float32) -> None:
        self.X = X
        self.rows: np.ndarray = np.empty((len(X), X.shape[1] + 1), dtype)
        self.rows[:, :-1], self.rows[:, -1] = X, 1

    @cached_property
    def _gram(self) -> np.ndarray:
        return self.rows @ self.rows.T

    @cached_property
    def _energy(self) -> float:
        return float(np.vecdot(self.rows, self.rows).sum())

    @cached_property
    def _precise(self) -> "Design":
        return self if self.rows.dtype == np.float64 else Design(self.X, np.float64)

    def _few(self, rows: int) -> bool:
        return rows <= self.rows.shape[1]

    def _space(self, C: float, chosen: np.ndarray | None) -> _WeightSpace | _RowSpace:
        rows = self.rows if chosen is None else self.rows[chosen]
        if self._few(len(rows)):
            return _RowSpace(
                rows, self._gram if chosen is None else self._gram[chosen][:, chosen], C
            )
        return _WeightSpace(rows, C)

    def _ascend(self, Y: np.ndarray, C: float, chosen: np.ndarray | None) -> np.ndarray | None:
        """Return coefficients of all rows if the rows are few, else weights; or None."""
        if self.rows.shape[1] < MANY_DIMS or self.rows.dtype != np.float32:
            return None
        at = slice(None) if chosen is None else np.flatnonzero(chosen)
        signs = Y[at].astype(np.float32) * 2 - 1
        if not self._few(len(self.rows)):
            return ascend(self.rows[at], False, signs, C, GAP)
        gram = self._gram if chosen is None else self._gram[at].compress(chosen, 1)
        if (found := ascend(gram, True, signs, C, GAP)) is None:
            return None
        coefficients = np.zeros(Y.shape, np.float32)
        coefficients[at] = found
        return coefficients

    def scores(self, Y: np.ndarray, C: float, chosen: np.ndarray | None = None) -> np.ndarray:
        """Return all rows' (rows, tags) scores under `fit`'s weights, without the bias."""
        if (found := self._ascend(Y, float(C), chosen)) is None:
            return self.X @ self._descend(Y, float(C), chosen)[:, :-1].T
        if self._few(len(self.rows)):
            return self._gram @ found - found.sum(axis=0)
        return self.X @ found[:-1]

    def fit(self, Y: np.ndarray, C: float, chosen: np.ndarray | None = None) -> np.ndarray:
        """Return (tags, dims + 1) weights, the bias last, for the rows in the mask ``chosen``."""
        if (found := self._ascend(Y, float(C), chosen)) is None:
            return self._descend(Y, float(C), chosen)
        return found.T @ self.rows if self._few(len(self.rows)) else found.T

    def _descend(self, Y: np.ndarray, C: float, chosen: np.ndarray | None) -> np.ndarray:
        positive = (Y if chosen is None else Y[chosen]).T
        # Outside this range float32 cannot hold both terms of H. Row space is the less tolerant.
        low, high = (1e-3 * len(Y), 2e4) if self._few(positive.shape[1]) else (0, 1e6)
        design = self if low < 2 * C * self._energy < high else self._precise
        signs = np.ascontiguousarray(positive, design.rows.dtype) * 2 - 1
        weights, unfinished = _conjugate_gradients(design._space(C, chosen), signs, C)
        if unfinished:
            rows = self._precise.rows if chosen is None else self._precise.rows[chosen]
            for tag in unfinished:
                weights[tag] = _newton(
                    rows, signs[tag].astype(float), weights[tag].astype(float), C
                )
        return weights
