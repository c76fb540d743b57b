"""A dense simplex method for matrix games, in floating point.

The row player's LP is: maximise v, where the slacks s = xA - v and the probabilities x are not
negative and x sums to 1. Probability i is labelled i, and slack j is labelled m + j.

The tableau has a row for each of the m variables held at zero and a column for each of the n others,
and says how fast each of the latter grows with each of the former. Row m holds their present values.
Column n is v; negated, it is also the column player's strategy.
"""

from typing import NamedTuple

import numpy as np

from gametheory._runtime.deferring import compiled_form_of, deferred_helper, deferred_kernel, multiply_add
from gametheory._runtime.kernel import allocating_helper, helper
from gametheory._runtime.lanes import VECTOR_BYTES, load, spread, store, total, where, width
from gametheory.matrix.types import Floats, Integers

QUICK_CELLS = 30_000  # up to here a game is solved in one uninterrupted call
SCALED_RANGE = 4.0  # the range of the scaled payoffs
PIVOT_TOLERANCE = 4e-14  # scaled numbers below this may be rounding error
LEAST_PROBABILITY = 1e-16  # smaller ones are rounding error
_CACHED_CELLS = 4000  # a tableau up to this size fits in the nearest cache


class Tableau(NamedTuple):
    cells: Floats  # with rows padded to whole vectors
    labels: Integers  # each row's variable, and then each column's
    multipliers: Floats  # how much of the pivot row comes off each row
    squared_lengths: Floats  # of each row, for the steepest-edge rule; kept only in a tableau that is not cached
    shortlist: Integers  # the rows or the columns that a pivot could take


class Extremes(NamedTuple):
    """`most` is NaN if any payoff is not finite."""

    maximin_row: int
    maximin: float
    least: float
    most: float


class Bounds(NamedTuple):
    lower: float
    upper: float


@allocating_helper
def blank_tableau(m: int, n: int, dtype: type[np.floating]) -> Tableau:
    both, indices = np.empty(2 * (m + 1), dtype), np.empty(2 * (m + n), np.int64)
    multipliers, squared_lengths = both[: m + 1], both[m + 1 :]
    lanes = VECTOR_BYTES // multipliers.itemsize
    padded = (n // lanes + 1) * lanes
    memory = np.zeros((m + 1) * padded + lanes, dtype)
    start = -np.int64(memory.ctypes.data) % VECTOR_BYTES // memory.itemsize  # so that no vector straddles cache lines
    cells = memory[start : start + (m + 1) * padded].reshape((m + 1, padded))
    return Tableau(cells, indices[: m + n], multipliers, squared_lengths, indices[m + n :])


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


@deferred_helper
def extremes_of(payoffs: Floats) -> Extremes:
    """The row with the best worst case, that worst case, and the least and the greatest payoff."""
    maximin_row, maximin, least, most, zero_or_nan = 0, -np.inf, np.inf, -np.inf, 0.0
    for i in range(payoffs.shape[0]):
        worst, best, zero = np.inf, -np.inf, 0.0
        for j in range(payoffs.shape[1]):
            worst, best = min(worst, payoffs[i, j]), max(best, payoffs[i, j])
            zero += 0.0 * payoffs[i, j]
        maximin_row, maximin = where(worst > maximin, i, maximin_row), max(maximin, worst)
        least, most, zero_or_nan = min(least, worst), max(most, best), zero_or_nan + zero
    return Extremes(maximin_row, float(maximin), float(least), float(most + zero_or_nan))


@deferred_helper
def initialise_tableau(payoffs: Floats, maximin_row: int, scale: float, tableau: Tableau) -> None:
    """Fill `tableau` for the pure strategy `maximin_row`. Only differences enter, so an offset costs no digits."""
    cells, labels = tableau.cells, tableau.labels
    m, n = payoffs.shape
    reply = 0
    for j in range(n):
        reply = where(payoffs[maximin_row, j] < payoffs[maximin_row, reply], j, reply)
    maximin = payoffs[maximin_row, reply]
    for i in range(m):
        own = payoffs[i, reply]
        for j in range(n):
            cells[i, j] = ((payoffs[i, j] - own) - (payoffs[maximin_row, j] - maximin)) * scale
        cells[i, reply], cells[i, n] = -1.0, (own - maximin) * scale
    for j in range(n):
        cells[maximin_row, j], cells[m, j] = 1.0, (payoffs[maximin_row, j] - maximin) * scale
    cells[maximin_row, reply], cells[maximin_row, n], cells[m, reply], cells[m, n] = 0.0, -1.0, 1.0, 0.0
    for label in range(m + n):
        labels[label] = label
    labels[maximin_row], labels[m + reply] = m + reply, maximin_row


@deferred_helper
def pivot_to_optimum(tableau: Tableau, tolerance: float, pivots: int) -> bool:
    """Pivot until v can rise no more, `pivots` times at most, and say whether it got there."""
    cells, labels, multipliers, squared_lengths = tableau[:4]
    m = len(cells) - 1
    n = len(labels) - m
    if cells.size > _CACHED_CELLS:
        _clear(multipliers)
        _eliminate(cells, multipliers, squared_lengths, m, 1.0)
    for _ in range(pivots):
        row = _steepest_row(tableau, m, n, tolerance)
        column = -1 if row < 0 else _first_to_reach_zero(tableau, m, n, row, tolerance)
        if column < 0:
            return True
        labels[row], labels[m + column] = labels[m + column], labels[row]
        cells[m, column] = max(cells[m, column], 0.0)
        inverse = 1.0 / cells[row, column]
        for i in range(m + 1):
            multipliers[i], cells[i, column] = cells[i, column], 0.0
        multipliers[row], cells[row, column] = 0.0, 1.0
        _eliminate(cells, multipliers, squared_lengths, row, inverse)
    return False


@helper
def _steepest_row(tableau: Tableau, m: int, n: int, tolerance: float) -> int:
    """The one with the greatest gain for the distance moved, or -1 if none gains.

    The rows that gain are listed first, since a branch on each would often be mispredicted.
    """
    cells, shortlist = tableau.cells, tableau.shortlist
    row, steepest, count = -1, 0.0, 0
    for i in range(m):
        shortlist[count] = i
        count += cells[i, n] > tolerance
    for k in range(count):
        i = shortlist[k]
        slope = cells[i, n] * cells[i, n] / (1.0 + _squared_length(cells, tableau.squared_lengths, i))
        row, steepest = where(slope > steepest, i, row), max(steepest, slope)
    return row


@helper
def _first_to_reach_zero(tableau: Tableau, m: int, n: int, row: int, tolerance: float) -> int:
    """The ratio test, which gives a column or -1. The tolerance settles near-ties for the larger pivot."""
    cells, shortlist = tableau.cells, tableau.shortlist
    column, fastest, count = -1, 0.0, 0
    for j in range(n):
        shortlist[count] = j
        count += -cells[row, j] > 100.0 * tolerance
    for k in range(count):
        j = shortlist[k]
        rate = -cells[row, j] / (max(cells[m, j], 0.0) + tolerance)
        column, fastest = where(rate > fastest, j, column), max(fastest, rate)
    return column


def _squared_length(cells: Floats, squared_lengths: Floats, row: int) -> float:
    """It rounds just as the vectors below do, since the last bit can choose between optimal strategies."""
    lanes = VECTOR_BYTES // cells.itemsize
    squares = np.zeros(lanes)
    for part in cells[row].reshape(-1, lanes):
        squares = multiply_add(part, part, squares)
    while lanes := lanes // 2:
        squares = squares[:lanes] + squares[lanes:]
    return squares[0]


@compiled_form_of(_squared_length)
def _squared_length_in_lanes(cells: Floats, squared_lengths: Floats, row: int) -> float:
    if cells.size > _CACHED_CELLS:
        return squared_lengths[row]
    squares = spread(0.0, cells)
    for j in range(0, cells.shape[1], width(cells)):
        part = load(cells, (row, j))
        squares += part * part
    return total(squares)


def _eliminate(cells: Floats, multipliers: Floats, squared_lengths: Floats, row: int, inverse: float) -> None:
    """Scale `row` by `inverse`, and take a multiple of it from each row. This too rounds as the vectors do."""
    cells[row] *= inverse
    cells[:] = multiply_add(-multipliers[:, None], cells[row], cells)


@compiled_form_of(_eliminate)
def _eliminate_in_lanes(cells: Floats, multipliers: Floats, squared_lengths: Floats, row: int, inverse: float) -> None:
    """A cached tableau goes quicker by columns. Any other is measured on the way, to spare a second pass."""
    if cells.size <= _CACHED_CELLS:
        for j in range(0, cells.shape[1], width(cells)):
            part = load(cells, (row, j)) * inverse
            store(cells, (row, j), part)
            for i in range(len(cells)):
                store(cells, (i, j), load(cells, (i, j)) - multipliers[i] * part)
        return
    for j in range(0, cells.shape[1], width(cells)):
        store(cells, (row, j), load(cells, (row, j)) * inverse)
    for i in range(len(cells)):
        factor, squares = multipliers[i], spread(0.0, cells)
        for j in range(0, cells.shape[1], width(cells)):
            part = load(cells, (i, j)) - factor * load(cells, (row, j))
            store(cells, (i, j), part)
            squares += part * part
        squared_lengths[i] = total(squares)


@deferred_helper
def read_strategies(tableau: Tableau, row: Floats, col: Floats) -> None:
    cells, labels = tableau.cells, tableau.labels
    m, n = len(row), len(col)
    _clear(row)
    _clear(col)
    for j in range(n):
        if labels[m + j] < m:
            row[labels[m + j]] = cells[m, j]
    for i in range(m):
        if labels[i] >= m:
            col[labels[i] - m] = -cells[i, n]


@deferred_helper
def certify(payoffs: Floats, centre: float, row: Floats, col: Floats, sums: Floats) -> Bounds:
    """Make `row` and `col` true distributions, and return what they guarantee, less `centre`."""
    m, n = payoffs.shape
    if not (_normalise(row) and _normalise(col)):
        return Bounds(-np.inf, np.inf)
    lower, upper = np.inf, -np.inf
    _clear(sums)
    for i in range(m):
        conceded, weight = 0.0, row[i]
        for j in range(n):
            payoff = payoffs[i, j] - centre
            conceded += payoff * col[j]
            sums[j] += payoff * weight
        upper = max(upper, conceded)
    for j in range(n):
        lower = min(lower, sums[j])
    return Bounds(float(lower), float(upper))


@helper
def _clear(numbers: Floats) -> None:
    """Assigning to a slice takes much longer to compile."""
    for i in range(len(numbers)):
        numbers[i] = 0.0


@helper
def _normalise(weights: Floats) -> bool:
    mass = 0.0
    for i in range(len(weights)):
        weights[i] = where(weights[i] > LEAST_PROBABILITY, weights[i], 0.0)
        mass += weights[i]
    for i in range(len(weights)):
        weights[i] /= mass
    return 0.0 < mass < np.inf


@helper
def run_simplex(payoffs: Floats, tableau: Tableau, row: Floats, col: Floats, sums: Floats) -> Bounds:
    """Solve a game into `row` and `col` and return the bounds on V, or NaNs if they are too far apart."""
    maximin_row, maximin, least, most = extremes_of(payoffs)
    if not most - least < np.inf:
        return Bounds(np.nan, np.nan)
    initialise_tableau(payoffs, maximin_row, scale_for(least, most), tableau)
    pivot_to_optimum(tableau, PIVOT_TOLERANCE, pivot_limit(len(row), len(col)))
    read_strategies(tableau, row, col)
    lower, upper = certify(payoffs, maximin, row, col, sums)
    if upper - lower <= allowed_gap(least, most):
        return Bounds(maximin + min(lower, upper), maximin + upper)
    return Bounds(np.nan, np.nan)


@helper
def scale_for(least: float, most: float) -> float:
    """The factor that brings the payoffs to the size of probabilities."""
    return SCALED_RANGE / max(most - least, 1e-300)


@deferred_kernel
def run_simplex_once(payoffs: Floats, row: Floats, col: Floats) -> tuple[float, float]:
    """`run_simplex` for Python, to which a plain pair is quicker to return than a named one."""
    m, n = payoffs.shape
    lower, upper = run_simplex(payoffs, blank_tableau(m, n, np.float64), row, col, np.empty(n))
    return lower, upper


@deferred_kernel
def run_simplex_many(stack: Floats, rows: Floats, cols: Floats, lower: Floats, upper: Floats) -> None:
    """`run_simplex` on each game of a stack."""
    _, m, n = stack.shape
    tableau, sums = blank_tableau(m, n, np.float64), np.empty(n)
    for k in range(len(stack)):
        lower[k], upper[k] = run_simplex(stack[k], tableau, rows[k], cols[k], sums)
