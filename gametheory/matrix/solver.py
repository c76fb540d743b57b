"""`solve` and `solve_many`: choose our own method or another library's, and return only proved answers."""

import functools
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from gametheory._runtime.deferring import deferred_kernel
from gametheory._runtime.kernel import kernel
from gametheory._runtime.threads import in_slices
from gametheory.errors import GameError, SolverError
from gametheory.matrix.batches import Batch, flattened, naming_game
from gametheory.matrix.conversion import GameLike, as_game
from gametheory.matrix.equilibria import Equilibrium, prove, solve_floats, solve_fractions
from gametheory.matrix.game import MatrixGame
from gametheory.matrix.payoffs import EXACT_IN_FLOAT, as_floats, check_shape, fits_floats
from gametheory.matrix.simplex import QUICK_CELLS, allowed_gap, extremes_of, run_simplex_many, run_simplex_once
from gametheory.matrix.solution import Solution, Solutions
from gametheory.matrix.types import Floats, Indices, Number, Numbers

if TYPE_CHECKING:
    import cvxpy

_Library = Callable[[Floats], tuple[Floats, Floats]]

_CELLS_A_SLICE = 200_000
_FLOAT, _INTEGER = np.dtype(float), np.dtype(int)

# All three end in HiGHS, whose tolerances are absolute and which drops entries below 1e-9. So a wide
# range keeps small differences alive, and a narrow one suits it better where there are none.
_RANGES = (1e3, 1e6, 1.0)
_TINY = 2.0**-900
# The tightest tolerances, and no pool of threads: its simplex uses only one, and the pool can hang on Windows.
_HIGHS_OPTIONS = {"primal_feasibility_tolerance": 1e-10, "dual_feasibility_tolerance": 1e-10, "threads": 1}


def solve(game: GameLike, method: str = "auto", *, exact: bool = False) -> Solution:
    """`gt.solve`, for a matrix."""
    if method not in METHODS:
        raise GameError(f"method must be one of {', '.join(METHODS)}, not {method!r}")
    game = as_game(game)
    if exact:
        if method != "auto":
            raise GameError(f'{method} works in floating point; exact=True needs method="auto"')
        found = solve_fractions(game.payoffs)
        return Solution(found.value, found.row, found.col, found.value, found.value, game)
    payoffs, offset = as_floats(game.payoffs)
    row, col, lower, upper = solve_floats(payoffs) if method == "auto" else _solve_with(method, payoffs)
    return Solution(offset + (lower + (upper - lower) / 2), row, col, offset + lower, offset + upper, game)


def solve_small_array(array: Numbers) -> Solution | None:
    """What `solve` gives for the usual small array, or None for any other.

    The simplex takes less time on these than `solve`'s checks do, and it finds a payoff that is not finite anyway.
    """
    kind = array.dtype
    if not (array.ndim == 2 and 0 < array.size <= QUICK_CELLS and (kind is _FLOAT or kind is _INTEGER)):
        return None
    m, n = array.shape
    payoffs, row, col = array.copy(), np.empty(m), np.empty(n)
    lower, upper = run_simplex_once(payoffs, row, col) if kind is _FLOAT else _run_on_integers(payoffs, row, col)
    return Solution(lower + (upper - lower) / 2, row, col, lower, upper, payoffs) if lower <= upper else None


@deferred_kernel
def _run_on_integers(payoffs: Numbers, row: Floats, col: Floats) -> tuple[float, float]:
    """`run_simplex_once`, or NaNs if floats would round a payoff."""
    floats = np.empty(payoffs.shape)
    for i in range(len(row)):
        for j in range(len(col)):
            if not -EXACT_IN_FLOAT <= payoffs[i, j] <= EXACT_IN_FLOAT:
                return np.nan, np.nan
            floats[i, j] = payoffs[i, j]
    return run_simplex_once(floats, row, col)


def solve_many(stack: ArrayLike | Sequence[GameLike], *, threads: int | None = None) -> Solutions:
    """Solve a stack of games, each as surely as `solve` does.

    Args:
        stack: The payoffs, of shape (k, m, n), or a list of games of any shapes.
        threads: How many to use. By default, one a core.

    Returns:
        The fields of a `Solution`, as arrays with the game as the first axis. If the shapes differ, `row` and `col`
        are lists of arrays.

    Example:
        >>> import gametheory as gt
        >>> gt.solve_many([[[1, 0], [0, 1]], [[3, 1], [4, 2]]]).value.tolist()
        [0.5, 2.0]
        >>> [row.tolist() for row in gt.solve_many([[[1, 0], [0, 1]], [[7]]]).row]
        [[0.5, 0.5], [1.0]]
    """
    try:
        games = np.asanyarray(stack)
    except ValueError:
        return _solve_list(stack, threads)  # type: ignore[arg-type]
    if games.ndim != 3:
        raise GameError(f"a stack of games has the shape (k, m, n), not {games.shape}")
    k, m, n = games.shape
    check_shape((m, n))
    rows, cols, lower, upper = np.empty((k, m)), np.empty((k, n)), np.full(k, np.nan), np.empty(k)

    def solve_slice(part: slice) -> None:
        floats = np.require(games[part], np.float64, ["C", "W", "E"])
        run_simplex_many(floats, rows[part], cols[part], lower[part], upper[part])

    if m * n <= QUICK_CELLS and fits_floats(games) and not hasattr(games, "mask"):
        in_slices(solve_slice, k, _CELLS_A_SLICE // (m * n), threads)
    for index in np.flatnonzero(np.isnan(lower)).tolist():
        with naming_game(index):
            solution = solve(MatrixGame(games[index]))
        rows[index], cols[index] = solution.row, solution.col
        lower[index], upper[index] = solution.lower, solution.upper
    return Solutions(lower + (upper - lower) / 2, rows, cols, lower, upper)


def _solve_list(games: Sequence[GameLike], threads: int | None) -> Solutions:
    batch, offsets = flattened(games)
    flat = solve_batch(batch, threads)
    rows, cols = batch.by_game(flat.row, 1), batch.by_game(flat.col, 2)
    return Solutions(offsets + flat.value, rows, cols, offsets + flat.lower, offsets + flat.upper)


def solve_batch(batch: Batch, threads: int | None = None) -> Solutions:
    """`solve_many` for `Batch.of(cells, shapes)`, with `row` and `col` flat too."""

    def solve_one(game: MatrixGame) -> tuple[Floats, Floats, list[Number]]:
        found = solve(game)
        return found.row, found.col, [found.value, found.lower, found.upper]

    rows, cols, results = batch.solved(_run_on_batch, solve_one, _CELLS_A_SLICE, threads)
    value, lower, upper = results.T.copy()
    return Solutions(value, rows, cols, lower, upper)


@kernel
def _run_on_batch(cells: Floats, shapes: Indices, starts: Indices, rows: Floats, cols: Floats, results: Floats) -> None:
    """`run_simplex` on each game that is small enough."""
    for k in range(len(shapes)):
        m, n = shapes[k, 0], shapes[k, 1]
        if m * n <= QUICK_CELLS:
            payoffs = cells[starts[k, 0] : starts[k, 0] + m * n].reshape((m, n))
            row, col = rows[starts[k, 1] : starts[k, 1] + m], cols[starts[k, 2] : starts[k, 2] + n]
            lower, upper = run_simplex_once(payoffs, row, col)
            results[k, 0], results[k, 1], results[k, 2] = lower + (upper - lower) / 2, lower, upper


def linear_programs(game: GameLike) -> tuple["cvxpy.Problem", "cvxpy.Problem"]:
    """The game's linear programs, as CVXPY problems to read, extend or solve.

    Args:
        game: Anything that `solve` takes.

    Returns:
        The row player's LP, in `x` and `v`, and its dual, the column player's, in `y` and `w`.

    Example:
        >>> import gametheory as gt
        >>> primal, dual = gt.linear_programs([[3, 0], [0, 1]])
        >>> round(float(primal.solve()), 3)
        0.75
    """
    import cvxpy as cp

    payoffs = np.asarray(as_game(game))
    m, n = payoffs.shape
    x, y = cp.Variable(m, name="x", nonneg=True), cp.Variable(n, name="y", nonneg=True)
    v, w = cp.Variable(name="v"), cp.Variable(name="w")
    primal = cp.Problem(cp.Maximize(v), [payoffs.T @ x >= v, cp.sum(x) == 1])
    return primal, cp.Problem(cp.Minimize(w), [payoffs @ y <= w, cp.sum(y) == 1])


def _scipy(payoffs: Floats) -> tuple[Floats, Floats]:
    from scipy.optimize import linprog

    m, n = payoffs.shape
    result = linprog(
        c=[0] * m + [-1],
        A_ub=np.hstack([-payoffs.T, np.ones((n, 1))]),
        b_ub=np.zeros(n),
        A_eq=[[1] * m + [0]],
        b_eq=[1],
        bounds=[(0, None)] * m + [(None, None)],
        options=_HIGHS_OPTIONS,
    )
    if not result.success:
        raise SolverError(result.message)
    return result.x[:m], -result.ineqlin.marginals


def _cvxpy(payoffs: Floats) -> tuple[Floats, Floats]:
    import cvxpy as cp

    primal, _ = linear_programs(payoffs)
    try:
        # The default solver stops at about 1e-8, and through cp.HIGHS, CVXPY 1.6 lets HiGHS print a banner.
        primal.solve(solver=cp.SCIPY, scipy_options={"method": "highs", **_HIGHS_OPTIONS})
    except (cp.SolverError, ValueError) as error:
        raise SolverError(error) from error
    if primal.status != cp.OPTIMAL:
        raise SolverError(f"its status is {primal.status}")
    return primal.var_dict["x"].value, primal.constraints[0].dual_value


def _nashpy(payoffs: Floats) -> tuple[Floats, Floats]:
    import nashpy

    try:
        row, col = nashpy.Game(payoffs).linear_program()
    except TypeError as error:  # nashpy reads the result without looking at the status
        raise SolverError("its LP found no solution") from error
    return row, col


def _in_a_new_thread(library: _Library, payoffs: Floats) -> tuple[Floats, Floats]:
    """HiGHS keeps one number of threads for each thread that calls it, so ours could clash with the caller's."""
    with warnings.catch_warnings(), ThreadPoolExecutor(1) as thread:
        warnings.filterwarnings("ignore", "Unrecognized options")  # SciPy says so of `threads`, and passes it on
        return thread.submit(library, payoffs).result()


LIBRARIES: dict[str, _Library] = {
    "scipy": functools.partial(_in_a_new_thread, _scipy),
    "cvxpy": functools.partial(_in_a_new_thread, _cvxpy),
    "nashpy": _nashpy,  # it takes no options
}
METHODS = ("auto", *LIBRARIES)


def _solve_with(library: str, payoffs: Floats) -> Equilibrium:
    """The library's own strategies with their bounds, or a SolverError if the bounds are too far apart."""
    _, maximin, least, most = extremes_of(payoffs)
    if 0 < most - least < _TINY:  # the check itself would underflow
        row, col, lower, upper = _solve_with(library, payoffs / _TINY)
        return Equilibrium(row, col, lower * _TINY, upper * _TINY)
    unit = (payoffs / 2 - maximin / 2) / ((most / 2 - least / 2) or 1.0)
    allowed, reasons = allowed_gap(least, most), []
    for size in _RANGES:
        try:
            row, col = (np.array(weights, float) for weights in LIBRARIES[library](unit * size))
        except SolverError as error:
            reasons.append(str(error))
            continue
        answer, gap = prove(payoffs, row, col, maximin)
        if gap <= allowed:
            return answer
        reasons.append(f"its strategies leave a gap of {gap:.2g} around V, and {allowed:.2g} is allowed")
    raise SolverError(f'{library} missed on this matrix: {reasons[0]}. The default, method="auto", solves it.')
