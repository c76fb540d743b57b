"""The set of a game's optimal strategies: its vertices, and whether it has more than one."""

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from gametheory.errors import GameError, LimitError
from gametheory.matrix.conversion import GameLike, as_game
from gametheory.matrix.equilibria import check_exact_size, solve_fractions
from gametheory.matrix.payoffs import as_floats, as_whole_numbers
from gametheory.matrix.types import Exact, Numbers

MAX_VERTICES = 2000

_MOST_EXACT_CELLS = 2500  # showing a solution must stay quick
_NEAR = 1e-7


def extreme_strategies(game: GameLike) -> tuple[list[Exact], list[Exact]]:
    """Each player's extreme optimal strategies, in Fractions. Every optimal strategy is a mix of them.

    Args:
        game: Anything that `solve` takes.

    Returns:
        The row player's list and the column player's, each strategy an array.

    Example:
        >>> import gametheory as gt
        >>> rows, cols = gt.extreme_strategies([[1, 0], [1, 0], [0, 1]])
        >>> [[str(weight) for weight in row] for row in rows]
        [['1/2', '0', '1/2'], ['0', '1/2', '1/2']]
    """
    excess, row, col = solved_exactly(as_game(game).payoffs)
    if are_the_only_optima(excess, row, col):
        return [row], [col]
    return _vertices(excess, col), _vertices(-excess.T, row)


def solved_exactly(payoffs: Numbers) -> tuple[Exact, Exact, Exact]:
    """Whole numbers in proportion to the payoffs less V, and an extreme optimal strategy for each player."""
    check_exact_size(payoffs)
    whole, _ = as_whole_numbers(payoffs)
    value, row, col = solve_fractions(whole)
    return whole * value.denominator - value.numerator, row, col


def are_the_only_optima(excess: Exact, row: Exact, col: Exact) -> bool:
    """Extreme optimal strategies are the only ones if each plays every best response to the other."""
    x, y = (as_whole_numbers(strategy[None])[0][0] for strategy in (row, col))
    return np.array_equal(excess @ y == 0, x > 0) and np.array_equal(x @ excess == 0, y > 0)


def _vertices(excess: Exact, reply: Exact) -> list[Exact]:
    """The double description method: cut the cone x >= 0 by each column in turn, keeping its edges."""
    m = len(excess)
    playable = np.flatnonzero(excess @ reply == 0).tolist()
    # Each edge has a set, as bits, of the constraints that it meets with equality.
    edges = [(np.eye(1, m, i, dtype=int)[0].astype(object), (1 << m) - 1 - (1 << i)) for i in playable]
    # The columns that the opponent plays come first: they hold with equality, which keeps the cone small.
    for j in sorted(range(len(reply)), key=lambda j: not reply[j]):
        scored = [(edge @ excess[:, j], edge, tight) for edge, tight in edges]
        above = [(margin, edge, tight) for margin, edge, tight in scored if margin > 0]
        below = [(margin, edge, tight) for margin, edge, tight in scored if margin < 0]
        kept = [(edge, tight | 1 << m + j) for margin, edge, tight in scored if margin == 0]
        if not reply[j]:
            kept += [(edge, tight) for _, edge, tight in above]
        for gain, good, good_tight in above:
            for loss, bad, bad_tight in below:
                common = good_tight & bad_tight
                if common.bit_count() >= m - 2 and sum(tight & common == common for _, tight in edges) == 2:
                    between = gain * bad - loss * good
                    kept.append((between // math.gcd(*between), common | 1 << m + j))
            if len(kept) > MAX_VERTICES:
                raise LimitError(f"listing extreme strategies is limited to {MAX_VERTICES:,}; try max_entropy")
        edges = kept
    return sorted((edge / Fraction(edge.sum()) for edge, _ in edges), key=tuple, reverse=True)


def best_optimal(excess: Exact, objective: Exact) -> Exact:
    """Of the strategies x with `x @ excess >= 0` in a game of value 0, one with the greatest `x @ objective`."""
    weight = 1024
    while True:
        # A small enough share of the objective breaks ties between optimal strategies and does nothing else.
        strategy = solve_fractions(excess * weight + objective[:, None]).row
        if (strategy @ excess).min() >= 0:
            return strategy
        weight *= weight


def other_optima(
    payoffs: Numbers, row: Sequence[Fraction] | Exact, col: Sequence[Fraction] | Exact
) -> tuple[Exact | None, Exact | None]:
    """For each player, an optimal strategy other than the one given, or None if there is none."""
    excess, first, second = solved_exactly(payoffs)
    return _other_than(np.array(row), first, excess), _other_than(np.array(col), second, -excess.T)


def _other_than(given: Exact, extreme: Exact, excess: Exact) -> Exact | None:
    """An extreme strategy is the only optimal one unless another has room in a constraint that it meets exactly."""
    if not np.array_equal(given, extreme):
        return extreme
    constraints = np.hstack([np.eye(len(excess), dtype=int).astype(object), excess])
    room = constraints[:, extreme @ constraints == 0].sum(axis=1)
    other = best_optimal(excess, room)
    return other if other @ room > 0 else None


def remarks_on_uniqueness(payoffs: Numbers, row: Numbers, col: Numbers) -> list[str]:
    """What to say of a solution whose strategies are not the only optimal ones. Usually nothing."""
    if _is_clearly_unique(payoffs, row, col):
        return []
    if payoffs.size > _MOST_EXACT_CELLS:
        return ["Other strategies may be optimal too."]
    others = other_optima(payoffs, *solve_fractions(payoffs)[1:])
    whose = [player for player, other in zip(("row", "column"), others, strict=True) if other is not None]
    if len(whose) == 2:
        return ["Neither player's optimal strategy is unique."]
    return [f"The {player} player's optimal strategy is not unique." for player in whose]


def _is_clearly_unique(payoffs: Numbers, row: Numbers, col: Numbers) -> bool:
    """It is if every move that is not played is clearly worse, and the equations for the rest have one solution."""
    try:
        table, x, y = as_floats(payoffs)[0], row.astype(float), col.astype(float)
    except GameError:  # too large for floats
        return False
    table = table / (np.abs(table).max() or 1)
    excess, rows, cols = table - x @ table @ y, x > _NEAR, y > _NEAR
    if rows.sum() != cols.sum() or (excess @ y > -_NEAR)[~rows].any() or (x @ excess < _NEAR)[~cols].any():
        return False
    return np.linalg.matrix_rank(excess[np.ix_(rows, cols)], _NEAR) == rows.sum() - 1
