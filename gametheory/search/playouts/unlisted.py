"""A game that does not list its moves, as a position that a playout can take."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from gametheory.core.candidates import Candidates
from gametheory.core.checks import checked_move
from gametheory.core.protocols import Move, UsersPosition, chances_of, name_of, offers, reward_of
from gametheory.errors import IllegalMoveError

_ANY_MOVE = (None,)
_END = object()


@dataclass(slots=True, eq=False)
class Unlisted:
    """The game itself judges each move, and a policy may end it.

    A game with candidates of its `own` is scored as a search scores it: by its evaluator's cell for the `last_turn`,
    which is the position before it and both moves.
    """

    game: UsersPosition
    own: Candidates | None
    last_turn: tuple[UsersPosition, Move, Move] | None = None
    was_ended: bool = False

    def moves(self, player: int) -> Sequence[Move]:
        if self.was_ended:
            return ()
        if self.own and self.own.is_over:
            return () if self.own.is_over(self.game) else _ANY_MOVE
        return () if offers(self.game, "is_over") and self.game.is_over() else _ANY_MOVE

    def candidates(self, player: int) -> Sequence[Move]:
        """What random play picks from."""
        assert self.own
        return self.own.moves_at(self.game, player)

    def ending(self, script: object) -> Move:
        """The move that ends the game, for a `script` that returned None."""
        if self.own:
            raise IllegalMoveError(f"{name_of(script)} returned None, but the game is not over:\n{self.game!r:.1000}")
        return _END

    def step(self, first: Move, second: Move, random: Random | None = None) -> "Unlisted":
        if first is _END or second is _END:
            return Unlisted(self.game, self.own, self.last_turn, was_ended=True)
        after = checked_move(self.game, (first, second), random)
        return Unlisted(after, self.own, (self.game, first, second))

    def reward(self, first: Move, second: Move) -> float:
        return 0.0 if first is _END or second is _END else reward_of(self.game, (first, second))

    def chances(self) -> list[tuple[float, "Unlisted"]]:
        return [(chance, Unlisted(after, self.own, self.last_turn)) for chance, after in chances_of(self.game)]

    def score(self) -> float:
        if not (self.own and self.own.score):
            return self.game.score()
        if not self.last_turn:
            return self.own.score(self.game)
        before, first, second = self.last_turn
        cell = self.own.payoffs(before, [first], [second]).item()
        return cell - reward_of(before, (first, second))
