"""Stop a search that has no hope of finishing.

Once a search has passed a set number of nodes, random games from its root estimate how many it needs (Knuth's method:
the mean of the product of the widths along a game). A table can shrink a vast tree to a few positions, so with one,
the game must also have more positions than it holds.
"""

import functools
import random

from gametheory.core.candidates import Candidates
from gametheory.core.probe import has_more_positions, random_line
from gametheory.core.protocols import Position, is_simultaneous, value_key_of
from gametheory.core.turns import unwrapped
from gametheory.errors import LimitError
from gametheory.search.budget import TO_THE_END, Budget
from gametheory.search.runner import Runner

# In nodes of a plain-Python game. A compiled game is allowed `_COMPILED_SPEED` times as many.
PATIENCE = 50_000  # before the estimate is made
_HOPELESS = 10**11  # about a week
_COMPILED_SPEED = 100

_FEWEST_GAMES, _MOST_GAMES, _MOST_STEPS = 5, 200, 2000
_LONGEST_GAME = 400
_BEYOND_DOUBT = 1000  # times too many or too few

# Powers that err on the side of letting a search run. Alpha-beta tries from the 1/2 to the 3/4 power of the moves.
_AFTER_PRUNING = 0.6
_AFTER_MERGING = 2 / 3  # of the nodes, where paths may lead to the same position


class TooLargeError(LimitError):
    """The search would not finish."""


def refuse_if_hopeless(budget: Budget, runner: Runner, root: Position, depth: int, prunes: bool = True) -> None:
    """Have `budget` stop its search of `root` to `depth` if that cannot finish, and has no other limit."""
    if budget.is_open_ended:
        return
    speed = _COMPILED_SPEED if runner.is_compiled else 1
    has_looked = False  # side searches pass the checkpoint too

    def look_ahead() -> None:
        nonlocal has_looked
        is_first, has_looked = not has_looked, True
        if is_first and needs_over(_HOPELESS * speed, root, depth, runner.room, prunes):
            extent, less = ("to its end", "a depth") if depth == TO_THE_END else ("so deep", "a smaller depth")
            fewer = "" if Candidates.of(unwrapped(root)).are_all_moves else ", or fewer candidates"
            raise TooLargeError(
                f"this game is too large to search {extent}: by an estimate from random games, that would take over "
                f"{_HOPELESS * speed:.0e} nodes, or about a week. Give {less}, such as depth=2{fewer}. gt.alphabeta, "
                "gt.minimax, gt.nash_search and their bots also take seconds= or nodes=, and then search as deep as "
                "that allows"
            )

    budget.checkpoint, budget.at_checkpoint = PATIENCE * speed, look_ahead


def needs_over(nodes: float, root: Position, depth: int, room: int, prunes: bool = True) -> bool:
    """Whether a search whose table has `room` for so many positions needs more than this many `nodes`."""
    leaves = nodes ** (1 / _AFTER_MERGING) if room else nodes
    if not _has_more_leaves(root, min(depth, _LONGEST_GAME), leaves, prunes):
        return False
    key = functools.partial(value_key_of, to_the_end=depth == TO_THE_END and is_simultaneous(root))
    return not room or has_more_positions(root, room, turns=depth, key=key, doubt=0.5)


def _has_more_leaves(root: Position, depth: int, leaves: float, prunes: bool) -> bool:
    draw, total, steps = random.Random(0), 0.0, 0
    for games in range(1, _MOST_GAMES + 1):
        size, has_window = 1.0, False
        for step in random_line(root, draw, depth):
            # Double oracle needs a row and a column of a matrix at least.
            width = sum(step.choices) - len(step.choices) + 1
            size *= width**_AFTER_PRUNING if has_window and step.moves else width
            steps, has_window = steps + 1, prunes and len(step.moves) == 1
            if size > _BEYOND_DOUBT * leaves:
                return True  # whatever the other games give
        total += size
        if games >= _FEWEST_GAMES and (steps > _MOST_STEPS or total < leaves / _BEYOND_DOUBT):
            break
    return total / games > leaves
