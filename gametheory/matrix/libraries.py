"""Solve a matrix game with SciPy, CVXPY or nashpy, and check what comes back."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from gametheory.errors import SolverError
from gametheory.matrix.conversion import GameLike, as_game
from gametheory.matrix.refine import Equilibrium, prove
from gametheory.matrix.simplex import allowed_gap, extremes_of
from gametheory.matrix.types import Floats

if TYPE_CHECKING:
    import cvxpy

# All three end in HiGHS, whose tolerances are absolute and which drops entries below 1e-9. So a wide
# range keeps small differences alive, and a narrow one suits it better where there are none.
_RANGES = (1e3, 1e6, 1.0)
_TINY = 2.0**-900
_TIGHTEST = {"primal_feasibility_tolerance": 1e-10, "dual_feasibility_tolerance": 1e-10}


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
        options=_TIGHTEST,
    )
    if not result.success:
        raise SolverError(result.message)
    return result.x[:m], -result.ineqlin.marginals


def _cvxpy(payoffs: Floats) -> tuple[Floats, Floats]:
    import cvxpy as cp

    primal, _ = linear_programs(payoffs)
    try:
        # The default solver stops at about 1e-8, and through cp.HIGHS, CVXPY 1.6 lets HiGHS print a banner.
        primal.solve(solver=cp.SCIPY, scipy_options={"method": "highs", **_TIGHTEST})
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


LIBRARIES: dict[str, Callable[[Floats], tuple[Floats, Floats]]] = {"scipy": _scipy, "cvxpy": _cvxpy, "nashpy": _nashpy}


def solve_with(library: str, payoffs: Floats) -> Equilibrium:
    """The library's own strategies with their bounds, or a SolverError if the bounds are too far apart."""
    _, maximin, least, most = extremes_of(payoffs)
    if 0 < most - least < _TINY:  # the check itself would underflow
        row, col, lower, upper = solve_with(library, payoffs / _TINY)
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
