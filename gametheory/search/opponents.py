"""A player whose play is fixed, as one who answers it sees it: its replies, and what it may remember."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Protocol, TypeAlias, cast

import numpy as np

from gametheory.core.candidates import ALL_MOVES, Candidates, own_position
from gametheory.core.grown_moves import Grower
from gametheory.core.protocols import (
    Move,
    Position,
    SimultaneousPosition,
    UsersPosition,
    as_sequence,
    is_script,
    name_of,
    takes_turns,
)
from gametheory.core.turns import AtOnce, unwrapped
from gametheory.errors import IllegalMoveError
from gametheory.matrix.types import Floats, index_of

Memory: TypeAlias = dict[str, object]


@dataclass(frozen=True)
class Belief:
    """What a player may remember, to one who has seen its moves but not its dice.

    `chances` has a digest of each of the `memories`, with its probability. An empty memory's digest is "".
    """

    chances: tuple[tuple[str, float], ...]
    memories: tuple[Memory, ...] = field(compare=False)

    @classmethod
    def mixture(cls, parts: Iterable[tuple[float, "Belief"]]) -> "Belief":
        """The belief when each of `parts` is as likely as its weight says."""
        weights: dict[str, float] = {}
        memories = {}
        for weight, belief in parts:
            for (name, chance), memory in zip(belief.chances, belief.memories, strict=True):
                weights[name], memories[name] = weights.get(name, 0.0) + weight * chance, memory
        names, total = sorted(weights), sum(weights.values())
        return cls(tuple((name, weights[name] / total) for name in names), tuple(memories[name] for name in names))


BLANK = Belief((("", 1.0),), ({},))


class Reply(NamedTuple):
    """A move, its probability, and the belief once it has been seen."""

    move: Move
    chance: float
    belief: Belief = BLANK


class Model(Protocol):
    """How a player plays.

    Attributes:
        follows_key: Whether it treats positions with the same `key()` alike.
        uses_memory: Whether its play may depend on how a position was reached.
    """

    follows_key: bool
    uses_memory: bool

    def __hash__(self) -> int: ...

    def replies(
        self, position: UsersPosition, player: int, belief: Belief = BLANK, scripts: Sequence[Move] = ()
    ) -> list[Reply]:
        """Its distinct moves. If the player's candidates are `scripts`, a script that it chooses stays a script."""


class Opponent(NamedTuple):
    """`player` follows `model`, and `belief` is what it may remember.

    Over candidates that belief holds at every depth, since a position's candidates cannot depend on the way there.
    """

    model: Model
    player: int
    belief: Belief = BLANK

    def replies(self, game: SimultaneousPosition) -> list[Reply]:
        """Its replies, each with the game's own object for the move."""
        legal, position = as_sequence(game.moves(self.player)), position_in(game)
        only_waits = isinstance(game, AtOnce) and position.player() != self.player
        if only_waits or (len(legal) == 1 and not self.model.uses_memory):
            return [Reply(legal[0], 1.0, self.belief)]
        cut = is_cut(game)
        replies = []
        for reply in self.model.replies(position, self.player, self.belief, _scripts(legal) if cut else ()):
            if (index := index_of(legal, reply.move)) is None:
                raise IllegalMoveError(
                    f"player {self.player}'s policy chose {reply.move!r}, but the legal moves are {legal}"
                )
            is_ready = legal[index] is reply.move and not cut
            replies.append(
                reply if is_ready else Reply(legal[index], reply.chance, self.belief if cut else reply.belief)
            )
        return replies

    def strategy(self, game: SimultaneousPosition) -> Floats:
        """Its probability for each of its moves."""
        legal = as_sequence(game.moves(self.player))
        weights = np.zeros(len(legal))
        for reply in self.replies(game):
            weights[index_of(legal, reply.move)] += reply.chance
        return weights

    def joined(self, game: SimultaneousPosition, alone: bool = False) -> SimultaneousPosition:
        """`game`, with the moves that it makes added to its candidates, or `alone` in their place."""
        if (candidates := Candidates.of(game)) is ALL_MOVES or takes_turns(game):
            return game
        joined = replace(candidates, moves=_Joined(candidates, self, alone), most=None)
        return cast(SimultaneousPosition, joined.over(own_position(game)))


@dataclass(frozen=True)
class _Joined:
    """The move generator of `Opponent.joined`."""

    candidates: Candidates
    opponent: Opponent
    alone: bool

    @property
    def __name__(self) -> str:
        return name_of(self.candidates.moves) if self.candidates.moves else "the policy"

    def __call__(self, position: UsersPosition, player: int) -> Sequence[Move]:
        moves = self.candidates.moves_at(position, player)
        if not len(moves):
            return moves
        model, other, belief = self.opponent
        if player == other:
            replies = model.replies(position, other, belief, _scripts(moves))
            return _with([] if self.alone else moves, [reply.move for reply in replies], moves)
        if isinstance(grower := self.candidates.moves, Grower):
            replies = model.replies(position, other, belief)
            chances = np.array([reply.chance for reply in replies])
            return _with(moves, [grower.respond(position, player, [reply.move for reply in replies], chances)], moves)
        return moves


def _with(moves: Sequence[Move], more: Sequence[Move], like: Sequence[Move]) -> Sequence[Move]:
    """`moves` and those of `more` that they lack, in an array if the evaluator is used to one `like` that."""
    joined = [*moves, *(move for move in more if index_of(moves, move) is None)]
    return np.array(joined) if isinstance(like, np.ndarray) else joined


def is_cut(position: Position) -> bool:
    """Whether it is a game of candidates, and not the whole game."""
    return Candidates.of(position) is not ALL_MOVES


def has_scripts(position: Position) -> bool:
    """Whether a caller's `moves=` gives whole scripts here."""
    game = cast(SimultaneousPosition, position)
    return Candidates.of(game).moves is not None and bool(_scripts([*game.moves(1), *game.moves(2)]))


def _scripts(moves: Sequence[Move]) -> list[Move]:
    return [move for move in moves if is_script(move)]


def position_in(game: SimultaneousPosition) -> UsersPosition:
    return own_position(unwrapped(game))
