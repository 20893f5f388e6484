"""The same SVMs from LIBLINEAR, one tag at a time, as the paper trained them."""

import ctypes

import numpy as np
from liblinear import liblinear, liblinearutil
from scipy.sparse import csr_matrix

PRIMAL, DUAL = 2, 1
_LIBC = ctypes.CDLL(None)


class Design:
    """The interface of :class:`tagbag.classifiers.svm.Design`.

    The default solver is the faster one: dual for many dims, and primal for few.
    """

    def __init__(self, X: np.ndarray, solver: int | None = None, options: str = "") -> None:
        solver = solver or (DUAL if X.shape[1] > 200 else PRIMAL)
        self.X, self.options = np.asarray(X, float), f"-s {solver} -B 1 -q {options}"

    def scores(self, Y: np.ndarray, C: float, chosen: np.ndarray | None = None) -> np.ndarray:
        return self.X @ self.fit(Y, C, chosen)[:, :-1].T

    def fit(self, Y: np.ndarray, C: float, chosen: np.ndarray | None = None) -> np.ndarray:
        X, Y = (self.X, Y) if chosen is None else (self.X[chosen], Y[chosen])
        # One conversion of the rows serves all tags: only the labels are rewritten.
        problem = liblinear.problem(np.ones(len(X)), csr_matrix(X), bias=1)
        labels = np.ctypeslib.as_array(problem.y, (len(X),))
        parameters = liblinear.parameter(f"{self.options} -c {C}")
        weights = np.zeros((Y.shape[1], X.shape[1] + 1))
        for tag, positive in enumerate(Y.T):
            labels[:] = np.where(positive, 1, -1)
            _LIBC.srand(0)  # the dual solver shuffles with C's rand()
            model = liblinearutil.train(problem, parameters)
            found = np.ctypeslib.as_array(model.w, (model.nr_feature + 1,))
            sign = model.label[0]  # where all rows are negative, LIBLINEAR calls them positive
            weights[tag, : model.nr_feature], weights[tag, -1] = sign * found[:-1], sign * found[-1]
        return weights
