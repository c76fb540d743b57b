"""The vertices of the set of a game's optimal strategies."""

import math
from fractions import Fraction

import numpy as np

from gametheory.errors import LimitError
from gametheory.matrix.conversion import GameLike, as_game
from gametheory.matrix.equilibria import check_exact_size
from gametheory.matrix.payoffs import as_whole_numbers
from gametheory.matrix.solver import solve
from gametheory.matrix.types import Exact

MAX_VERTICES = 2000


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
    excess, row, col = solved_exactly(game)
    if are_the_only_optima(excess, row, col):
        return [row], [col]
    return _vertices(excess, col), _vertices(-excess.T, row)


def solved_exactly(game: GameLike) -> tuple[Exact, Exact, Exact]:
    """Whole numbers in proportion to the payoffs less V, and an extreme optimal strategy for each player."""
    game = as_game(game)
    check_exact_size(game.payoffs)
    whole, _ = as_whole_numbers(game.payoffs)
    solution = solve(whole, exact=True)
    value = Fraction(solution.value)
    return whole * value.denominator - value.numerator, solution.row, solution.col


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
