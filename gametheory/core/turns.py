"""Each kind of game seen as the other kind."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from numba import types
from numba.extending import overload

from gametheory._runtime.extensions import compile_methods
from gametheory.core.checks import check_is_new
from gametheory.core.compiled import Implementation, only_first
from gametheory.core.positions import as_position, require_simultaneous
from gametheory.core.protocols import (
    Evaluator,
    Move,
    MoveGenerator,
    Position,
    SimultaneousPosition,
    TurnPosition,
    UsersPosition,
    chances_of,
    describe,
    has_ended,
    is_simultaneous,
    key_of,
    reward_of,
    takes_turns,
)
from gametheory.errors import player_number


def _has_any(moves: Sequence[Move]) -> bool:
    return len(moves) > 0


@overload(_has_any, strict=False, jit_options={"forceinline": True})
def _compiled_has_any(moves: types.Type) -> Implementation:
    if isinstance(moves, types.Integer):  # from `bits`
        return lambda moves: moves != 0
    return lambda moves: len(moves) > 0


@compile_methods
class InTurns(NamedTuple):
    """A simultaneous game played in turns: one player shows its move, and the other answers.

    Two plies make one turn of `game`. Between them, `shown` is the `leader`'s move.
    """

    game: SimultaneousPosition
    leader: int
    answering: bool = False
    shown: Move = 0

    def player(self) -> int:
        return 3 - self.leader if self.answering else self.leader

    def moves(self) -> Sequence[Move]:
        moves = self.game.moves(self.player())
        if not _has_any(moves):
            has_ended(0, _has_any(self.game.moves(3 - self.player())))
        return moves

    def in_order(self, answer: Move) -> tuple[Move, Move]:
        return (self.shown, answer) if self.leader == 1 else (answer, self.shown)

    def play(self, move: Move) -> "InTurns":
        if not self.answering:
            return InTurns(self.game, self.leader, True, move)
        first, second = self.in_order(move)
        return InTurns(self.game.step(first, second), self.leader, False, 0)

    def score(self) -> float:
        return self.game.score()

    def reward(self, move: Move) -> float:
        return reward_of(self.game, self.in_order(move)) if self.answering else 0.0

    def chances(self) -> list[tuple[float, "InTurns"]]:
        return [(chance, InTurns(game, self.leader, False, 0)) for chance, game in chances_of(self.game)]

    def key(self) -> Hashable:
        return key_of(self.game), self.leader, self.answering, self.shown

    def describe(self, move: Move) -> str:
        return describe(self.game, move)


class PlainInTurns(InTurns):
    """For a kernel that runs as Python, which calls only the optional methods of the class that the game began in.

    When the game changes its class, this does too, so that the kernel sees it.
    """

    __slots__ = ()

    def play(self, move: Move) -> InTurns:
        game, leader, answering, shown = self
        if not answering:
            return tuple.__new__(PlainInTurns, (game, leader, True, move))
        after = game.step(shown, move) if leader == 1 else game.step(move, shown)
        if after is game or type(after) is not type(game):
            check_is_new(game, after)
            return InTurns(after, leader)
        return tuple.__new__(PlainInTurns, (after, leader, False, 0))

    def moves(self) -> Sequence[Move]:
        game, leader, answering, _ = self
        moves = game.moves(3 - leader if answering else leader)
        if not len(moves):
            has_ended(0, len(game.moves(leader if answering else 3 - leader)))
        return moves

    def chances(self) -> list[tuple[float, InTurns]]:
        game, leader, answering, _ = self
        if answering or not (outcomes := chances_of(game)):
            return []
        return [
            (chance, tuple.__new__(PlainInTurns if type(after) is type(game) else InTurns, (after, leader, False, 0)))
            for chance, after in outcomes
        ]


@compile_methods
class AtOnce(NamedTuple):
    """A turn-taking game as a simultaneous one. The player who is not to move has one move, which is ignored."""

    game: TurnPosition

    def moves(self, player: int) -> Sequence[Move]:
        moves = self.game.moves()
        return moves if player == self.game.player() else only_first(moves)

    def step(self, first: Move, second: Move) -> "AtOnce":
        return AtOnce(self.game.play(first if self.game.player() == 1 else second))

    def score(self) -> float:
        return self.game.score()

    def reward(self, first: Move, second: Move) -> float:
        return reward_of(self.game, (first if self.game.player() == 1 else second,))

    def chances(self) -> list[tuple[float, "AtOnce"]]:
        return [(chance, AtOnce(game)) for chance, game in chances_of(self.game)]

    def key(self) -> Hashable:
        return key_of(self.game)


def unwrapped(position: Position) -> Position:
    """The game inside an `InTurns` or an `AtOnce`. It decides which optional methods there are."""
    return unwrapped(position.game) if isinstance(position, (InTurns, AtOnce)) else position


def as_simultaneous(position: Position) -> SimultaneousPosition:
    if takes_turns(position):
        return AtOnce(position)
    assert is_simultaneous(position)
    return position


def in_turns(
    state: UsersPosition,
    first: int = 1,
    *,
    candidates: int | None = None,
    settings: object = None,
    moves: MoveGenerator | None = None,
    evaluate: Evaluator | None = None,
) -> InTurns:
    """A simultaneous position as a turn-taking one, which `alphabeta` and `minimax` can search.

    Args:
        state: A position in which both players move at once.
        first: The player who shows its move in every turn. The other then answers, so a turn is two plies.
        candidates, settings, moves, evaluate: As for `compare`.

    Returns:
        The turn-taking position.

    Example:
        >>> import gametheory as gt
        >>> gt.alphabeta(gt.in_turns(gt.games.goofspiel(4), first=1)).value
        -2.0
    """
    position = as_position(state, candidates, settings, moves, evaluate)
    return InTurns(require_simultaneous(position, "this game is already played in turns"), player_number(first))
