"""The one walker of states: it numbers the positions in which someone moves, and says where each move leads."""

import functools
import itertools
import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple, TypeAlias

from gametheory.core.candidates import ALL_MOVES, Candidates
from gametheory.core.checks import CHANCES_RULE, are_probabilities, check_is_new, checked_number, refuse_to_peek
from gametheory.core.protocols import (
    Move,
    Position,
    UsersPosition,
    chances_of,
    has_ended,
    has_usable_key,
    is_simultaneous,
    key_of,
    offers,
    throws_dice,
)
from gametheory.core.streams import Stream
from gametheory.errors import GameError, LimitError, player_number

_LONGEST_CHANCE, _MOST_OUTCOMES = 10_000, 1_000_000
_NEGLIGIBLE = 1e-30  # the probability at which a run of chance events is no longer followed
_DRAWS_A_SAMPLE = 2**24

Draws: TypeAlias = Sequence[tuple[float, Position]]
Cell: TypeAlias = tuple[float, dict[int, float]]
"""What a pair of moves pays, with the score if it ends the game, and the probability of each next state."""


class Turn(NamedTuple):
    """A position's cells, row by row. In a game of turns, the player who does not move has one row or column."""

    shape: tuple[int, int]
    cells: list[Cell]


class Walk:
    """Finds the states of the game that `example` is a position of, over its `candidates`, as it is asked to.

    Attributes:
        positions: The first position that was met of each state.
        states: Their numbers, by `identity_of`.
        scores: The results of the finished games that were met.
    """

    def __init__(
        self, example: UsersPosition, candidates: Candidates = ALL_MOVES, key: Callable[[Position], Hashable] = key_of
    ) -> None:
        self.positions: list[UsersPosition] = []
        self.states: dict[Hashable, int] = {}
        self.scores: set[float] = set()
        self.throws_dice = throws_dice(example)
        self._stream = Stream() if self.throws_dice else None
        self._candidates, self._key, self._is_simultaneous = candidates, key, is_simultaneous(example)

    def turn(self, position: UsersPosition, samples: int = 1, seed: int = 0) -> Turn:
        """Where the game throws its own dice, each cell is the mean of `samples` throws, the same for all cells."""
        sides = self.moves(position)
        cells = self.cells(position, itertools.product(*sides), samples, seed)
        if self._is_simultaneous:
            return Turn((len(sides[0]), len(sides[1])), cells)
        return Turn((len(cells), 1) if player_number(position.player()) == 1 else (1, len(cells)), cells)

    def cells(
        self, position: UsersPosition, choices: Iterable[Sequence[Move]], samples: int = 1, seed: int = 0
    ) -> list[Cell]:
        """Each of the `choices` has a move for each player who moves."""
        play, cells = position.step if self._is_simultaneous else position.play, []
        has_rewards = offers(position, "reward")
        for moves in choices:
            if self._stream:
                cell = self._sampled(position, functools.partial(play, *moves), self._stream, samples, seed)
            else:
                if (after := play(*moves)) is position or after is None:
                    check_is_new(position, after)
                cell = self.resolved(after)
            cells.append((cell[0] + position.reward(*moves), cell[1]) if has_rewards else cell)
        return cells

    def resolved(self, position: UsersPosition) -> Cell:
        """Let chance act until someone moves or the game ends."""
        if (state := self._known(key := self._key(position))) is not None:
            return 0.0, {state: 1.0}
        if not (draws := chances_of(position)):
            state = self._add(position, key)
            return (self._score(position), {}) if state is None else (0.0, {state: 1.0})
        score, outcomes, waiting = 0.0, dict[int, float](), _scaled(draws, 1.0)
        for _ in range(_LONGEST_CHANCE):
            merged: dict[Hashable, tuple[float, Draws]] = {}
            for reach, reached in waiting:
                if (state := self._known(key := self._key(reached))) is None and (draws := chances_of(reached)):
                    key = _identity(reached, key)
                    merged[key] = reach + merged.get(key, (0.0,))[0], draws
                elif state is None and (state := self._add(reached, key)) is None:
                    score += reach * self._score(reached)
                else:
                    outcomes[state] = outcomes.get(state, 0.0) + reach
            if not merged:
                return score, outcomes
            waiting = [outcome for reach, draws in merged.values() for outcome in _scaled(draws, reach)]
            if len(waiting) > _MOST_OUTCOMES:
                raise LimitError(f"one move has over {_MOST_OUTCOMES:,} outcomes")
        raise LimitError(f"chance acted {_LONGEST_CHANCE:,} times running, with no move and no end")

    def _sampled(
        self, position: UsersPosition, play: Callable[..., Position], stream: Stream, samples: int, seed: int
    ) -> Cell:
        score, outcomes = 0.0, dict[int, float]()
        for sample in range(samples):
            stream.place[0] = seed + sample * _DRAWS_A_SAMPLE
            check_is_new(position, after := play(random=stream))
            paid, reached = self.resolved(after)
            score += paid
            for state, chance in reached.items():
                outcomes[state] = outcomes.get(state, 0.0) + chance / samples
        return score / samples, outcomes

    def moves(self, position: UsersPosition) -> tuple[Sequence[Move], ...]:
        """The candidates of each player who moves."""
        if not self._is_simultaneous:
            return (position.moves(),)
        if self._candidates is ALL_MOVES:
            return position.moves(1), position.moves(2)
        return self._candidates.moves_at(position, 1), self._candidates.moves_at(position, 2)

    def _known(self, key: Hashable) -> int | None:
        try:
            return self.states.get(key)
        except TypeError:  # it cannot be hashed, so it counts as new
            return None

    def _add(self, position: Position, key: Hashable) -> int | None:
        """The new state, or None if the game is over."""
        if self._is_over(position):
            return None
        refuse_to_peek(position)
        self.states[_identity(position, key)] = len(self.positions)
        self.positions.append(position)
        return len(self.positions) - 1

    def _is_over(self, position: UsersPosition) -> bool:
        if self._candidates.is_over:
            return self._candidates.is_over(position)
        sides = self.moves(position)
        return has_ended(len(sides[0]), len(sides[-1]))

    def _score(self, position: UsersPosition) -> float:
        score = self._candidates.score(position) if self._candidates.score else position.score()
        score = score if type(score) is float and math.isfinite(score) else checked_number("score", score)
        self.scores.add(score)
        return score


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
