"""`solve_markov`: from a position or from arrays to a proved solution."""

import warnings

import numpy as np

from gametheory import display
from gametheory.core.guard import exactly
from gametheory.core.positions import as_position
from gametheory.core.protocols import UsersPosition, offers
from gametheory.errors import GameError, LimitError, checked_discount, whole_number
from gametheory.markov.equilibria import find_equilibrium
from gametheory.markov.from_position import MAX_POSITIONS, MarkovWalk
from gametheory.markov.game import MarkovGame
from gametheory.markov.responses import ROUNDING
from gametheory.markov.solution import MarkovSolution

_LARGEST_REWARD = 1e150


def solve_markov(
    game: MarkovGame | UsersPosition, discount: float = 1.0, *, limit: int = MAX_POSITIONS
) -> MarkovSolution:
    """Solve a game whose positions can recur, with a policy for each player that depends on the position alone.

    Args:
        game: A position, in turns or at once, from which all that can be reached is walked; or a `MarkovGame`.
        discount: From 0 to 1. The first turn counts in full, and each later turn is discounted once more. The final
            score counts with the turn that ends the game. Play that never ends is worth the sum of its rewards.
        limit: The most positions to walk.

    Returns:
        A `MarkovSolution`. If its bounds have not closed, it says so, and a warning is given.

    Example:
        >>> import gametheory as gt
        >>> round(gt.solve_markov(gt.games.soccer(), discount=0.9).value, 4)
        0.2185
    """
    discount = checked_discount(discount)
    if isinstance(game, MarkovGame):
        if limit != MAX_POSITIONS:
            raise GameError(
                "limit= is for listing the states that follow a position, and a MarkovGame already has all its states"
            )
        return vouched_for(solve_game(game, discount))
    if isinstance(game, np.ndarray | list):
        raise GameError("arrays go in a gt.MarkovGame(rewards, transitions), and a single matrix goes to gt.solve")
    if offers(game, "default_parts"):
        raise LimitError("this game has too many moves to list, so its positions cannot be walked; use gt.compare")
    position, limit = as_position(game), whole_number("limit", limit, 1)

    def walked() -> tuple[MarkovWalk, MarkovGame]:
        walk = MarkovWalk(position, limit)
        return walk, walk.game()

    walk, arrays = exactly(walked, position, turns=limit)
    return vouched_for(solve_game(arrays, discount, walk))


def solve_game(game: MarkovGame, discount: float, walk: MarkovWalk | None = None) -> MarkovSolution:
    if max(game.rewards.max(), -game.rewards.min()) > _LARGEST_REWARD:
        raise LimitError(f"rewards are limited to {_LARGEST_REWARD:g} in size, so that their sums cannot overflow")
    found = find_equilibrium(game, discount)
    lowers, uppers = found.first.bounds.copy(), found.second.bounds.copy()
    values = found.estimates.clip(found.first.values, found.second.values)
    values = np.where(np.abs(values) <= ROUNDING * found.size, 0.0, values).clip(lowers, uppers) + 0.0
    if walk and not walk.starts_with_a_turn:
        # Chance that acts before the first turn is no turn itself, so what follows counts in full.
        for by_state in values, lowers, uppers:
            by_state[0] = game.rewards[0] + (game.transitions[:1] @ by_state)[0]
    return MarkovSolution(game, discount, values, lowers, uppers, found, walk)


def vouched_for(solution: MarkovSolution) -> MarkovSolution:
    """`solution`, unless it says nothing about the start. If its bounds are open, there is a warning."""
    if not np.isfinite([solution.lower, solution.upper]).all():
        lower, upper = display.number(solution.lower), display.number(solution.upper)
        raise GameError(
            f"the bounds cannot close on a finite value: they are {lower} and {upper}. Play need not end, and its "
            "rewards can go on for ever, so give a discount below 1"
        )
    if caveat := solution.caveat():
        warnings.warn(caveat, RuntimeWarning, stacklevel=3)
    return solution
