"""The numbers in a Monte Carlo search tree, and the policy that they make."""

from collections import defaultdict
from collections.abc import Hashable
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gametheory.core.candidates import own_position
from gametheory.core.policies import TrustedPolicy
from gametheory.core.protocols import (
    Move,
    Position,
    SimultaneousPosition,
    UsersPosition,
    chances_of,
    has_usable_key,
    is_simultaneous,
    key_of,
    throws_dice,
)
from gametheory.core.streams import Stream
from gametheory.core.turns import as_simultaneous, unwrapped
from gametheory.errors import GameError
from gametheory.search.playouts.playout import stepped

Counts: TypeAlias = NDArray[np.int64] | defaultdict[int, int]
Sums: TypeAlias = NDArray[np.float64] | defaultdict[int, float]


class Tree(NamedTuple):
    """Columns by node, and then three by move. The search's table maps (node, cell) to the child's number.

    A node's moves, `rows` and then `cols` of them, start at `first`. A chance node has no rows, and an outcome for
    each column. A node with no columns is a finished game, or has not been opened.

    If the game throws its own dice, each cell leads to a chance node with the outcomes that were met. An outcome's
    entry in `cells` is then the place in the stream that it was thrown from.
    """

    is_open: Counts
    first: Counts
    rows: Counts
    cols: Counts
    parents: Counts
    cells: Counts  # the parent's cell that leads here
    visits: Counts
    rewards: Sums  # on the way in
    means: Sums
    weights: Sums
    merits: Sums
    priors: Sums  # with a mean of 1, if there are any


def compiled_tree(nodes: int, moves: int) -> Tree:
    """Arrays of zeros take memory only where they are written."""
    return Tree._make([*np.zeros((7, nodes), np.int64), *np.zeros((2, nodes)), *np.zeros((2, moves)), np.zeros(0)])


def plain_tree() -> Tree:
    """Python reads a dict faster than an array."""
    return Tree._make([defaultdict(int) for _ in range(7)] + [defaultdict(float) for _ in range(5)])


def trimmed(tree: Tree, nodes: int, moves: int) -> Tree:
    """A copy without the room that was never used."""
    lengths = [moves if name in ("weights", "merits", "priors") else nodes for name in Tree._fields]
    return Tree._make(
        column[:length].copy() if isinstance(column, np.ndarray) else column
        for column, length in zip(tree, lengths, strict=True)
    )


class TreePolicy(TrustedPolicy):
    """Nodes with the same position pool their weights. Off the tree, all moves are equally likely."""

    def __init__(self, root: Position, tree: Tree, size: int) -> None:
        self._root, self._tree, self._size = root, tree, size

    def __call__(self, position: UsersPosition, player: int) -> dict[Move, float]:
        weights = self._weights.get((key_of(position), player))
        if not weights or not sum(weights.values()):
            weights = dict.fromkeys(position.moves(player) if is_simultaneous(position) else position.moves(), 1.0)
        total = sum(weights.values())
        return {move: weight / total for move, weight in weights.items()}

    @cached_property
    def _weights(self) -> dict[tuple[Hashable, int], dict[Move, float]]:
        if not has_usable_key(key_of(own_position(self._root))):
            raise GameError("a policy must recognise positions: make them hashable by value, or give them a key()")
        tree, pooled = self._tree, dict[tuple[Hashable, int], dict[Move, float]]()
        positions, has_dice = {0: as_simultaneous(self._root)}, throws_dice(self._root)
        # A parent comes before its children, and only a node that was opened has any.
        for node in filter(tree.cols.__getitem__, range(self._size)):
            parent, cell = int(tree.parents[node]), int(tree.cells[node])
            if parent not in positions:
                before = positions[int(tree.parents[parent])]
                positions[node] = _child(before, int(tree.cells[parent]), Stream(cell))
            elif node and not (has_dice and tree.rows[parent]):
                positions[node] = _child(positions[parent], cell, None)
            if tree.rows[node]:
                key = key_of(own_position(unwrapped(positions[node])))
                for player, first in (1, tree.first[node]), (2, tree.first[node] + tree.rows[node]):
                    sums = pooled.setdefault((key, player), {})
                    for k, move in enumerate(positions[node].moves(player)):
                        sums[move] = sums.get(move, 0.0) + float(tree.weights[first + k])
        return pooled


def _child(position: SimultaneousPosition, cell: int, dice: Stream | None) -> SimultaneousPosition:
    if outcomes := chances_of(position):
        return outcomes[cell][1]
    rows, cols = position.moves(1), position.moves(2)
    return stepped(position, rows[cell // len(cols)], cols[cell % len(cols)], dice)
