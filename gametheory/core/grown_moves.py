"""Candidates that grow by double oracle, from a best-response function."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias

from gametheory.core.evaluators import evaluated_matrix
from gametheory.core.protocols import Evaluator, Move, MoveGenerator, UsersPosition
from gametheory.errors import GameError, whole_number
from gametheory.matrix.double_oracle import RestrictedGame, played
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
        self._plan, self.start, self._evaluate = plan, start, evaluate
        self._position: UsersPosition = None
        self._sides: list[list[Move]] = []

    def __call__(self, position: UsersPosition, player: int) -> Sequence[Move]:
        if position is not self._position:
            self._sides, self._position = self._grow(position), position
        return self._sides[player - 1]

    def _grow(self, position: UsersPosition) -> list[list[Move]]:
        rows, cols = (list(self.start(position, player))[: self._plan.most] for player in (1, 2))
        if not rows or not cols:
            return [rows, cols]
        game = RestrictedGame(partial(evaluated_matrix, self._evaluate, position), rows, cols)
        best_row, best_col = (partial(self.respond, position, player) for player in (1, 2))
        while True:
            shape = game.payoffs.shape
            game.grow(best_row, best_col, self._plan.tolerance, self._plan.most)
            if game.payoffs.shape == shape:
                return [game.rows, game.cols]

    def respond(self, position: UsersPosition, player: int, moves: list[Move], weights: Floats) -> Move:
        response = self._plan.best_response(position, player, *played(moves, weights))
        if response is None:
            raise GameError(f"the best-response function returned None for player {player}, and not a move")
        return response
