"""Evaluators made from a function of many positions at once, such as a network."""

import itertools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from gametheory.core.candidates import ALL_MOVES, Candidates
from gametheory.core.protocols import Move, UsersPosition, name_of, offers
from gametheory.core.walk import Cell, Walk
from gametheory.matrix.types import Floats


@dataclass(frozen=True, eq=False)
class Batched:
    """`function` is asked only about positions in which someone moves. Its values count `discount` times a turn later.

    `candidates` tells when a game that lists no moves is over.
    """

    function: Callable[[Sequence[UsersPosition]], ArrayLike]
    discount: float = 1.0
    candidates: Candidates = field(default=ALL_MOVES, kw_only=True)

    @property
    def __name__(self) -> str:
        return f"batched({name_of(self.function)})"

    def values(self, positions: Iterable[UsersPosition]) -> Floats:
        """Player 1's value of each position: its score if the game is over, and the mean if chance acts next."""
        if not (positions := list(positions)):
            return np.zeros(0)
        walk = self._walk(positions[0])
        return self._worth(walk, list(map(walk.resolved, positions)), 1.0)

    def __call__(self, position: UsersPosition, rows: Sequence[Move], cols: Sequence[Move]) -> Floats:
        walk = self._walk(position)
        cells = walk.cells(position, itertools.product(rows, cols))
        return self._worth(walk, cells, self.discount).reshape(len(rows), len(cols))

    def _walk(self, example: UsersPosition) -> Walk:
        return Walk(example, example.default_parts(None, None) if offers(example, "default_parts") else self.candidates)

    def _worth(self, walk: Walk, cells: Sequence[Cell], discount: float) -> Floats:
        values = np.ravel(self.function(walk.positions)).tolist() if walk.positions else []
        ahead = [sum([chance * values[state] for state, chance in outcomes.items()]) for _, outcomes in cells]
        return np.array([paid for paid, _ in cells]) + discount * np.array(ahead)
