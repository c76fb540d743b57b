"""Each kind of game seen as the other kind."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from gametheory.core.compiling import only_first
from gametheory.core.protocols import as_position, chances_of, describe, is_simultaneous, key_of, reward_of
from gametheory.errors import GameError, player_number
from gametheory.jit.methods import compile_methods


@compile_methods
class InTurns(NamedTuple):
    """A simultaneous game played in turns: one player shows its move, and the other answers.

    Two plies make one turn of `viewed`. Between them, `shown` is the `leader`'s move.
    """

    viewed: Any
    leader: int
    answering: bool = False
    shown: Any = 0

    def player(self) -> int:
        return 3 - self.leader if self.answering else self.leader

    def moves(self) -> Sequence[Any]:
        return self.viewed.moves(self.player())

    def in_order(self, answer: Any) -> tuple[Any, Any]:
        return (self.shown, answer) if self.leader == 1 else (answer, self.shown)

    def play(self, move: Any) -> "InTurns":
        if not self.answering:
            return InTurns(self.viewed, self.leader, True, move)
        first, second = self.in_order(move)
        return InTurns(self.viewed.step(first, second), self.leader, False, 0)

    def score(self) -> float:
        return self.viewed.score()

    def reward(self, move: Any) -> float:
        return reward_of(self.viewed, self.in_order(move)) if self.answering else 0.0

    def chances(self) -> list[tuple[float, "InTurns"]]:
        return [(chance, InTurns(game, self.leader, False, 0)) for chance, game in chances_of(self.viewed)]

    def key(self) -> Any:
        return key_of(self.viewed), self.leader, self.answering, self.shown

    def describe(self, move: Any) -> str:
        return describe(self.viewed, move)


@compile_methods
class AtOnce(NamedTuple):
    """A turn-taking game as a simultaneous one. The player who is not to move has one move, which is ignored."""

    viewed: Any

    def moves(self, player: int) -> Sequence[Any]:
        moves = self.viewed.moves()
        return moves if player == self.viewed.player() else only_first(moves)

    def step(self, first: Any, second: Any) -> "AtOnce":
        return AtOnce(self.viewed.play(first if self.viewed.player() == 1 else second))

    def score(self) -> float:
        return self.viewed.score()

    def reward(self, first: Any, second: Any) -> float:
        return reward_of(self.viewed, (first if self.viewed.player() == 1 else second,))

    def chances(self) -> list[tuple[float, "AtOnce"]]:
        return [(chance, AtOnce(game)) for chance, game in chances_of(self.viewed)]

    def key(self) -> Any:
        return key_of(self.viewed)


def as_simultaneous(position: Any) -> Any:
    return position if is_simultaneous(position) else AtOnce(position)


def in_turns(state: Any, first: int = 1, *, candidates: int | None = None, settings: Any = None) -> InTurns:
    """A simultaneous position as a turn-taking one, in which player `first` moves first in every turn."""
    position = as_position(state, candidates, settings)
    if not is_simultaneous(position):
        raise GameError("this game is already played in turns")
    return InTurns(position, player_number(first))
