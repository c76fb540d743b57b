"""A simultaneous game over candidate moves, whose positions are scored a whole matrix at a time."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from gametheory._runtime.kernel import is_ours
from gametheory.core.checks import check_is_new, checked_move
from gametheory.core.evaluators import checked_payoffs
from gametheory.core.protocols import (
    Evaluator,
    Move,
    MoveGenerator,
    Parts,
    UsersPosition,
    chances_of,
    describe,
    has_method,
    has_usable_key,
    index_of,
    is_script,
    key_of,
    name_of,
    offers,
    reward_of,
)
from gametheory.errors import GameError, IllegalMoveError


@dataclass(frozen=True)
class Recipe:
    """How the positions below `root` get their moves and their matrices.

    `moves` and `evaluate` are the caller's, and take the place of the game's `own`. `most` limits the moves of
    a side. If `nodes` is a dict, each position is asked about only once, so that several searches agree.
    """

    root: UsersPosition
    moves: MoveGenerator | None = None
    evaluate: Evaluator | None = None
    own: Parts | None = None
    most: int | None = None
    nodes: dict[Hashable, "_Node"] | None = None

    @property
    def evaluator(self) -> Evaluator | None:
        return self.evaluate or (self.own.evaluate if self.own else None)

    @property
    def lists_all_moves(self) -> bool:
        return self.moves is None and self.own is None and self.most is None

    def candidates(self, position: UsersPosition, player: int) -> Sequence[Move]:
        if self.moves is not None:
            return [] if self.is_over(position) else self._callers_moves(self.moves, position, player)
        if self.own is not None:
            return self.own.moves(position, player)
        # A game's own list is cut short only for the first turn.
        legal = position.moves(player)
        return list(legal)[: self.most] if self.most and position is self.root else legal

    def is_over(self, position: UsersPosition) -> bool:
        """Whether the game itself says so. One that cannot list its moves leaves it to the move generator."""
        if self.own is not None:
            return self.own.is_over(position)
        if offers(position, "is_over"):
            return bool(position.is_over())
        if position is self.root and not is_ours(type(position)):
            return False
        try:
            return not (len(position.moves(1)) and len(position.moves(2)))
        except Exception:
            return False

    def _callers_moves(self, generate: MoveGenerator, position: UsersPosition, player: int) -> Sequence[Move]:
        moves = generate(position, player)
        if not hasattr(moves, "__iter__") or isinstance(moves, str | Mapping):
            raise GameError(f"moves={name_of(generate)} must return a list of moves, not {moves!r:.100}")
        if not isinstance(moves, Sequence | np.ndarray):
            moves = list(moves)
        if self.evaluate is None and is_ours(type(position)) and any(map(is_script, moves)):
            raise GameError(f"moves={name_of(generate)} gave scripts, and only evaluate=gt.playouts() can score those")
        if self.own is None and is_ours(type(position)):
            legal = position.moves(player)
            for move in moves:
                if not is_script(move) and index_of(legal, move) is None:
                    raise IllegalMoveError(
                        f"moves={name_of(generate)} gave player {player} the move {move!r}, "
                        f"but the legal moves are {list(legal)}"
                    )
        return moves if self.most is None or len(moves) <= self.most else moves[: self.most]


@dataclass
class _Node:
    """What has been worked out for one position."""

    position: UsersPosition
    candidates: dict[int, Sequence[Move]] = field(default_factory=dict)
    listed: dict[int, list[Move]] = field(default_factory=dict)
    payoffs: NDArray[np.floating] | None = None


class Lookahead:
    """A `SimultaneousPosition` whose moves are the candidates of a `Recipe`.

    With an evaluator, a position that a search only scores is never built: its score is a cell of its
    parent's matrix.
    """

    def __init__(
        self,
        recipe: Recipe,
        make: Callable[[], UsersPosition] | None = None,
        cell: Callable[[], float] | None = None,
        path: tuple[int, ...] = (),
    ) -> None:
        self.recipe, self._make, self._cell, self._path = recipe, make, cell, path
        self._has_result = False  # a finished game's own score is better than any evaluator's

    @cached_property
    def _node(self) -> _Node:
        node = _Node(self._make() if self._make else self.recipe.root)
        if self.recipe.nodes is None:
            return node
        by_value = self._path and has_usable_key(node.position)
        return self.recipe.nodes.setdefault((True, node.position) if by_value else (False, self._path), node)

    @property
    def position(self) -> UsersPosition:
        """The game's own position."""
        return self._node.position

    def candidates(self, player: int) -> Sequence[Move]:
        """`player`'s moves, in the collection that the move generator returned."""
        node = self._node
        if player not in node.candidates:
            node.candidates[player] = self.recipe.candidates(node.position, player)
        return node.candidates[player]

    def moves(self, player: int) -> list[Move]:
        # Listed once, so that a move comes back as the same object, even a row of an array.
        node = self._node
        if player not in node.listed:
            node.listed[player] = list(self.candidates(player))
        if not node.listed[player]:
            self._has_result = self.recipe.own is None and has_method(node.position, "score")
        return node.listed[player]

    def payoffs(self) -> NDArray[np.floating]:
        """The evaluator's score for every pair of moves."""
        node, evaluate = self._node, self.recipe.evaluator
        assert evaluate is not None
        if node.payoffs is None:
            node.payoffs = checked_payoffs(evaluate, node.position, self.candidates(1), self.candidates(2))
        return node.payoffs

    def step(self, first: Move, second: Move) -> "Lookahead":
        i, j = self._index(1, first), self._index(2, second)

        def make() -> UsersPosition:
            if not has_method(self.position, "step"):
                raise GameError(f"{type(self.position).__name__} has no method step, so it can be searched only 1 turn")
            if not self._path:
                return checked_move(self.position, (first, second))
            after = self.position.step(first, second)
            check_is_new(self.position, after)
            return after

        def cell() -> float:
            return self.payoffs().item(i, j) - self.reward(first, second)

        return Lookahead(self.recipe, make, cell if self.recipe.evaluator else None, (*self._path, i, j))

    def _index(self, player: int, move: Move) -> int:
        index = self._indices[player - 1].get(id(move))
        if index is None and (index := index_of(self.moves(player), move)) is None:
            raise IllegalMoveError(f"{move!r} is not one of player {player}'s candidate moves")
        return index

    @cached_property
    def _indices(self) -> list[dict[int, int]]:
        return [{id(move): k for k, move in enumerate(self.moves(player))} for player in (1, 2)]

    def score(self) -> float:
        own = self.recipe.own
        if self._cell and not self._has_result:
            return self._cell()
        if own:
            return own.score(self.position)
        return self.position.score() if has_method(self.position, "score") else 0.0

    def reward(self, first: Move, second: Move) -> float:
        if self.recipe.moves and (is_script(first) or is_script(second)):
            return 0.0  # a script's rewards are all in its cell
        return reward_of(self.position, (first, second))

    def chances(self) -> list[tuple[float, "Lookahead"]]:
        outcomes = enumerate(chances_of(self.position))
        return [(chance, self._outcome(k, after)) for k, (chance, after) in outcomes]

    def _outcome(self, number: int, after: UsersPosition) -> "Lookahead":
        return Lookahead(self.recipe, lambda: after, self._cell, (*self._path, -1, number))

    def key(self) -> Hashable:
        """A caller's functions may tell apart positions that the game's `key` merges."""
        if self.recipe.own:
            return self
        sees_all = self.recipe.moves or self.recipe.evaluate
        key = self.position if sees_all and has_usable_key(self.position) else key_of(self.position)
        return (key, bool(self._path)) if has_usable_key(key) else self

    def describe(self, move: Move) -> str:
        return describe(self.position, move)

    def __repr__(self) -> str:
        return repr(self.position)
