"""Among moves of equal value, find the fastest win or the slowest loss.

It is a second search, in which each move costs the winner a tiny amount. The first stays as quick as it can be,
and its value is never touched.
"""

import contextlib
import math
from dataclasses import dataclass

from gametheory.core.protocols import Move, TurnPosition, reward_of
from gametheory.errors import LimitError
from gametheory.matrix.types import index_of
from gametheory.search.alphabeta.negamax import Pass, PassReport, negamax
from gametheory.search.budget import MAX_DEPTH, TO_THE_END, Budget
from gametheory.search.runner import OutOfBudgetError, Runner
from gametheory.search.tables import recycle

_COST_BITS = 36  # a move costs the value over 2 to this power
_LARGEST_WIN = 2.0**1000  # stands in for an infinite one


@dataclass(frozen=True)
class TieBreak:
    """`move` gets player 1's `value`, which is not 0, in a search of `position` to `depth`."""

    position: TurnPosition
    move: Move
    value: float
    depth: int
    memory: float

    def best_move(self, budget: Budget) -> Move:
        """The move to play. It is `move` if the budget runs out, or if the slowest line never ends."""
        runner = Runner(self.position, memory=self.memory)
        is_extreme = abs(self.value) >= runner.bound
        with contextlib.suppress(OutOfBudgetError, LimitError):
            found = self._search_in_haste(runner, is_extreme, budget)
            recycle(runner.table)
            del runner  # one table at a time
            if found and (is_extreme or index_of([self.move], found.move) == 0 or self._ties(found.move, budget)):
                return found.move
        return self.move

    def _search_in_haste(self, runner: Runner, is_extreme: bool, budget: Budget) -> PassReport | None:
        size, sign = min(abs(self.value), _LARGEST_WIN), math.copysign(1, self.value)
        cost, longest = math.ldexp(1, math.frexp(size)[1] - _COST_BITS), min(self.depth, MAX_DEPTH)
        # If nothing beats the value, a narrow window cuts off every long line, so short wins are looked for first.
        plies = min(2, longest) if is_extreme else longest
        while True:
            low, high = sorted([sign * (size - (plies + 0.5) * cost), sign * (size + cost)])
            plan = Pass(self.depth, size if is_extreme else runner.bound, low, high, move_cost=sign * cost)
            # The move in hand goes first, so that only a strictly better one displaces it.
            plan = plan._replace(has_first_move=True, first_move=self.move)
            found = runner.run(negamax, self.position, (plan, None), budget)
            if low < found.value < high:
                return found
            if plies == longest:
                return None
            plies = min(plies + max(2, plies // 4), longest)

    def _ties(self, move: Move, budget: Budget) -> bool:
        """Whether `move` has the same value, and did not merely come within the moves' cost of it."""
        runner, depth = Runner(self.position, memory=self.memory), self.depth - (self.depth != TO_THE_END)
        reward = reward_of(self.position, (move,))
        owed, margin = self.value - reward, 1e-9 * (abs(self.value) + abs(reward))
        plan = Pass(depth, runner.bound, owed - margin, owed + margin)
        rest = runner.run(negamax, self.position.play(move), (plan, None), budget).value
        return math.isclose(reward + rest, self.value, rel_tol=1e-13)
