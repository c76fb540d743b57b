"""Game trees: written out, or random. Player 1 moves first, and the players alternate."""

import math
import numbers
import reprlib
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple, TypeAlias, cast

from gametheory import display
from gametheory._runtime.kernel import helper
from gametheory.core.checks import are_probabilities, is_outcome
from gametheory.core.compiled import compiled
from gametheory.core.protocols import EVERYTHING, Move
from gametheory.errors import GameError, player_number, whole_number


@dataclass(frozen=True, eq=False)
class Tree:
    branches: dict[Move, "Tree"]
    mover: int
    value: float
    outcomes: Sequence[tuple[float, "Tree"]] = ()
    is_list: bool = False  # so its moves are indices, with no names

    keeps_order = True

    def player(self) -> int:
        return self.mover

    def moves(self) -> list[Move]:
        return list(self.branches)

    def play(self, move: Move) -> "Tree":
        return self.branches[move]

    def chances(self) -> Sequence[tuple[float, "Tree"]]:
        return self.outcomes

    def score(self) -> float:
        return self.value

    def describe(self, move: Move) -> str:
        return list_move(move) if self.is_list else str(move)


def list_move(index: int) -> str:
    """The name of a move that has only its place: M1, M2 and so on, which no one takes for a value."""
    return f"M{index + 1}"


@dataclass(frozen=True, eq=False)
class HiddenTree(Tree):
    """A tree in which someone, now or later, moves without seeing all that has happened."""

    knows: Hashable = EVERYTHING

    _repr_html_ = display.notebook_view

    def information(self) -> Hashable:
        return self.knows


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

    def describe(self, move: int) -> str:
        return list_move(move)


class _Part:
    def as_tree(self) -> Tree:
        """So that `gt.solve` takes a tree that starts with this part."""
        return tree(cast("Nested", self))


@dataclass(frozen=True)
class Chance(_Part):
    """A chance node as it is written, before `tree` builds it."""

    outcomes: tuple[tuple[float, "Nested"], ...]


@dataclass(frozen=True)
class Knowing(_Part):
    """A node of an information set as it is written."""

    information: Hashable
    moves: "Sequence[Nested] | Mapping[Move, Nested]"
    player: int | None


Nested: TypeAlias = "float | Chance | Knowing | Sequence[Nested] | Mapping[Move, Nested]"


def tree(nested: Nested, first: int = 1) -> Tree:
    """A game tree that is written out. The players alternate, and a position that is not a leaf has the estimate 0.

    Args:
        nested: A number, which is player 1's result; a list of trees, whose moves 0, 1, ... are shown as M1,
            M2, ...; a dict of trees, which names the moves; a `chance`; or a `knowing`, for a move made with
            hidden information.
        first: The player who moves at the root.

    Returns:
        The position at the root.

    Example:
        >>> import gametheory as gt
        >>> gt.alphabeta(gt.games.tree({"left": [3, 5], "right": [2, 9]})).move
        'left'
    """
    first = player_number(first)
    if isinstance(nested, numbers.Real) and not math.isnan(nested):
        is_exact = isinstance(nested, Fraction) or float(nested) != nested
        return Tree({}, first, cast(float, nested) if is_exact else float(nested))  # never rounded
    if isinstance(nested, Chance):
        _refuse_payoff_pairs([after for _, after in nested.outcomes], among_lists=False)
        outcomes = [(probability, tree(after, first)) for probability, after in nested.outcomes]
        return _kind_above(after for _, after in outcomes)({}, first, 0.0, outcomes)
    if isinstance(nested, Knowing):
        seen = tree(nested.moves, nested.player or first)
        return HiddenTree(seen.branches, seen.mover, 0.0, is_list=seen.is_list, knows=nested.information)
    if not (isinstance(nested, list | tuple | dict) and nested):
        raise GameError(f"a tree is a number, or a list or dict of trees that is not empty, not {reprlib.repr(nested)}")
    if _looks_like_chance(nested):
        raise GameError(
            f"{reprlib.repr(nested)} could be probabilities or payoffs. For chance write "
            "gt.games.chance((0.5, 3), (0.5, 5)), and for moves write a dict that names them"
        )
    written = nested if isinstance(nested, dict) else dict(enumerate(nested))
    _refuse_payoff_pairs(written.values(), among_lists=not isinstance(nested, dict))
    branches = {move: tree(branch, 3 - first) for move, branch in written.items()}
    return _kind_above(branches.values())(branches, first, 0.0, is_list=not isinstance(nested, dict))


def _refuse_payoff_pairs(branches: Iterable[Nested], among_lists: bool) -> None:
    """Textbooks end a tree in (1, -1). Among lists, a tuple is still taken for moves unless it fits a constant sum."""
    tuples = [each for each in branches if isinstance(each, tuple) and len(each) == 2]
    pairs = [cast(tuple[float, float], each) for each in tuples if all(isinstance(x, numbers.Real) for x in each)]
    if not pairs:
        return
    sums = [sum(pair) for pair in pairs]
    is_constant_sum = math.isclose(min(sums), max(sums)) and (len(pairs) > 1 or sums[0] == 0)
    if is_constant_sum or not among_lists:
        raise GameError(
            f"{pairs[0]} could be both players' payoffs or two moves. For a leaf write only player 1's payoff, "
            f"{pairs[0][0]}, and for moves write a list, {list(pairs[0])}"
        )


def _kind_above(subtrees: Iterable[Tree]) -> type[Tree]:
    return HiddenTree if any(isinstance(subtree, HiddenTree) for subtree in subtrees) else Tree


def knowing(
    information: Hashable, moves: Sequence[Nested] | Mapping[Move, Nested], player: int | None = None
) -> Knowing:
    """A node for `tree` whose mover sees only so much. A player's nodes with equal `information` look the same.

    Args:
        information: All that the mover knows, such as "the king" or "after a raise".
        moves: A dict or list of trees.
        player: Who moves. By default the players alternate.

    Returns:
        A part of a tree.

    Example:
        >>> import gametheory as gt
        >>> heads = gt.games.knowing("no clue", {"heads": -1, "tails": 1})
        >>> tails = gt.games.knowing("no clue", {"heads": 1, "tails": -1})
        >>> gt.solve(gt.games.tree({"heads": heads, "tails": tails})).col
        {'no clue': {'heads': 0.5, 'tails': 0.5}}
    """
    if not (isinstance(moves, list | tuple | dict) and moves):
        raise GameError(
            f"knowing takes what the mover knows and then a dict or list of their moves, not {reprlib.repr(moves)}"
        )
    return Knowing(information, moves, None if player is None else player_number(player))


def chance(*outcomes: tuple[float, Nested]) -> Chance:
    """A chance node for `tree`. It takes no player's turn.

    Args:
        *outcomes: Each (probability, tree). The probabilities sum to 1.

    Returns:
        A part of a tree.

    Example:
        >>> import gametheory as gt
        >>> gamble = gt.games.chance((0.5, 2), (0.5, 8))
        >>> gt.alphabeta(gt.games.tree({"keep": 4, "gamble": gamble})).value
        5.0
    """
    if not (all(map(is_outcome, outcomes)) and are_probabilities(outcomes, 0)):
        raise GameError(
            f"chance takes pairs of (probability, tree) whose probabilities sum to 1, not {reprlib.repr(outcomes)}"
        )
    return Chance(outcomes)


def _looks_like_chance(nested: Sequence[Nested] | Mapping[Move, Nested]) -> bool:
    """Whether these are pairs in which one side is fractions that sum to 1, give or take their rounding."""
    pairs = list(nested.items() if isinstance(nested, Mapping) else nested)
    if not all(isinstance(pair, list | tuple) and len(pair) == 2 for pair in pairs):
        return False
    for side in zip(*pairs, strict=True):
        fractions = [float(each) for each in side if isinstance(each, numbers.Real) and 0 < float(each) < 1]
        if len(fractions) == len(side) and abs(sum(fractions) - 1) < 0.02:
            return True
    return False


def random_tree(branching: int = 3, depth: int = 4, seed: int = 0, *, ordered: bool = False) -> RandomTree:
    """A uniform tree that is made as it is searched.

    Args:
        branching: The moves in each position.
        depth: The plies in each game.
        seed: Picks the tree.
        ordered: Whether the first move is always the best.

    Returns:
        The position at the root.

    Example:
        >>> import gametheory as gt
        >>> gt.minimax(gt.games.random_tree(3, 4)).leaves
        81
    """
    shape = whole_number("branching", branching, 1, 100_000), whole_number("depth", depth, 0, 10_000)
    return RandomTree(_stir(whole_number("seed", seed, 0, 2**31 - 1)), 0, 0, *shape, int(bool(ordered)))


@helper
def _stir(code: int) -> int:
    """A 31-bit hash, so that no product overflows and plain Python agrees with compiled code."""
    for _ in range(2):
        code = ((code ^ code >> 15) * 0x2C1B3C6D + 1) & 0x7FFFFFFF
    return code ^ code >> 13
