"""Game trees: written out, or random. Player 1 moves first, and the players alternate."""

import math
import numbers
from dataclasses import dataclass
from typing import Any, NamedTuple

from gametheory.core.compiling import compiled
from gametheory.errors import GameError, whole_number
from gametheory.jit.kernel import helper


@dataclass(frozen=True, eq=False)
class Tree:
    branches: dict[Any, "Tree"]
    mover: int
    value: float

    keeps_order = True

    def player(self) -> int:
        return self.mover

    def moves(self) -> list[Any]:
        return list(self.branches)

    def play(self, move: Any) -> "Tree":
        return self.branches[move]

    def score(self) -> float:
        return self.value


@compiled
class RandomTree(NamedTuple):
    """Each move costs its player a random amount, and a position's score is the balance so far."""

    code: int
    balance: int
    plies: int
    branching: int
    depth: int
    ordered: int

    @property
    def keeps_order(self) -> bool:
        return True

    def player(self) -> int:
        return 1 + self.plies % 2

    def moves(self) -> range:
        return range(self.branching if self.plies < self.depth else 0)

    def play(self, move: int) -> "RandomTree":
        code = _stir(_stir(self.code) + move)
        cost = (1 + code % 9) * (move > 0) if self.ordered else code % 19 - 9
        balance = self.balance + (cost if self.plies % 2 else -cost)
        return RandomTree(code, balance, self.plies + 1, self.branching, self.depth, self.ordered)

    def score(self) -> float:
        return self.balance


def tree(nested: Any, first: int = 1) -> Tree:
    """A tree from nested lists, such as [[3, 5], [3, 2]], or from dicts that name the moves.

    The numbers are player 1's results. A position that is not a leaf has the estimate 0.
    """
    if isinstance(nested, numbers.Real) and not math.isnan(nested):
        return Tree({}, first, float(nested))
    if not (isinstance(nested, list | tuple | dict) and nested):
        raise GameError(f"a tree is a number, or a list or dict of trees that is not empty, not {nested!r}")
    branches = nested.items() if isinstance(nested, dict) else enumerate(nested)
    return Tree({move: tree(branch, 3 - first) for move, branch in branches}, first, 0.0)


def random_tree(branching: int = 3, depth: int = 4, seed: int = 0, *, ordered: bool = False) -> RandomTree:
    """A uniform tree that is made as it is searched. If `ordered`, the first move is always the best."""
    shape = whole_number("branching", branching, 1, 100_000), whole_number("depth", depth, 0, 10_000)
    return RandomTree(_stir(whole_number("seed", seed, 0, 2**31 - 1)), 0, 0, *shape, int(bool(ordered)))


@helper
def _stir(code: int) -> int:
    """A 31-bit hash, so that no product overflows and plain Python agrees with compiled code."""
    for _ in range(2):
        code = ((code ^ code >> 15) * 0x2C1B3C6D + 1) & 0x7FFFFFFF
    return code ^ code >> 13
