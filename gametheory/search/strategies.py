"""What the results that hold a mixed strategy for each player have in common."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from gametheory import display
from gametheory.core.candidates import Lookahead
from gametheory.core.protocols import Move, Position, describe, has_ended, moves_by_mover, takes_turns
from gametheory.matrix.types import Floats


class Strategies(Protocol):
    """Player 1's strategy `row` over the moves `rows` of `position`, and player 2's `col` over `cols`."""

    @property
    def position(self) -> object: ...
    @property
    def rows(self) -> Sequence[Move]: ...
    @property
    def cols(self) -> Sequence[Move]: ...
    @property
    def row(self) -> Floats: ...
    @property
    def col(self) -> Floats: ...


def moves_on_offer(position: Position) -> tuple[Sequence[Move], Sequence[Move]]:
    """Each player's moves. In a game played in turns, the player who is not to move has the one move None."""
    if isinstance(position, Lookahead):
        return position.offered()
    sides = moves_by_mover(position)
    if takes_turns(position):
        return (sides[0], [None]) if position.player() == 1 else ([None], sides[0])
    has_ended(len(sides[0]), len(sides[1]))
    return sides[0], sides[1]


def pure_strategy(count: int, chosen: int | None) -> Floats:
    return (np.arange(count) == chosen).astype(float)


def strategy_blocks(result: Strategies) -> list[display.Strategy]:
    return [
        display.Strategy(f"Player {player} plays", player, [describe(result.position, move) for move in moves], weights)
        for player, moves, weights in ((1, result.rows, result.row), (2, result.cols, result.col))
        if any(move is not None for move in moves)
    ]
