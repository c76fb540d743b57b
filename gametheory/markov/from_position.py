"""From a position to a `MarkovGame`, by walking all that can be reached from it."""

import itertools
import math
from array import array

import numpy as np
import scipy

from gametheory._runtime import progress
from gametheory.core import walk
from gametheory.core.probe import has_more_positions
from gametheory.core.protocols import Position, UsersPosition, chances_of, has_ended, has_usable_key, key_of
from gametheory.errors import GameError, LimitError
from gametheory.markov.game import MarkovGame

MAX_POSITIONS = 250_000
_CELLS_A_POSITION = 100  # on average, at the limit
_CELLS_BEFORE_A_SAMPLE = 50_000


class MarkovWalk(walk.Walk):
    """A walk of the whole game. The start is state 0, even if chance moves or the game is over."""

    def __init__(self, start: Position, limit: int = MAX_POSITIONS) -> None:
        super().__init__(start)
        self._shapes: list[tuple[int, int]] = []
        self._limit, self._is_whole = limit, False
        self._cells = 0  # of all the positions so far
        self.starts_with_a_turn = not chances_of(start) and self._add(start, key_of(start)) is not None
        if not self.starts_with_a_turn:
            self.positions, self._shapes = [start], [(1, 1)]

    def game(self) -> MarkovGame:
        rewards, chances, targets, ends = array("d"), array("d"), array("i"), array("q", [0])
        has_sampled = False
        with progress.progress_bar(desc="Walking", unit=" positions") as bar:
            for state, position in enumerate(self.positions):
                if len(targets) + self._cells > _CELLS_A_POSITION * self._limit:
                    raise self._too_large(f"{_CELLS_A_POSITION * self._limit:,} pairs of moves and outcomes")
                if len(rewards) >= _CELLS_BEFORE_A_SAMPLE and not has_sampled:
                    has_sampled = True
                    if has_more_positions(self.positions[0], self._limit):
                        raise self._too_large(f"{self._limit:,} positions, as a sample shows")
                if state or self.starts_with_a_turn:
                    cells = self.cells(position, itertools.product(*self.moves(position)))
                else:
                    cells = [self.resolved(position)]
                for reward, outcomes in cells:
                    rewards.append(reward)
                    chances.extend(outcomes.values())
                    targets.extend(outcomes)
                    ends.append(len(targets))
                bar.update()
        self._is_whole = True
        if not np.isfinite(rewards).all():
            raise GameError("score() or reward() gave NaN or an infinity; gt.check_game will show where")
        rows = scipy.sparse.csr_array((chances, targets, ends), (len(rewards), len(self.positions)))
        return MarkovGame(rewards, rows, shapes=self._shapes)

    def _admits(self, position: UsersPosition) -> bool:
        sides = self.moves(position)
        if has_ended(len(sides[0]), len(sides[-1])):
            return False
        if self._is_whole:
            raise GameError("two positions are equal or share a key(), but their moves lead to different places")
        if len(self.positions) >= self._limit:
            raise self._too_large(f"{self._limit:,} positions")
        self._shapes.append(shape := self.shape(position, sides))
        self._cells += math.prod(shape)
        return True

    def _too_large(self, count: str) -> LimitError:
        if not has_usable_key(key_of(latest := self.positions[-1])):
            return LimitError(f"this game has over {count}, or loops. {unrecognisable(latest)}")
        return LimitError(
            f"this game has over {count}. If they differ only in something such as a count of moves, leave that out "
            "of key(), as from_openspiel does with loops=True. If not, give gt.solve_markov a higher "
            "limit=, or search the game to a depth"
        )


def unrecognisable(position: Position) -> str:
    return (
        f"{type(position).__name__} cannot be recognised when it recurs: make it a NamedTuple or a frozen dataclass, "
        "with no lists or arrays in it, or give it a key() that can be hashed"
    )
