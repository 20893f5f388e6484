"""Enhanced autocorrelation (Tolonen and Karjalainen, 2000), which pitch and tempo both use."""

import numpy as np

from tagbag.compiled import kernel


@kernel
def enhanced(curves: np.ndarray, shortest: int) -> np.ndarray:
    """Remove from (rows, lags) autocorrelations the peaks at multiples of a period.

    The lobe around lag 0, the lags below ``shortest`` and the far side of a peak among them are
    zeroed. Then for n = 2 to 10 in turn, r(t) becomes max(r(t) - r(t / n), 0).
    """
    count, lags = curves.shape
    # With the rows side by side, each step is one vector operation.
    r = np.empty((lags, count), np.float32)
    for row in range(count):
        start = 0
        while start < lags and curves[row, start] > 0:
            start += 1
        start = max(start, shortest)
        while start < lags and 0 < curves[row, start] < curves[row, start - 1]:
            start += 1
        for lag in range(lags):
            r[lag, row] = max(curves[row, lag], 0) if lag >= start else 0
    zero = np.float32(0)
    for n in range(2, 11):
        for lag in range(lags - 1, n * (shortest - 1), -1):
            target, below, above = r[lag], r[lag // n], r[lag // n + 1]
            share = np.float32(lag % n / n)
            for row in range(count):
                target[row] = max(
                    target[row] - below[row] - share * (above[row] - below[row]), zero
                )
    return r.T
