"""The one walker of states: it numbers the positions in which someone moves, and says where each move leads."""

import itertools
import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeAlias

from gametheory.core.candidates import ALL_MOVES, Candidates
from gametheory.core.checks import CHANCES_RULE, are_probabilities, check_is_new, checked_number, refuse_to_peek
from gametheory.core.grown_moves import Grower
from gametheory.core.probe import throws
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
from gametheory.errors import GameError, LimitError, player_number

_LONGEST_CHANCE, _MOST_OUTCOMES = 10_000, 1_000_000
_NEGLIGIBLE = 1e-30  # the probability at which a run of chance events is no longer followed
_MOST_REMEMBERED = 200_000  # outcomes

Draws: TypeAlias = Sequence[tuple[float, UsersPosition]]
Cell: TypeAlias = tuple[float, dict[int, float]]
"""What a pair of moves pays, with the score if it ends the game, and the probability of each next state."""


class Turn(NamedTuple):
    """A position's cells, row by row. In a game of turns, the player who does not move has one row or column."""

    shape: tuple[int, int]
    cells: list[Cell]


class Walk:
    """Finds the states of the game that `example` is a position of, over its `candidates`, as it is asked to.

    Positions are one state if they share a `key`. If that is None, they must be equal themselves.

    Attributes:
        positions: The first position that was met of each state.
        states: Their numbers, by `identity_of`.
        scores: The results of the finished games that were met.
        has_thrown: Whether the game has drawn from its own dice.
    """

    def __init__(
        self,
        example: UsersPosition,
        candidates: Candidates = ALL_MOVES,
        key: Callable[[Position], Hashable] | None = key_of,
    ) -> None:
        self.positions: list[UsersPosition] = []
        self.states: dict[Hashable, int] = {}
        self.scores: set[float] = set()
        self.throws_dice, self.has_thrown = throws_dice(example), False
        self._candidates, self._key, self._is_simultaneous = candidates, key, is_simultaneous(example)
        # To tell whether a game is over, its moves need not be grown.
        is_grown = isinstance(grower := candidates.moves, Grower)
        self._ends = replace(candidates, moves=grower.start) if is_grown else candidates  # type: ignore[union-attr]
        self._remembered, self._held = dict[Hashable, Cell](), 0

    def turn(self, position: UsersPosition, samples: int = 1, seed: int = 0) -> Turn:
        """Where the game throws its own dice, each cell is the mean of `samples` throws, the same for all cells."""
        sides = self.moves(position)
        return Turn(self.shape(position, sides), self.cells(position, itertools.product(*sides), samples, seed))

    def moves(self, position: UsersPosition) -> tuple[Sequence[Move], ...]:
        """The candidates of each player who moves."""
        return self._moves(position, self._candidates)

    def shape(self, position: UsersPosition, sides: Sequence[Sequence[Move]]) -> tuple[int, int]:
        if self._is_simultaneous:
            return len(sides[0]), len(sides[1])
        return (len(sides[0]), 1) if player_number(position.player()) == 1 else (1, len(sides[0]))

    def afters(
        self, position: UsersPosition, choices: Iterable[Sequence[Move]], samples: int = 1, seed: int = 0
    ) -> list[Position]:
        """The position after each of the `choices` or, if the game throws its own dice, `samples` of them in a row."""
        afters: list[Position] = []
        if self.throws_dice:
            for thrown in throws(position, choices, samples, seed):
                self.has_thrown |= len(thrown) > 1
                afters += thrown * (samples // len(thrown))
            return afters
        afters += itertools.starmap(position.step if self._is_simultaneous else position.play, choices)
        for after in afters:
            if after is position or after is None:
                check_is_new(position, after)
        return afters

    def cells(
        self, position: UsersPosition, choices: Iterable[Sequence[Move]], samples: int = 1, seed: int = 0
    ) -> list[Cell]:
        """Each of the `choices` has a move for each player who moves."""
        choices = list(choices)
        cells = list(map(self.resolved, self.afters(position, choices, samples, seed)))
        if len(cells) > len(choices):
            cells = [_mean(cells[first : first + samples]) for first in range(0, len(cells), samples)]
        if not offers(position, "reward"):
            return cells
        rewards = itertools.starmap(position.reward, choices)
        return [(paid + reward, outcomes) for (paid, outcomes), reward in zip(cells, rewards, strict=True)]

    def resolved(self, position: UsersPosition) -> Cell:
        """Let chance act until someone moves or the game ends. Cells may share their outcomes, so change none."""
        key = self._key(position) if self._key else position
        try:
            state = self.states.get(key)
            if state is None and self._remembered and (cell := self._remembered.get(key)):
                return cell
        except TypeError:  # it cannot be hashed, so it counts as new
            state = None
        if state is None:
            if hasattr(position, "chances") and (draws := chances_of(position)):
                return self._remember(key, self._after_chance(draws))
            if (state := self._add(position, key)) is None:
                return self._score(position), {}
        return 0.0, {state: 1.0}

    def _remember(self, key: Hashable, cell: Cell) -> Cell:
        if has_usable_key(key):
            if self._held > _MOST_REMEMBERED:
                self._remembered, self._held = {}, 0
            self._remembered[key] = cell
            self._held += 1 + len(cell[1])
        return cell

    def _after_chance(self, draws: Draws) -> Cell:
        score, outcomes, waiting = 0.0, dict[int, float](), _scaled(draws, 1.0)
        for _ in range(_LONGEST_CHANCE):
            merged: dict[Hashable, tuple[float, Draws]] = {}
            for reach, reached in waiting:
                key: Hashable = self._key(reached) if self._key else reached
                if (state := self._known(key)) is None and (draws := chances_of(reached)):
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

    def _moves(self, position: UsersPosition, candidates: Candidates) -> tuple[Sequence[Move], ...]:
        if not self._is_simultaneous:
            return (position.moves(),)
        if candidates.moves is None:
            return position.moves(1), position.moves(2)
        return candidates.moves_at(position, 1), candidates.moves_at(position, 2)

    def _known(self, key: Hashable) -> int | None:
        try:
            return self.states.get(key)
        except TypeError:  # it cannot be hashed, so it counts as new
            return None

    def _add(self, position: Position, key: Hashable) -> int | None:
        """The new state, or None if the game is over."""
        if not self._admits(position):
            return None
        if hasattr(position, "information"):
            refuse_to_peek(position)
        self.states[_identity(position, key)] = len(self.positions)
        self.positions.append(position)
        return len(self.positions) - 1

    def _admits(self, position: UsersPosition) -> bool:
        """Whether someone moves in a position that has not been met, which makes it a state."""
        if self._ends.is_over:
            return not self._ends.is_over(position)
        sides = self._moves(position, self._ends)
        rows, cols = len(sides[0]), len(sides[-1])
        return bool(rows and cols) or not has_ended(rows, cols)

    def _score(self, position: UsersPosition) -> float:
        score = self._candidates.score(position) if self._candidates.score else position.score()
        score = score if type(score) is float and math.isfinite(score) else checked_number("score", score)
        self.scores.add(score)
        return score


def _mean(cells: Sequence[Cell]) -> Cell:
    outcomes, share = dict[int, float](), 1 / len(cells)
    for _, reached in cells:
        for state, chance in reached.items():
            outcomes[state] = outcomes.get(state, 0.0) + chance * share
    return sum([paid for paid, _ in cells]) / len(cells), outcomes


def _scaled(draws: Draws, reach: float) -> list[tuple[float, UsersPosition]]:
    if not are_probabilities(draws, 0):
        raise GameError(f"{CHANCES_RULE}: they are {[chance for chance, _ in draws]}")
    scale = reach / sum([chance for chance, _ in draws])
    return [(chance * scale, after) for chance, after in draws if chance * scale > _NEGLIGIBLE]


def identity_of(position: Position) -> Hashable:
    """Its key or, if that cannot tell when it recurs, something that no other position shares."""
    return _identity(position, key_of(position))


def _identity(position: Position, key: Hashable) -> Hashable:
    return key if has_usable_key(key) else (Walk, id(position))
