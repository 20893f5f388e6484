"""The SVMs of `svm` by dual coordinate ascent, which is the faster way where C is moderate.

Weights are ``w = X'c``, where each row's coefficient has its label's sign or is zero. Each in turn
moves to the maximum of the dual, ``y.c - |c|^2 / 4C - |w|^2 / 2``, for WIDTH tags at once.

The rows share their mean direction v, along which the dual is so steep that plain steps are tiny.
So a step leaves out most of its move along v: the weights are ``X'c + shift v``, and the shift
shrinks after each pass. This is the method of multipliers, and it takes a third of the passes.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tagbag.compiled import inner, kernel
from tagbag.draws import choose
from tagbag.lanes import WIDTH, aligned, load, prefetch, store, zeros

MAX_PASSES = 30
FEW_TAGS = 8  # in the last group; so few are faster one by one than in WIDTH lanes
# Of 2C times the rows' variance, with which the passes grow: for few rows a dim, and for many.
MAX_STIFFNESS = 10, 3
LEAST_GAIN = 1e-4  # of the objective, in a pass; only then is the duality gap worth computing


class _Ascent(NamedTuple):
    """The last axis of the arrays from ``signs`` on is a group of WIDTH tags."""

    table: np.ndarray  # X, or XX'
    gram: bool  # which of those it is
    along: np.ndarray  # (rows,) Xv
    curves: np.ndarray  # (rows,) minus the dual's second derivative along a step
    ridge: float  # 1 / 2C
    left_out: float  # the share of a step's move along v
    signs: np.ndarray  # (groups, rows, WIDTH)
    coefficients: np.ndarray  # (groups, rows, WIDTH)
    model: np.ndarray  # times a row of the table, its score: X'c, or the coefficients themselves
    last_few: np.ndarray  # (tags, dims) the last group's X'c instead, if it has only FEW_TAGS
    shifts: np.ndarray  # (groups, WIDTH)
    gains: np.ndarray  # (groups, WIDTH) twice the dual's rise in this pass
    block: np.ndarray  # (4, WIDTH) scratch: four rows' scores, then their steps
    products: np.ndarray  # (4, 4) scratch: between those rows


@inner
def _score(
    table: np.ndarray, four: np.ndarray, model: np.ndarray, block: np.ndarray, ahead: np.ndarray
) -> None:
    """Meanwhile fetch two of the rows that come next, as they lie anywhere in memory."""
    first, second = ahead[0] * table.shape[1], ahead[1] * table.shape[1]
    p, q, r, s = table[four[0]], table[four[1]], table[four[2]], table[four[3]]
    a = b = c = d = zeros()
    for j in range(len(p)):
        prefetch(table, (second if j & 8 else first) + j)
        values = load(model, j * WIDTH)
        a, b, c, d = a + p[j] * values, b + q[j] * values, c + r[j] * values, d + s[j] * values
    store(block, 0, a)
    store(block, WIDTH, b)
    store(block, 2 * WIDTH, c)
    store(block, 3 * WIDTH, d)


@inner
def _step(state: _Ascent, four: np.ndarray, group: int) -> None:
    block, here = state.block, group * WIDTH
    shift, gain = load(state.shifts, here), load(state.gains, here)
    for i in range(4):
        row, at = four[i], (group * len(state.table) + four[i]) * WIDTH
        sign, old = load(state.signs, at), load(state.coefficients, at)
        score = load(block, i * WIDTH) + state.along[row] * shift
        for j in range(i):
            score = score + state.products[i, j] * load(block, j * WIDTH)
        best = old + (sign - score - state.ridge * old) * (1 / state.curves[row])
        new = sign * max(sign * best, 0)
        step = new - old
        store(state.coefficients, at, new)
        store(block, i * WIDTH, step)
        shift = shift - state.left_out * state.along[row] * step
        gain = gain + state.curves[row] * step * step
    store(state.shifts, here, shift)
    store(state.gains, here, gain)


@inner
def _add_rows(table: np.ndarray, four: np.ndarray, block: np.ndarray, model: np.ndarray) -> None:
    p, q, r, s = table[four[0]], table[four[1]], table[four[2]], table[four[3]]
    a, b = load(block, 0), load(block, WIDTH)
    c, d = load(block, 2 * WIDTH), load(block, 3 * WIDTH)
    for j in range(len(p)):
        store(model, j * WIDTH, load(model, j * WIDTH) + p[j] * a + q[j] * b + r[j] * c + s[j] * d)


@inner
def _score_few(table: np.ndarray, four: np.ndarray, models: np.ndarray, block: np.ndarray) -> None:
    p, q, r, s = table[four[0]], table[four[1]], table[four[2]], table[four[3]]
    for tag in range(len(models)):
        model = models[tag]
        a = b = c = d = np.float32(0)
        for j in range(len(p)):
            value = model[j]
            a, b, c, d = a + p[j] * value, b + q[j] * value, c + r[j] * value, d + s[j] * value
        block[0, tag], block[1, tag], block[2, tag], block[3, tag] = a, b, c, d


@inner
def _add_few(table: np.ndarray, four: np.ndarray, block: np.ndarray, models: np.ndarray) -> None:
    p, q, r, s = table[four[0]], table[four[1]], table[four[2]], table[four[3]]
    for tag in range(len(models)):
        model, a, b, c, d = models[tag], block[0, tag], block[1, tag], block[2, tag], block[3, tag]
        for j in range(len(p)):
            model[j] += p[j] * a + q[j] * b + r[j] * c + s[j] * d


@inner
def _list_products(state: _Ascent, four: np.ndarray) -> None:
    table, products = state.table, state.products
    p, q, r, s = table[four[0]], table[four[1]], table[four[2]], table[four[3]]
    if state.gram:
        qp, rp, rq = q[four[0]], r[four[0]], r[four[1]]
        sp, sq, sr = s[four[0]], s[four[1]], s[four[2]]
    else:
        qp = rp = rq = sp = sq = sr = np.float32(0)
        for j in range(len(p)):
            qp, rp, rq = qp + q[j] * p[j], rp + r[j] * p[j], rq + r[j] * q[j]
            sp, sq, sr = sp + s[j] * p[j], sq + s[j] * q[j], sr + s[j] * r[j]
    products[1, 0], products[2, 0], products[2, 1] = qp, rp, rq
    products[3, 0], products[3, 1], products[3, 2] = sp, sq, sr


@kernel
def _one_pass(state: _Ascent, order: np.ndarray) -> None:
    """Step each row in turn. Four rows share each reading of the model."""
    for at in range(len(order)):
        four, following = order[at], order[(at + 1) % len(order)]
        _list_products(state, four)
        for group in range(len(state.signs)):
            few = len(state.last_few) > 0 and group == len(state.signs) - 1
            if few:
                _score_few(state.table, four, state.last_few, state.block)
            else:
                ahead = following[2 * (group % 2) :]
                _score(state.table, four, state.model[group], state.block, ahead)
            _step(state, four, group)
            if few:
                _add_few(state.table, four, state.block, state.last_few)
            elif not state.gram:
                _add_rows(state.table, four, state.block, state.model[group])


@lru_cache(16)
def _orders(rows: int) -> np.ndarray:
    """Return orders of the rows, in fours. In one fixed order the ascent would be much slower."""
    orders = choose(["ascent"], range(6), rows, rows)
    return orders.take(range(rows + -rows % 4), 1, mode="wrap").reshape(len(orders), -1, 4)


def _by_tag(grouped: np.ndarray, tags: int) -> np.ndarray:
    return grouped.swapaxes(0, 1).reshape(grouped.shape[1], -1)[:, :tags]


def ascend(
    table: np.ndarray, gram: bool, signs: np.ndarray, C: float, gap: float
) -> np.ndarray | None:
    """Solve for (rows, tags) ``signs`` to a relative duality ``gap``, or give up and return None.

    If the float32 ``table`` is the rows' ``gram`` matrix, return the (rows, tags) coefficients.
    If it is the rows themselves, return the (dims, tags) weights.
    """
    (rows, tags), dims, ridge = signs.shape, table.shape[1], 1 / (2 * C)
    mean = np.full(rows, 1 / rows, np.float32)
    mean = mean if gram else mean @ table
    along = table @ mean
    length = np.sqrt(max(along.mean(), np.float32(1e-30)))
    direction, along = mean / length, along / length
    norms = table.diagonal() if gram else np.vecdot(table, table)
    shared = float(along @ along) / rows
    variance = float(norms.mean()) - shared
    if not 1e-3 * shared < variance < MAX_STIFFNESS[rows > 4 * dims] * ridge:
        return None
    left_out = max(1 - max(0.04, 20 / rows) * (ridge + variance) / shared, 0.0)
    curves = norms - left_out * along**2 + ridge

    groups = -(-tags // WIDTH)
    grouped, coefficients = aligned(2, groups, rows, WIDTH)
    for group in range(groups):
        part = signs[:, group * WIDTH :][:, :WIDTH]
        grouped[group, :, : part.shape[1]] = part
    model = coefficients if gram else aligned(groups, dims, WIDTH)
    last_few = aligned(0 if gram or tags % WIDTH > FEW_TAGS else tags % WIDTH, dims)
    shifts, gains, total = aligned(3, groups, WIDTH)
    arrays = grouped, coefficients, model, last_few, shifts, gains, aligned(4, WIDTH), aligned(4, 4)
    state, orders = _Ascent(table, gram, along, curves, ridge, left_out, *arrays), _orders(rows)
    for done in range(MAX_PASSES):
        gains[:] = 0
        _one_pass(state, orders[done % len(orders)])
        total += gains
        if (gains <= LEAST_GAIN * total).all():
            model[-1, :, : len(last_few)] = last_few.T
            solution = _by_tag(model, tags) + direction[:, None] * shifts.ravel()[:tags]
            if _gap_holds(state, signs, table @ solution, gap):
                return solution
        if done == 4 and gains.sum() > 0.05 * total.sum():
            break  # at this pace the passes would run out
        shifts *= left_out
    return None


def _gap_holds(state: _Ascent, signs: np.ndarray, scores: np.ndarray, gap: float) -> bool:
    def dots(first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return np.einsum("ij,ij->j", first, second).astype(float)

    tags = signs.shape[1]
    found, shift = _by_tag(state.coefficients, tags), state.shifts.ravel()[:tags]
    slack, overlap = np.maximum(1 - signs * scores, 0), shift * (state.along @ found)
    size = dots(found, scores) - overlap  # |X'c|^2
    primal = (size + 2 * overlap + shift**2 + dots(slack, slack) / state.ridge) / 2
    dual = dots(signs, found) - (state.ridge * dots(found, found) + size) / 2
    return bool((np.abs(primal - dual) <= gap * primal).all())
