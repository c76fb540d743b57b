"""The moves that a search considers and what scores them, and the game that they make of a position."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from random import Random

import numpy as np
from numpy.typing import NDArray

from gametheory._runtime.kernel import is_ours
from gametheory.core.checks import checked_move
from gametheory.core.evaluators import BY_SCORE, PAYOFFS, evaluated_matrix
from gametheory.core.protocols import (
    Evaluator,
    Move,
    MoveGenerator,
    Position,
    UsersPosition,
    as_sequence,
    chances_of,
    describe,
    has_ended,
    has_method,
    has_usable_key,
    is_script,
    is_simultaneous,
    key_of,
    name_of,
    offers,
    reward_of,
    throws_dice,
)
from gametheory.errors import GameError, IllegalMoveError
from gametheory.matrix.types import index_of


@dataclass(frozen=True)
class Candidates:
    """Which moves a search considers, and how it scores pairs of them. What is None is left to the game.

    Attributes:
        moves, evaluate: As `compare` takes them.
        score, is_over: For a game with `default_parts`, whose positions have neither method.
        most: The most moves a side. A game's own list is cut short only at the `root`.
        root: The position that the search starts from.
        nodes: If it is a dict, each position is asked about only once, so that several searches agree.
        measure: What the cells measure, in words.
    """

    moves: MoveGenerator | None = None
    evaluate: Evaluator | None = None
    score: Callable[[UsersPosition], float] | None = None
    is_over: Callable[[UsersPosition], bool] | None = None
    most: int | None = None
    root: UsersPosition = None
    nodes: dict[Hashable, "_Node"] | None = None
    measure: str = PAYOFFS

    @staticmethod
    def of(position: Position) -> "Candidates":
        """Those of a position that `as_position` returned. A game that was left whole has `ALL_MOVES`."""
        return position._candidates if isinstance(position, _OVER_CANDIDATES) else ALL_MOVES

    @property
    def are_all_moves(self) -> bool:
        return self.moves is None and self.most is None

    def over(self, position: UsersPosition) -> Position:
        """The game of these candidates from the game's own `position`, for a search to take."""
        if self.are_all_moves and self.evaluate is None:
            return position  # so a compiled game stays compiled
        if not is_simultaneous(position) and has_method(position, "play"):
            return (_EvaluatedTurnsWithDice if throws_dice(position) else EvaluatedTurns)(self, position)
        kind = _LookaheadWithDice if throws_dice(position) else Lookahead
        return kind(self if position is self.root else replace(self, root=position))

    def remembered(self) -> "Candidates":
        """The same, but asked about each position only once, since a caller's functions may be random."""
        return replace(self, nodes={})

    def moves_at(self, position: UsersPosition, player: int) -> Sequence[Move]:
        """`player`'s candidates in the game's own `position`."""
        if self.moves is None:
            legal = as_sequence(position.moves(player))
            return list(legal)[: self.most] if self.most and position is self.root else legal
        if self._has_ended(position):
            return []
        moves = self._checked(self.moves(position, player), position, player)
        return moves if self.most is None or len(moves) <= self.most else moves[: self.most]

    def payoffs(self, position: UsersPosition, rows: Sequence[Move], cols: Sequence[Move]) -> NDArray[np.floating]:
        """Player 1's payoff for every pair of moves, one turn ahead of the game's own `position`."""
        return evaluated_matrix(self.evaluate or BY_SCORE, position, rows, cols)

    def _has_ended(self, position: UsersPosition) -> bool:
        """Whether the game itself says so. One that cannot list its moves leaves it to `moves`."""
        if self.is_over:
            return self.is_over(position)
        if offers(position, "is_over"):
            return bool(position.is_over())
        if not hasattr(position, "moves") or (position is self.root and not is_ours(type(position))):
            return False
        try:
            return not (len(position.moves(1)) or len(position.moves(2)))
        except Exception:  # its `moves` may only say that there are too many
            return False

    def _checked(self, moves: Sequence[Move], position: UsersPosition, player: int) -> Sequence[Move]:
        if not hasattr(moves, "__iter__") or isinstance(moves, str | Mapping):
            raise GameError(f"moves={name_of(self.moves)} must return a list of moves, not {moves!r:.100}")
        moves = as_sequence(moves)
        if self.is_over or not is_ours(type(position)):
            return moves
        if self.evaluate is None and any(map(is_script, moves)):
            raise GameError(
                f"moves={name_of(self.moves)} gave scripts, and only evaluate=gt.playouts() can score those"
            )
        legal = position.moves(player)
        for move in moves:
            if not is_script(move) and index_of(legal, move) is None:
                raise IllegalMoveError(
                    f"moves={name_of(self.moves)} gave player {player} the move {move!r}, "
                    f"but the legal moves are {list(legal)}"
                )
        return moves


ALL_MOVES = Candidates()


def own_position(position: Position) -> UsersPosition:
    """The game's own position, which is what results hold and users' functions are given."""
    return position.position if isinstance(position, _OVER_CANDIDATES) else position


@dataclass(slots=True)
class _Node:
    """What has been worked out for one position. Pairs have player 1's first."""

    position: UsersPosition
    offered: tuple[Sequence[Move], Sequence[Move]] | None = None
    # Listed once, so that a move comes back as the same object, even a row of an array.
    listed: tuple[list[Move], ...] = ()
    places: tuple[dict[int, int], ...] = ()  # by each move's id
    payoffs: NDArray[np.floating] | None = None


class Lookahead:
    """A `SimultaneousPosition` whose moves are `candidates`. `Candidates.over` makes one.

    With an evaluator, a position that a search only scores is never built: its score is a cell of its `parent`'s
    matrix. `path` has the row and the column of each turn since the root, and -1 and the number of each outcome.
    """

    __slots__ = ("_candidates", "_cell", "_has_result", "_node", "_parent", "_path")

    def __init__(
        self,
        candidates: Candidates,
        parent: "Lookahead | None" = None,
        cell: tuple[int, int] = (0, 0),
        path: tuple[int, ...] = (),
    ) -> None:
        self._candidates, self._parent, self._cell, self._path = candidates, parent, cell, path
        self._node: _Node | None = None
        self._has_result = False  # a finished game's own score is better than any evaluator's

    @property
    def position(self) -> UsersPosition:
        """The game's own position."""
        return (self._node or self._built()).position

    def _built(self) -> _Node:
        if self._parent is None:
            return self._adopt(self._candidates.root)
        before = self._parent.position
        if not hasattr(before, "step"):
            raise GameError(f"{type(before).__name__} has no method step, so it can be searched only 1 turn")
        return self._adopt(checked_move(before, self._parent._moves_of(self._cell)))

    def _adopt(self, position: UsersPosition) -> _Node:
        node, nodes = _Node(position), self._candidates.nodes
        if nodes is not None:
            by_value = self._path and has_usable_key(position)
            node = nodes.setdefault((True, position) if by_value else (False, self._path), node)
        self._node = node
        return node

    def offered(self) -> tuple[Sequence[Move], Sequence[Move]]:
        """Both players' moves, in the collections that the move generator returned."""
        node = self._node or self._built()
        if node.offered is None:
            rows, cols = self._candidates.moves_at(node.position, 1), self._candidates.moves_at(node.position, 2)
            has_ended(len(rows), len(cols))
            node.offered = rows, cols
        return node.offered

    def moves(self, player: int) -> list[Move]:
        node = self._node or self._built()
        if not node.listed:
            node.listed = tuple(map(list, self.offered()))
        if not node.listed[0]:
            self._has_result = self._candidates.score is None and has_method(node.position, "score")
        return node.listed[player - 1]

    def payoffs(self) -> NDArray[np.floating]:
        node = self._node or self._built()
        if node.payoffs is None:
            node.payoffs = self._candidates.payoffs(node.position, *self.offered())
        return node.payoffs

    def step(self, first: Move, second: Move) -> "Lookahead":
        node = self._node or self._built()
        if not node.places:
            node.places = tuple({id(move): k for k, move in enumerate(self.moves(player))} for player in (1, 2))
        try:
            cell = node.places[0][id(first)], node.places[1][id(second)]
        except KeyError:
            cell = self._place(1, first), self._place(2, second)
        return type(self)(self._candidates, self, cell, self._path + cell)

    def _place(self, player: int, move: Move) -> int:
        if (place := index_of(self.moves(player), move)) is None:
            raise IllegalMoveError(f"{move!r} is not one of player {player}'s candidate moves")
        return place

    def _moves_of(self, cell: tuple[int, int]) -> tuple[Move, Move]:
        rows, cols = (self._node or self._built()).listed
        return rows[cell[0]], cols[cell[1]]

    def score(self) -> float:
        if self._candidates.evaluate and self._parent and not self._has_result:
            return self._parent.payoffs().item(self._cell) - self._parent.reward(*self._parent._moves_of(self._cell))
        if self._candidates.score:
            return self._candidates.score(self.position)
        return self.position.score() if has_method(self.position, "score") else 0.0

    def reward(self, first: Move, second: Move) -> float:
        position = self.position
        if not hasattr(position, "reward") or (self._candidates.moves and (is_script(first) or is_script(second))):
            return 0.0  # a script's rewards are all in its cell
        return reward_of(position, (first, second))

    def chances(self) -> list[tuple[float, "Lookahead"]]:
        outcomes = []
        for number, (chance, after) in enumerate(chances_of(self.position)):
            outcome = type(self)(self._candidates, self._parent, self._cell, (*self._path, -1, number))
            outcome._adopt(after)
            outcomes.append((chance, outcome))
        return outcomes

    def key(self) -> Hashable:
        """A caller's functions may tell apart positions that the game's `key` merges."""
        if self._candidates.score:
            return self
        position = self.position
        if (self._candidates.moves or self._candidates.evaluate) and has_usable_key(position):
            return position, bool(self._path)
        return (key, bool(self._path)) if has_usable_key(key := key_of(position)) else self

    def describe(self, move: Move) -> str:
        return describe(self.position, move)

    def __repr__(self) -> str:
        return repr(self.position)


class _LookaheadWithDice(Lookahead):
    __slots__ = ()

    def step(self, first: Move, second: Move, random: Random | None = None) -> Lookahead:
        after = super().step(first, second)
        if random is not None:
            after._node = _Node(checked_move(self.position, (first, second), random))
        return after


@dataclass(frozen=True)
class EvaluatedTurns:
    """A `TurnPosition` whose score comes from the batched evaluator of its candidates."""

    _candidates: Candidates = field(compare=False)
    position: UsersPosition

    def player(self) -> int:
        return self.position.player()

    def moves(self) -> Sequence[Move]:
        return self.position.moves()

    def play(self, move: Move) -> "EvaluatedTurns":
        return replace(self, position=checked_move(self.position, (move,)))

    def score(self) -> float:
        return self._candidates.evaluate.values([self.position]).item()  # type: ignore[union-attr]

    def reward(self, move: Move) -> float:
        return reward_of(self.position, (move,))

    def chances(self) -> list[tuple[float, "EvaluatedTurns"]]:
        return [(chance, replace(self, position=after)) for chance, after in chances_of(self.position)]

    def key(self) -> Hashable:
        return self.position

    def describe(self, move: Move) -> str:
        return describe(self.position, move)

    def __repr__(self) -> str:
        return repr(self.position)


class _EvaluatedTurnsWithDice(EvaluatedTurns):
    def play(self, move: Move, random: Random | None = None) -> EvaluatedTurns:
        return replace(self, position=checked_move(self.position, (move,), random))


_OVER_CANDIDATES = Lookahead, EvaluatedTurns
