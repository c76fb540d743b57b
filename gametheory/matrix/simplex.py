"""A dense simplex method for matrix games, in floating point.

The row player's LP is: maximise v, where the slacks s = xA - v and the probabilities x are not
negative and x sums to 1. Probability i is labelled i, and slack j is labelled m + j.

The tableau has a row for each of the m variables held at zero and a column for each of the n others,
and says how fast each of the latter grows with each of the former. Row m holds their present values.
Column n is v; negated, it is also the column player's strategy.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gametheory.jit.kernel import allocating_helper, helper, kernel
from gametheory.jit.lanes import VECTOR_BYTES, load, spread, store, total, where, width

Floats = NDArray[np.floating]

QUICK_CELLS = 30_000  # up to here a game is solved in one uninterrupted call
SPAN = 4.0  # the range of the scaled payoffs
NOISE = 4e-14  # scaled numbers below this may be rounding error
DUST = 1e-16  # and so may probabilities below this


class Tableau(NamedTuple):
    """The numbers, with rows padded to whole vectors, and each row's and then each column's label."""

    cells: Floats
    labels: NDArray[np.int64]
    scratch: Floats


@allocating_helper
def blank_tableau(m: int, n: int, dtype: type[np.floating]) -> Tableau:
    scratch = np.empty((2, m + 1), dtype)
    lanes = VECTOR_BYTES // scratch.itemsize
    return Tableau(np.zeros((m + 1, (n // lanes + 1) * lanes), dtype), np.empty(m + n, np.int64), scratch)


@helper
def allowed_gap(least: float, most: float) -> float:
    """How far apart the bounds on V may be, for payoffs from `least` to `most`.

    It is half of what is promised, which leaves room for the rounding in anyone else's check.
    """
    return 0.5e-9 * min(1.0, most - least) + (0.5e-13 * most - 0.5e-13 * least)


@helper
def pivot_limit(m: int, n: int) -> int:
    """Far more pivots than a game of this shape needs, unless rounding has made the method cycle."""
    return 100 + 40 * min(m, n)


@kernel
def survey(payoffs: Floats) -> tuple[int, float, float, float]:
    """The row with the best worst case, that worst case, and the least and the greatest payoff."""
    safest, floor, least, most, poison = 0, -np.inf, np.inf, -np.inf, 0.0
    for i in range(payoffs.shape[0]):
        worst, best, zero = np.inf, -np.inf, 0.0
        for j in range(payoffs.shape[1]):
            worst, best = min(worst, payoffs[i, j]), max(best, payoffs[i, j])
            zero += 0.0 * payoffs[i, j]
        safest, floor = where(worst > floor, i, safest), max(floor, worst)
        least, most, poison = min(least, worst), max(most, best), poison + zero
    # A NaN or an infinity anywhere turns the greatest payoff into NaN.
    return safest, floor, least, most + poison


@kernel
def start(payoffs: Floats, safest: int, scale: float, tableau: Tableau) -> None:
    """Fill `tableau` for the pure strategy `safest`. Only differences enter, so an offset costs no digits."""
    cells, labels, _ = tableau
    m, n = payoffs.shape
    reply = 0
    for j in range(n):
        reply = where(payoffs[safest, j] < payoffs[safest, reply], j, reply)
    floor = payoffs[safest, reply]
    for i in range(m):
        own = payoffs[i, reply]
        for j in range(n):
            cells[i, j] = ((payoffs[i, j] - own) - (payoffs[safest, j] - floor)) * scale
        cells[i, reply], cells[i, n] = -1.0, (own - floor) * scale
    for j in range(n):
        cells[safest, j], cells[m, j] = 1.0, (payoffs[safest, j] - floor) * scale
    cells[safest, reply], cells[safest, n], cells[m, reply], cells[m, n] = 0.0, -1.0, 1.0, 0.0
    for label in range(m + n):
        labels[label] = label
    labels[safest], labels[m + reply] = m + reply, safest


@kernel
def improve(tableau: Tableau, noise: float, pivots: int) -> bool:
    """Pivot until v can rise no more, `pivots` times at most, and say whether it got there."""
    cells, labels, scratch = tableau
    m = len(cells) - 1
    n = len(labels) - m
    scratch[0, :] = 0.0
    _eliminate(cells, scratch, m)
    for _ in range(pivots):
        # Steepest edge: the greatest gain for the distance moved.
        row, steepest = -1, 0.0
        for i in range(m):
            gain = cells[i, n]
            slope = where(gain > noise, gain * gain / (1.0 + scratch[1, i]), 0.0)
            row, steepest = where(slope > steepest, i, row), max(steepest, slope)
        # The first variable to reach zero. The noise settles near-ties for the larger pivot.
        column, fastest = -1, 0.0
        for j in range(n):
            fall = -cells[row, j]
            rate = where(fall > 100.0 * noise, fall / (max(cells[m, j], 0.0) + noise), 0.0)
            column, fastest = where(rate > fastest, j, column), max(fastest, rate)
        if row < 0 or column < 0:
            return True
        labels[row], labels[m + column] = labels[m + column], labels[row]
        cells[m, column] = max(cells[m, column], 0.0)
        inverse = 1.0 / cells[row, column]
        for i in range(m + 1):
            scratch[0, i], cells[i, column] = cells[i, column], 0.0
        scratch[0, row], cells[row, column] = 0.0, 1.0
        for j in range(0, cells.shape[1], width(cells)):
            store(cells, (row, j), load(cells, (row, j)) * inverse)
        _eliminate(cells, scratch, row)
    return False


@helper
def _eliminate(cells: Floats, scratch: Floats, row: int) -> None:
    """Take `scratch[0, i]` times `row` from each row i, and leave its squared length in `scratch[1, i]`."""
    for i in range(len(cells)):
        factor, squares = scratch[0, i], spread(0.0, cells)
        for j in range(0, cells.shape[1], width(cells)):
            part = load(cells, (i, j)) - factor * load(cells, (row, j))
            store(cells, (i, j), part)
            squares += part * part
        scratch[1, i] = total(squares)


@kernel
def read_strategies(tableau: Tableau, row: Floats, col: Floats) -> None:
    cells, labels, _ = tableau
    m, n = len(row), len(col)
    row[:], col[:] = 0.0, 0.0
    for j in range(n):
        if labels[m + j] < m:
            row[labels[m + j]] = cells[m, j]
    for i in range(m):
        if labels[i] >= m:
            col[labels[i] - m] = -cells[i, n]


@kernel
def certify(payoffs: Floats, centre: float, row: Floats, col: Floats, sums: Floats) -> tuple[float, float]:
    """Make `row` and `col` true distributions, and return what they guarantee, less `centre`."""
    m, n = payoffs.shape
    if not (_normalise(row) and _normalise(col)):
        return -np.inf, np.inf
    lower, upper = np.inf, -np.inf
    sums[:n] = 0.0
    for i in range(m):
        conceded, weight = 0.0, row[i]
        for j in range(n):
            payoff = payoffs[i, j] - centre
            conceded += payoff * col[j]
            sums[j] += payoff * weight
        upper = max(upper, conceded)
    for j in range(n):
        lower = min(lower, sums[j])
    return lower, upper


@helper
def _normalise(weights: Floats) -> bool:
    mass = 0.0
    for i in range(len(weights)):
        weights[i] = where(weights[i] > DUST, weights[i], 0.0)
        mass += weights[i]
    for i in range(len(weights)):
        weights[i] /= mass
    return 0.0 < mass < np.inf


@helper
def attempt(payoffs: Floats, tableau: Tableau, row: Floats, col: Floats, sums: Floats) -> tuple[float, float]:
    """Solve a game into `row` and `col` and return the bounds on V, or NaNs if they are too far apart."""
    safest, floor, least, most = survey(payoffs)
    if not most - least < np.inf:
        return np.nan, np.nan
    start(payoffs, safest, scale_for(least, most), tableau)
    improve(tableau, NOISE, pivot_limit(len(row), len(col)))
    read_strategies(tableau, row, col)
    lower, upper = certify(payoffs, floor, row, col, sums)
    if upper - lower <= allowed_gap(least, most):
        return floor + min(lower, upper), floor + upper
    return np.nan, np.nan


@helper
def scale_for(least: float, most: float) -> float:
    """The factor that brings the payoffs to the size of probabilities."""
    return SPAN / max(most - least, 1e-300)


@kernel
def attempt_many(stack: Floats, rows: Floats, cols: Floats, bounds: Floats) -> None:
    _, m, n = stack.shape
    tableau, sums = blank_tableau(m, n, np.float64), np.empty(n)
    for k in range(len(stack)):
        bounds[k, 0], bounds[k, 1] = attempt(stack[k], tableau, rows[k], cols[k], sums)
