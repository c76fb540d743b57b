"""The equilibrium of a bare array of payoffs, in floats or in fractions.

A game that is large, or that the quick simplex method missed, is refined until its answer is proved. A basis is a
square submatrix: the rows that are played and the columns that hold them to V. Each round recomputes everything about
it from the original payoffs, so rounding errors do not add up.
"""

import contextlib
import itertools
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gametheory.errors import LimitError
from gametheory.matrix.payoffs import as_floats, as_whole_numbers
from gametheory.matrix.simplex import (
    PIVOT_TOLERANCE,
    QUICK_CELLS,
    Tableau,
    allowed_gap,
    blank_tableau,
    certify,
    extremes_of,
    initialise_tableau,
    pivot_limit,
    pivot_to_optimum,
    read_strategies,
    run_simplex_once,
    scale_for,
)
from gametheory.matrix.types import Floats, Number, Numbers

MAX_EXACT_CELLS = 1_000_000

_PIVOTS_A_ROUND = 100
_THIN = 500  # columns a row
_ROUNDS_OF_COLUMNS = 30
_CELLS_BETWEEN_INTERRUPTS = 50_000_000
_SINGLE_PRECISION_FROM = 200  # rows and columns: from here, half the memory traffic repays a second round


class Equilibrium(NamedTuple):
    row: Floats
    col: Floats
    lower: float
    upper: float


class ExactEquilibrium(NamedTuple):
    value: Fraction
    row: Numbers
    col: Numbers


def solve_floats(payoffs: Floats) -> Equilibrium:
    """Both strategies and both bounds, for finite 64-bit floats in C order."""
    if payoffs.size <= QUICK_CELLS:
        m, n = payoffs.shape
        row, col = np.empty(m), np.empty(n)
        lower, upper = run_simplex_once(payoffs, row, col)
        if lower <= upper:
            return Equilibrium(row, col, lower, upper)
    return solve_with_refinement(payoffs)


def solve_fractions(payoffs: Numbers) -> ExactEquilibrium:
    """The method stops only when it has checked, on the whole matrix, that both strategies secure V."""
    from gametheory.matrix.rational import solve_rational  # FLINT is slow to import

    check_exact_size(payoffs)
    whole, unit = as_whole_numbers(payoffs)
    centred = whole - whole.min(axis=1).max()
    basis, _ = find_basis((centred / (np.abs(centred).max() or 1)).astype(np.float64))
    value, row, col = solve_rational(whole, *map(list, basis))
    return ExactEquilibrium(value / unit, np.array(row), np.array(col))


def value_of(payoffs: Numbers, exact: bool) -> Number:
    if exact:
        return solve_fractions(payoffs).value
    floats, offset = as_floats(payoffs)
    solved = solve_floats(floats)
    return offset + (solved.lower + (solved.upper - solved.lower) / 2)


def check_exact_size(payoffs: Numbers) -> None:
    if payoffs.size > MAX_EXACT_CELLS:
        raise LimitError(f"exact arithmetic is limited to {MAX_EXACT_CELLS:,} cells, not {payoffs.size:,}")


class _Plan(NamedTuple):
    dtype: type[np.floating]
    tolerance: float
    perturbation: float
    rounds: int


_PLANS = (
    _Plan(np.float32, tolerance=2e-6, perturbation=1e-3, rounds=4),
    _Plan(np.float64, tolerance=PIVOT_TOLERANCE, perturbation=0.0, rounds=8),
    _Plan(np.float64, tolerance=PIVOT_TOLERANCE, perturbation=1e-6, rounds=50),
)


class Basis(NamedTuple):
    rows: NDArray[np.int64]
    cols: NDArray[np.int64]

    def flipped(self) -> "Basis":
        return Basis(self.cols, self.rows)


class Candidate(NamedTuple):
    """A basis with its strategies, which are yet to be checked."""

    basis: Basis
    row: Floats
    col: Floats


def solve_with_refinement(payoffs: Floats) -> Equilibrium:
    """Solve in floating point if that can be proved right, and exactly if not."""
    basis, answer = find_basis(payoffs)
    if answer is not None:
        return answer
    from gametheory.matrix.rational import solve_rational  # FLINT is slow to import and seldom needed

    value, row, col = solve_rational(np.vectorize(Fraction, [object])(payoffs), *map(list, basis))
    answer, _ = prove(payoffs, np.array(row, float), np.array(col, float), float(value))
    return answer


def prove(payoffs: Floats, row: Floats, col: Floats, centre: float) -> tuple[Equilibrium, float]:
    """The strategies with their bounds, and the gap between the bounds before they are rounded."""
    # Halved, the differences from the centre cannot overflow.
    unit = 2.0 if abs(centre) > 1e290 else 1.0
    shrunk = payoffs if unit == 1.0 else payoffs / unit
    lower, upper = certify(shrunk, centre / unit, row, col, np.empty(len(col)))
    bounds = ((centre / unit + bound) * unit for bound in (min(lower, upper), upper))
    return Equilibrium(row, col, *bounds), (upper - lower) * unit


def find_basis(payoffs: Floats) -> tuple[Basis, Equilibrium | None]:
    """The best basis that floating point can find, and its answer if the bounds are close enough."""
    m, n = payoffs.shape
    if m > 2 * n:  # long rows fill the vectors
        basis, answer = find_basis(np.negative(payoffs.T, order="C"))
        return basis.flipped(), answer and Equilibrium(answer.col, answer.row, 0.0 - answer.upper, 0.0 - answer.lower)
    maximin_row, maximin, least, most = extremes_of(payoffs)
    if most - least == np.inf:
        basis, _ = find_basis(payoffs / 4)
        return basis, None
    if n > _THIN * m and (found := _by_column_generation(payoffs)):
        answer, gap = prove(payoffs, found.row, found.col, maximin)
        if gap <= allowed_gap(least, most):
            return found.basis, answer
    closest, smallest_gap = Basis(np.array([maximin_row]), np.array([payoffs[maximin_row].argmin()])), np.inf
    for basis, row, col in _candidate_bases(payoffs, maximin_row, maximin, scale_for(least, most)):
        answer, gap = prove(payoffs, row.copy(), col.copy(), maximin)
        if gap <= allowed_gap(least, most):
            return basis, answer
        if gap < smallest_gap:
            closest, smallest_gap = basis, gap
    return closest, None


def _by_column_generation(payoffs: Floats) -> Candidate | None:
    """At most m columns are played, so solve a few, add the best replies among the rest, and repeat."""
    m, n = payoffs.shape
    cols = np.arange(0, n, n // (8 * m))
    for _ in range(_ROUNDS_OF_COLUMNS):
        basis, answer = find_basis(payoffs.take(cols, axis=1))
        if answer is None:
            break
        replies = answer.row @ payoffs
        better = np.flatnonzero(replies < replies[cols].min())
        if not len(better):
            col = np.bincount(cols, answer.col, n).astype(float)
            return Candidate(Basis(basis.rows, cols[basis.cols]), answer.row, col)
        cols = np.append(cols, better[replies[better].argsort()[: 8 * m]])
    return None


def _candidate_bases(payoffs: Floats, maximin_row: int, maximin: float, scale: float) -> Iterator[Candidate]:
    """Bases with their strategies, at ever greater cost."""
    m, n = payoffs.shape
    for plan in _PLANS:
        if plan.dtype is np.float32 and min(m, n) < _SINGLE_PRECISION_FROM:
            continue
        tableau = blank_tableau(m, n, plan.dtype)
        initialise_tableau(payoffs, maximin_row, scale, tableau)
        tableau.cells[m, :n] += _perturbation(n, plan.perturbation)
        basis, _ = pivot(tableau, plan.tolerance, pivot_limit(m, n))
        row, col = np.empty(m), np.empty(n)
        read_strategies(tableau, row, col)
        yield Candidate(basis, row, col)
        with contextlib.suppress(np.linalg.LinAlgError):  # a singular basis ends this plan
            yield from itertools.islice(_refinements((payoffs - maximin) * scale, basis), plan.rounds)


def _refinements(payoffs: Floats, basis: Basis) -> Iterator[Candidate]:
    flipped = False
    while True:
        row, col = basic_strategies(payoffs, basis)
        yield Candidate(basis.flipped(), col, row) if flipped else Candidate(basis, row, col)
        gains = np.delete(payoffs @ col, basis.rows) - row @ payoffs @ col
        if max(-col.min(), gains.max(initial=0)) <= PIVOT_TOLERANCE:  # only the other player has a pivot to make
            payoffs, basis, row, col, flipped = -payoffs.T, basis.flipped(), col, row, not flipped
        basis, finished = pivot(tableau_at(payoffs, basis, row, col), PIVOT_TOLERANCE, _PIVOTS_A_ROUND)
        # Pivoting to the end for one player leaves the other's strategy feasible, so they take turns.
        if finished:
            payoffs, basis, flipped = -payoffs.T, basis.flipped(), not flipped


def _perturbation(count: int, most: float) -> Floats:
    """Small random amounts, to break the ties that lead to stalls and small pivots."""
    return np.random.default_rng(count).uniform(0, most, count) if most else np.zeros(count)


def pivot(tableau: Tableau, tolerance: float, limit: int) -> tuple[Basis, bool]:
    """The basis after at most `limit` pivots, and whether it is optimal."""
    m = len(tableau.cells) - 1
    batch = min(limit, 1 + _CELLS_BETWEEN_INTERRUPTS // tableau.cells.size)
    finished = any(pivot_to_optimum(tableau, tolerance, batch) for _ in range(0, limit, batch))
    held, free = tableau.labels[:m], tableau.labels[m:]
    return Basis(free[free < m], held[held >= m] - m), finished


def _bordered(block: Floats) -> Floats:
    """`block` with a column for the sum of the probabilities and a row for v."""
    bordered = np.zeros((len(block) + 1, len(block) + 1))
    bordered[:-1, :-1], bordered[:-1, -1], bordered[-1, :-1] = block, 1, -1
    return bordered


def condition_of(payoffs: Floats, basis: Basis) -> float:
    """By how much solving for `basis` may magnify rounding errors."""
    return float(np.linalg.cond(_bordered(payoffs[np.ix_(*basis)])))


def basic_strategies(payoffs: Floats, basis: Basis) -> tuple[Floats, Floats]:
    """The weights, perhaps negative, that leave each player indifferent within the basis."""
    system, unit = _bordered(payoffs[np.ix_(*basis)]), np.eye(1, len(basis.rows) + 1, len(basis.rows))[0]
    row, col = np.zeros(payoffs.shape[0]), np.zeros(payoffs.shape[1])
    row[basis.rows] = np.linalg.solve(system.T, unit)[:-1]
    col[basis.cols] = -np.linalg.solve(system, unit)[:-1]
    return row, col


def tableau_at(payoffs: Floats, basis: Basis, row: Floats, col: Floats) -> Tableau:
    """The tableau of `basis`, with the row player's negative variables raised above zero."""
    m, n = payoffs.shape
    k = len(basis.rows)
    rows, cols = np.delete(np.arange(m), basis.rows), np.delete(np.arange(n), basis.cols)
    inverse = np.linalg.inv(_bordered(payoffs[np.ix_(*basis)]))
    across = inverse @ np.vstack([payoffs[np.ix_(basis.rows, cols)], -np.ones(n - k)])
    solved = np.hstack([inverse[:, :k], across])
    tableau = blank_tableau(m, n, np.float64)
    cells = tableau.cells
    cells[:k, :n] = solved[:k]
    cells[k:m, :n] = -(payoffs[np.ix_(rows, basis.cols)] @ solved[:k] + solved[k])
    cells[k:m, k:n] += payoffs[np.ix_(rows, cols)]
    against_cols, against_rows = row @ payoffs, payoffs @ col
    value = against_cols @ col
    values = np.concatenate([row[basis.rows], against_cols[cols] - value])
    cells[m, :n] = np.maximum(values, 0) + _perturbation(n, PIVOT_TOLERANCE)
    cells[:m, n] = np.concatenate([-col[basis.cols], against_rows[rows] - value])
    tableau.labels[:] = np.concatenate([m + basis.cols, rows, basis.rows, m + cols])
    return tableau
