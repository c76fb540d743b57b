"""What the results that hold a mixed strategy for each player have in common."""

from collections.abc import Sequence
from typing import Any

from gametheory import display
from gametheory.core.protocols import describe, is_simultaneous


def moves_on_offer(position: Any) -> tuple[Sequence[Any], Sequence[Any]]:
    """Each player's moves. In a game played in turns, the player who is not to move has the one move None."""
    if is_simultaneous(position):
        return position.moves(1), position.moves(2)
    return (position.moves(), [None]) if position.player() == 1 else ([None], position.moves())


def strategy_lines(result: Any) -> list[str]:
    lines = []
    for player, moves, weights in (1, result.rows, result.row), (2, result.cols, result.col):
        if any(move is not None for move in moves):
            labels = [describe(result.position, move) for move in moves]
            lines += [f"Player {player} plays", *display.mix(labels, weights)]
    return lines
