"""The rules of refereeing for any game that follows the protocols of `core`."""

import random
from collections.abc import Mapping, Sequence
from typing import cast

import numpy as np

from gametheory.arena.players import PLAYERS, legal_moves
from gametheory.arena.rules import BuiltInPlayer, Outcome, Rules
from gametheory.core.checks import checked_chances, checked_move, checked_number, has_ended, refuse_to_peek
from gametheory.core.positions import as_position
from gametheory.core.protocols import (
    Move,
    Position,
    TurnPosition,
    chances_of,
    describe,
    has_usable_key,
    index_of,
    is_simultaneous,
    key_of,
    moves_by_mover,
    reward_of,
)
from gametheory.errors import GameError, IllegalMoveError
from gametheory.search.budget import MAX_DEPTH


class PositionRules(Rules[Position, Move]):
    """A step is recorded as the index of each mover's move among its moves, or of the outcome among the chances."""

    name = "other games"
    max_steps = MAX_DEPTH

    def __init__(self, home: str) -> None:
        self._home = home

    @property
    def players(self) -> Mapping[str, BuiltInPlayer]:
        return PLAYERS

    def covers(self, start: object) -> bool:
        return True

    def check(self, start: Position) -> None:
        as_position(start)

    def needs_player(self, start: Position) -> bool:
        return is_simultaneous(start)

    def movers(self, position: Position) -> tuple[int, ...]:
        if chances_of(position):
            return _whose_turn(position)
        counts = [len(moves) for moves in moves_by_mover(position)]
        return () if has_ended(counts[0], counts[-1]) else _whose_turn(position)

    def roll(self, position: Position, dice: random.Random) -> Outcome[Position] | None:
        chances = checked_chances(position)
        if not chances:
            return None
        [index] = dice.choices(range(len(chances)), [chance for chance, _ in chances])
        return Outcome(chances[index][1], [index], 0.0)

    def accept(self, position: Position, player: int, move: Move) -> Move:
        index = index_of(legal_moves(position, player), move)
        if index is None:
            raise IllegalMoveError(f"{move!r} is not a legal move"[:300])
        return index

    def advance(self, position: Position, choices: Sequence[int]) -> Outcome[Position]:
        refuse_to_peek(position)  # the start may have been of a class that hides nothing
        moves = tuple(self.chosen(position, choices).values())
        reward = reward_of(position, moves)
        return Outcome(checked_move(position, moves), list(choices), reward)

    def chosen(self, position: Position, choices: Sequence[Move]) -> dict[int, Move]:
        """Each mover's move, from what `accept` made of it."""
        movers = zip(_whose_turn(position), choices, strict=True)
        return {player: legal_moves(position, player)[index] for player, index in movers}

    def winner(self, end: Position, rewards: float) -> int:
        return _ahead(checked_number("score", end.score()) + checked_number("reward", rewards))

    def winner_of_endless(self, positions: Sequence[Position], rewards: float) -> int:
        """A game that has been going round a loop has no score, so the rewards decide it."""
        keys = [key for key in map(key_of, positions) if has_usable_key(key)]
        if len(set(keys)) == len(keys):
            return super().winner_of_endless(positions, rewards)
        return _ahead(checked_number("reward", rewards))

    def moves_in(self, position: Position, record: Sequence[int]) -> dict[int, Move]:
        return {} if chances_of(position) else self.chosen(position, record)

    def follow(self, position: Position, record: Sequence[int]) -> Position:
        if chances := chances_of(position):
            return chances[record[0]][1]
        return self.advance(position, record).position

    def describe(self, position: Position, move: Move) -> str:
        return describe(position, move)

    def to_playback(self, positions: Sequence[Position], winner: int | None) -> str:
        raise GameError(f"a playback string holds only a {self._home} game")


def _ahead(result: float) -> int:
    return {1: 1, 0: 0, -1: 2}[int(np.sign(result))]


def _whose_turn(position: Position) -> tuple[int, ...]:
    return (1, 2) if is_simultaneous(position) else (cast(TurnPosition, position).player(),)
