"""The policies that the searches give."""

from dataclasses import dataclass

from gametheory.core.policies import Answer, Mixed, Policy, TrustedPolicy
from gametheory.core.protocols import Move, UsersPosition, is_simultaneous
from gametheory.core.turns import in_turns
from gametheory.search.alphabeta.search import alphabeta
from gametheory.search.nash.search import nash_search


def nash_policy(depth: int | None = None) -> Policy:
    """Play the mixed strategy that `nash_search` finds.

    Args:
        depth: How many turns to look ahead. By default, to the end of the game.

    Returns:
        A function of (position, player) that gives probabilities by move, or in a turn-taking game the move.

    Example:
        >>> import gametheory as gt
        >>> gt.nash_policy()(gt.games.goofspiel(2), 1)
        {1: 0.0, 2: 1.0}
    """
    return _NashPolicy(depth)


def alphabeta_policy(depth: int | None = None) -> Policy:
    """Play alpha-beta's move. Where both move at once, it assumes that the opponent sees each move first.

    Args:
        depth: How many turns to look ahead. By default, to the end of the game.

    Returns:
        A function of (position, player) that gives the move.

    Example:
        >>> import gametheory as gt
        >>> gt.alphabeta_policy()(gt.games.tic_tac_toe("124"), 2)
        7
    """
    return _AlphabetaPolicy(depth)


@dataclass(frozen=True)
class _AlphabetaPolicy(TrustedPolicy):
    depth: int | None
    __name__ = "alphabeta_policy"

    def __call__(self, position: UsersPosition, player: int) -> Move:
        if is_simultaneous(position):
            return alphabeta(in_turns(position, player), self.depth and 2 * self.depth).move
        return alphabeta(position, self.depth).move


@dataclass(frozen=True)
class _NashPolicy(TrustedPolicy):
    depth: int | None
    __name__ = "nash_policy"

    def __call__(self, position: UsersPosition, player: int) -> Answer:
        if not is_simultaneous(position):
            return alphabeta(position, self.depth).move
        found = nash_search(position, self.depth)
        moves, weights = (found.rows, found.row) if player == 1 else (found.cols, found.col)
        return Mixed(zip(moves, weights.tolist(), strict=True)).as_dict()
