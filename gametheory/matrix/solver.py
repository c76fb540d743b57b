"""`solve` and `solve_many`: choose a path for each game, and return only proved answers."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from gametheory._runtime.deferring import deferred_kernel
from gametheory._runtime.kernel import kernel
from gametheory._runtime.threads import in_slices
from gametheory.errors import GameError
from gametheory.matrix.batches import Batch, flattened, naming_game
from gametheory.matrix.conversion import GameLike, as_game
from gametheory.matrix.equilibria import solve_floats, solve_fractions
from gametheory.matrix.game import MatrixGame
from gametheory.matrix.libraries import LIBRARIES, solve_with
from gametheory.matrix.payoffs import EXACT_IN_FLOAT, as_floats, check_shape, fits_floats
from gametheory.matrix.simplex import QUICK_CELLS, run_simplex_many, run_simplex_once
from gametheory.matrix.solution import Solution, Solutions
from gametheory.matrix.types import Floats, Indices, Number, Numbers

METHODS = ("auto", *LIBRARIES)

_CELLS_A_SLICE = 200_000
_FLOAT, _INTEGER = np.dtype(float), np.dtype(int)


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
    row, col, lower, upper = solve_floats(payoffs) if method == "auto" else solve_with(method, payoffs)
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
