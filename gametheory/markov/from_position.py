"""From a position to a `MarkovGame`, by walking all that can be reached from it."""

import itertools
import math
from array import array
from collections.abc import Hashable, Iterator, Sequence

import numpy as np
import scipy

from gametheory._runtime import progress
from gametheory.core.checks import CHANCES_RULE, are_probabilities, check_is_new, checked_number, refuse_to_peek
from gametheory.core.probe import has_more_positions
from gametheory.core.protocols import (
    Position,
    UsersPosition,
    chances_of,
    has_ended,
    has_usable_key,
    is_simultaneous,
    key_of,
    offers,
)
from gametheory.errors import GameError, LimitError, player_number
from gametheory.markov.game import MarkovGame

MAX_POSITIONS = 250_000
_CELLS_A_POSITION = 100  # on average, at the limit
_CELLS_BEFORE_A_SAMPLE = 50_000
_LONGEST_CHANCE = 10_000
_NEGLIGIBLE = 1e-30  # the probability at which a run of chance events is no longer followed

Draws = Sequence[tuple[float, Position]]
Cell = tuple[float, dict[int, float]]
"""What a pair of moves pays, with the score if it ends the game, and the probability of each next state."""


class Walk:
    """Numbers the positions in which someone moves. The start is state 0, even if chance moves or the game is over."""

    def __init__(self, start: Position, limit: int = MAX_POSITIONS) -> None:
        self.positions: list[UsersPosition] = []
        self.shapes: list[tuple[int, int]] = []
        self.states: dict[Hashable, int] = {}
        self._limit, self._is_simultaneous, self._is_whole = limit, is_simultaneous(start), False
        self._cells = 0  # of all the positions so far
        self.starts_with_a_turn = not chances_of(start) and self._add(start, key_of(start)) is not None
        if not self.starts_with_a_turn:
            self.positions, self.shapes = [start], [(1, 1)]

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
                is_turn = state or self.starts_with_a_turn
                for reward, outcomes in self.cells(position) if is_turn else [self._resolved(position)]:
                    rewards.append(reward)
                    chances.extend(outcomes.values())
                    targets.extend(outcomes)
                    ends.append(len(targets))
                bar.update()
        self._is_whole = True
        if not np.isfinite(rewards).all():
            raise GameError("score() or reward() gave NaN or an infinity; gt.check_game will show where")
        rows = scipy.sparse.csr_array((chances, targets, ends), (len(rewards), len(self.positions)))
        return MarkovGame(rewards, rows, shapes=self.shapes)

    def cells(self, position: UsersPosition) -> Iterator[Cell]:
        """Row by row."""
        play = position.step if self._is_simultaneous else position.play
        sides = (position.moves(1), position.moves(2)) if self._is_simultaneous else (position.moves(),)
        has_rewards = offers(position, "reward")
        for moves in itertools.product(*sides):
            after = play(*moves)
            if after is position or after is None:
                check_is_new(position, after)
            score, outcomes = self._resolved(after)
            yield score + position.reward(*moves) if has_rewards else score, outcomes

    def _resolved(self, position: Position) -> Cell:
        """Let chance act until someone moves or the game ends."""
        if (state := self._known(key := key_of(position))) is not None:
            return 0.0, {state: 1.0}
        if not (draws := chances_of(position)):
            state = self._add(position, key)
            return (_score(position), {}) if state is None else (0.0, {state: 1.0})
        score, outcomes, waiting = 0.0, dict[int, float](), _scaled(draws, 1.0)
        for _ in range(_LONGEST_CHANCE):
            merged: dict[Hashable, tuple[float, Draws]] = {}
            for reach, reached in waiting:
                if (state := self._known(key := key_of(reached))) is None and (draws := chances_of(reached)):
                    key = _identity(reached, key)
                    merged[key] = reach + merged.get(key, (0.0,))[0], draws
                elif state is None and (state := self._add(reached, key)) is None:
                    score += reach * _score(reached)
                else:
                    outcomes[state] = outcomes.get(state, 0.0) + reach
            if not merged:
                return score, outcomes
            waiting = [outcome for reach, draws in merged.values() for outcome in _scaled(draws, reach)]
            if len(waiting) > self._limit:
                raise self._too_large(f"{self._limit:,} outcomes of one move")
        raise LimitError(f"chance acted {_LONGEST_CHANCE:,} times running, with no move and no end")

    def _known(self, key: Hashable) -> int | None:
        try:
            return self.states.get(key)
        except TypeError:  # it cannot be hashed, so it counts as new
            return None

    def _add(self, position: Position, key: Hashable) -> int | None:
        """The new state, or None if the game is over."""
        if not (shape := self._shape_of(position)):
            return None
        refuse_to_peek(position)
        if self._is_whole:
            raise GameError("two positions are equal or share a key(), but their moves lead to different places")
        if len(self.positions) >= self._limit:
            raise self._too_large(f"{self._limit:,} positions")
        self.states[_identity(position, key)] = len(self.positions)
        self.positions.append(position)
        self.shapes.append(shape)
        self._cells += math.prod(shape)
        return len(self.positions) - 1

    def _shape_of(self, position: UsersPosition) -> tuple[int, int] | None:
        """The shape of the position's matrix, if someone moves. In turns, the other player has one row or column."""
        if self._is_simultaneous:
            m, n = len(position.moves(1)), len(position.moves(2))
            return None if has_ended(m, n) else (m, n)
        if not (count := len(position.moves())):
            return None
        return (count, 1) if player_number(position.player()) == 1 else (1, count)

    def _too_large(self, count: str) -> LimitError:
        if not has_usable_key(key_of(latest := self.positions[-1])):
            return LimitError(f"this game has over {count}, or loops. {unrecognisable(latest)}")
        return LimitError(
            f"this game has over {count}. If they differ only in something such as a count of moves, leave that out "
            "of key(), as from_openspiel does with loops=True. If not, give gt.solve_markov a higher "
            "limit=, or search the game to a depth"
        )


def _score(position: Position) -> float:
    return checked_number("score", position.score())


def _scaled(draws: Draws, reach: float) -> list[tuple[float, Position]]:
    if not are_probabilities(draws, 0):
        raise GameError(f"{CHANCES_RULE}: they are {[chance for chance, _ in draws]}")
    scale = reach / sum([chance for chance, _ in draws])
    return [(chance * scale, after) for chance, after in draws if chance * scale > _NEGLIGIBLE]


def identity_of(position: Position) -> Hashable:
    """Its key or, if that cannot tell when it recurs, something that no other position shares."""
    return _identity(position, key_of(position))


def _identity(position: Position, key: Hashable) -> Hashable:
    return key if has_usable_key(key) else (Walk, id(position))


def unrecognisable(position: Position) -> str:
    return (
        f"{type(position).__name__} cannot be recognised when it recurs: make it a NamedTuple or a frozen dataclass, "
        "with no lists or arrays in it, or give it a key() that can be hashed"
    )
