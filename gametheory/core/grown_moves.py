"""Candidates that grow by double oracle (McMahan, Gordon and Blum 2003), from a best-response function."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from gametheory.core.evaluators import checked_payoffs
from gametheory.core.protocols import Evaluator, Move, MoveGenerator, UsersPosition, index_of
from gametheory.errors import GameError, whole_number
from gametheory.matrix.equilibria import solve_floats
from gametheory.matrix.types import Floats

Responder: TypeAlias = Callable[[UsersPosition, int, Sequence[Move], Floats], Move]


@dataclass(frozen=True)
class GrownMoves:
    """A search turns this into a move generator, once it knows the evaluator."""

    best_response: Responder
    start: MoveGenerator | None
    most: int
    tolerance: float
    __name__ = "grown_moves"

    def __call__(self, position: UsersPosition, player: int) -> Sequence[Move]:
        raise GameError("grown moves depend on the evaluator, so pass them as moves= and read the result's matrix")


def grown_moves(
    best_response: Responder, start: MoveGenerator | None = None, *, most: int = 100, tolerance: float = 1e-9
) -> MoveGenerator:
    """Candidates by double oracle: solve the matrix so far, add each player's best response, and repeat.

    If the responses are exact and `most` is not reached, V is the value over all moves, however many there are.

    Args:
        best_response: `best_response(position, player, moves, weights)` returns `player`'s best move when the
            opponent plays `moves` with the probabilities `weights`.
        start: A function as for `moves=`, which gives the moves to start from. By default, the game's first.
        most: The most moves a side.
        tolerance: It stops when neither response gains more than this.

    Returns:
        What to pass as `moves=`.

    Example:
        >>> import gametheory as gt
        >>> class Guess:  # both pick a number from 0 to 1, and player 1 wins the square of the distance
        ...     def __init__(self, miss=0): self.miss = miss
        ...     def step(self, first, second): return Guess(first - second)
        ...     def score(self): return self.miss**2
        >>> def respond(position, player, moves, weights):
        ...     mean = weights @ moves
        ...     return mean if player == 2 else float(mean < 0.5)
        >>> gt.compare(Guess(), moves=gt.grown_moves(respond, start=lambda position, player: [0.0])).value
        0.25
    """
    if not callable(best_response) or not (start is None or callable(start)):
        raise GameError("grown_moves takes a best-response function, and a function for the moves to start from")
    if not tolerance >= 0:
        raise GameError(f"tolerance must not be negative, and it is {tolerance!r}")
    return GrownMoves(best_response, start, whole_number("most", most, 1), tolerance)


class Grower:
    """The move generator. Both players' moves grow together, so it keeps those of the latest position."""

    __name__ = "grown_moves"

    def __init__(self, plan: GrownMoves, start: MoveGenerator, evaluate: Evaluator) -> None:
        self._plan, self._start, self._evaluate = plan, start, evaluate
        self._position: UsersPosition = None
        self._sides: list[list[Move]] = []

    def __call__(self, position: UsersPosition, player: int) -> Sequence[Move]:
        if position is not self._position:
            self._sides, self._position = self._grow(position), position
        return self._sides[player - 1]

    def _grow(self, position: UsersPosition) -> list[list[Move]]:
        rows, cols = (list(self._start(position, player))[: self._plan.most] for player in (1, 2))
        if not rows or not cols:
            return [rows, cols]
        payoffs = checked_payoffs(self._evaluate, position, rows, cols)
        while True:
            solved = solve_floats(payoffs)
            row, col = self.respond(position, 1, cols, solved.col), self.respond(position, 2, rows, solved.row)
            shape = len(rows), len(cols)
            if self._has_room(rows, row):
                across = checked_payoffs(self._evaluate, position, [row], cols)
                if across[0] @ solved.col > solved.upper + self._plan.tolerance:
                    rows, payoffs = [*rows, row], np.vstack([payoffs, across])
            if self._has_room(cols, col):
                down = checked_payoffs(self._evaluate, position, rows, [col])
                if solved.row @ down[: len(solved.row), 0] < solved.lower - self._plan.tolerance:
                    cols, payoffs = [*cols, col], np.hstack([payoffs, down])
            if shape == (len(rows), len(cols)):
                return [rows, cols]

    def respond(self, position: UsersPosition, player: int, moves: list[Move], weights: Floats) -> Move:
        played = np.flatnonzero(weights)
        response = self._plan.best_response(position, player, [moves[k] for k in played], weights[played])
        if response is None:
            raise GameError(f"the best-response function returned None for player {player}, and not a move")
        return response

    def _has_room(self, moves: list[Move], move: Move) -> bool:
        return len(moves) < self._plan.most and index_of(moves, move) is None
