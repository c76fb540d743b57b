"""`gt.solve` and its kin, for matrices and for trees. What trees need is imported only when one is met."""

from typing import TYPE_CHECKING, TypeGuard, overload

import numpy as np

from gametheory.core.protocols import Position, UsersPosition, has_method
from gametheory.errors import GameError
from gametheory.matrix import solver as matrices
from gametheory.matrix.conversion import GameLike
from gametheory.matrix.game import MatrixGame
from gametheory.matrix.solution import Solution

if TYPE_CHECKING:
    from gametheory.extensive.game import ExtensiveGame
    from gametheory.extensive.solution import TreeSolution

_USUAL_MATRICES = np.ndarray, list, MatrixGame


@overload
def solve(game: GameLike, method: str = ..., *, exact: bool = ...) -> Solution: ...
@overload
def solve(game: Position, method: str = ..., *, exact: bool = ...) -> "TreeSolution": ...
def solve(game: GameLike | Position, method: str = "auto", *, exact: bool = False) -> "Solution | TreeSolution":
    """Solve a zero-sum or constant-sum game: a matrix, or a whole tree with chance and hidden information.

    Player 1, who picks the row, maximises. With R the range of the payoffs,
    `upper - lower <= 1e-9 * min(1, R) + 1e-13 * R`, apart from the rounding of V itself.

    Args:
        game: A list, array, DataFrame or `MatrixGame`, or anything else that `as_game` takes. For a tree, an
            `ExtensiveGame` or the position at which a game starts.
        method: "auto", or for a matrix the library "scipy", "cvxpy" or "nashpy", which raises SolverError if it
            misses that bound.
        exact: Whether to answer in Fractions. Then the float 0.1 means 1/10, and 1/3 means a third.

    Returns:
        V, an optimal strategy for each player, and the bounds that they prove.

    Example:
        >>> import gametheory as gt
        >>> print(gt.solve([[3, -1], [-2, 1]], exact=True).value)
        1/7
        >>> print(gt.solve(gt.games.kuhn(), exact=True).value)
        -1/18
    """
    if type(game) is np.ndarray and method == "auto" and not exact and (solution := matrices.solve_small_array(game)):
        return solution
    if not isinstance(game, _USUAL_MATRICES) and has_method(game, "moves_by_cell"):  # spares importing MarkovGame
        raise GameError("a MarkovGame is solved by gt.solve_markov(game, discount)")
    if isinstance(game, _USUAL_MATRICES) or not is_tree(game):
        return matrices.solve(game, method, exact=exact)  # type: ignore[arg-type]
    from gametheory.extensive.solution import solve_tree

    if method != "auto":
        raise GameError(f'a tree is solved with method="auto", not {method!r}; its to_matrix() takes the others')
    return solve_tree(extensive_form(game), exact)


def extensive_form(position: Position) -> "ExtensiveGame":
    """A game's whole tree, which draws itself and converts to its matrix. It is limited to 2,000,000 nodes.

    Args:
        position: Where the game starts. Both players are taken to know this position. Its method `information()`
            says what the mover knows later on, and without that they see every earlier move.

    Returns:
        The tree. Where both move at once, player 1 moves first and player 2 does not see that move.

    Example:
        >>> import gametheory as gt
        >>> gt.extensive_form(gt.games.kuhn()).to_matrix().shape
        (27, 64)
    """
    from gametheory.extensive.from_position import tree_of

    return tree_of(as_start(position))


def as_start(game: UsersPosition) -> UsersPosition:
    """A typed part of a tree, or an OpenSpiel game or state, as a position. Anything else is left as it is."""
    if has_method(game, "score"):
        return game
    if has_method(game, "as_tree"):
        return game.as_tree()
    if has_method(game, "get_game") or has_method(game, "new_initial_state"):
        from gametheory.games.openspiel import from_openspiel

        return from_openspiel(game)
    return game


def is_tree(game: object) -> TypeGuard[Position]:
    """Whether it is a position, a typed part of a tree, or an OpenSpiel state."""
    return any(has_method(game, name) for name in ("moves", "play", "step", "as_tree", "get_game"))
