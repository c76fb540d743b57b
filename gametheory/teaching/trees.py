"""A small game tree written out in full, with its leaves lettered, and alpha-beta's way through it."""

import itertools
import string
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from typing import TypeAlias, cast

from gametheory import display
from gametheory.api.solvers import extensive_form, is_tree
from gametheory.core.protocols import Position, TurnPosition, chances_of, describe, is_simultaneous, offers
from gametheory.errors import GameError, LimitError
from gametheory.games.trees import Nested, Tree, list_move, tree
from gametheory.matrix.conversion import GameLike, as_game
from gametheory.matrix.game import MatrixGame
from gametheory.matrix.payoffs import to_fraction
from gametheory.search.alphabeta.search import alphabeta
from gametheory.search.alphabeta.tree import Node

MAX_LEAVES = 256
MAX_DEPTH = 32

_HIDDEN = (
    "a player in this game moves without seeing all that has happened, so values cannot be carried up its tree, "
    "nor moves pruned; gt.extensive_form(position).to_matrix() gives its matrix"
)

TreeLike: TypeAlias = "Position | Nested"


@dataclass(eq=False)
class Branch:
    """A node. `kind` is "MAX", "MIN", "chance" or "leaf". `searched` is None where alpha-beta never comes."""

    kind: str
    move: str  # the name of the move that leads here, if it has one, or the probability
    value: Fraction
    children: list["Branch"] = field(default_factory=list)
    letter: str = ""
    searched: Node | None = None

    def walk(self) -> Iterator["Branch"]:
        """Each node, after its children: the order in which a search finishes them."""
        for child in self.children:
            yield from child.walk()
        yield self

    @property
    def leaves(self) -> list["Branch"]:
        return [branch for branch in self.walk() if not branch.children]

    @property
    def has_chance(self) -> bool:
        return any(branch.kind == "chance" for branch in self.walk())

    @property
    def name(self) -> str:
        first, last = self.leaves[0].letter, self.leaves[-1].letter
        if not self.children:
            return f"leaf {first}"
        return f"the {self.kind} node over " + (f"leaf {first}" if first == last else f"leaves {first} to {last}")


def as_problem(game: GameLike | Position) -> MatrixGame | TurnPosition:
    """A tree whose values can be carried up from its leaves, or else a matrix. Hidden moves leave only the matrix."""
    if not is_tree(game):
        return as_game(cast(GameLike, game))
    if _shows_everything(game) and not getattr(game, "has_hidden_information", False):
        return cast(TurnPosition, game)
    whole = extensive_form(game)
    return whole.to_matrix() if whole.has_hidden_information else whole


def _shows_everything(position: object) -> bool:
    is_position = all(hasattr(position, method) for method in ("player", "moves", "play", "score"))
    return is_position and not offers(position, "information") and not is_simultaneous(position)


def tree_problem(thing: TreeLike) -> MatrixGame | TurnPosition:
    """As `as_problem`, but nested lists are a tree."""
    if is_tree(thing):  # asked first, because a position may be a NamedTuple
        return as_problem(thing)
    if not isinstance(thing, list | tuple | dict):
        raise GameError(f"a tree is nested lists, or a position in which players take turns, not {thing!r:.60}")
    return as_problem(tree(thing))


def written_out(thing: TreeLike) -> Branch:
    """The whole tree, with each node's minimax value."""
    letters = ("".join(word) for size in (1, 2) for word in itertools.product(string.ascii_lowercase, repeat=size))
    unused = itertools.islice(letters, MAX_LEAVES)

    def expand(position: TurnPosition, move: str, depth: int) -> Branch:
        if not _shows_everything(position):
            raise GameError(_HIDDEN)
        if depth > MAX_DEPTH or offers(position, "reward"):
            raise LimitError(f"a tree to work by hand is limited to {MAX_DEPTH} plies, with payoffs at the leaves only")
        if chances := [(to_fraction(chance), after) for chance, after in chances_of(position) or ()]:
            children = [expand(after, str(chance), depth + 1) for chance, after in chances]
            mean = sum(chance * child.value for (chance, _), child in zip(chances, children, strict=True))
            return Branch("chance", move, Fraction(mean), children)
        if not len(moves := position.moves()):
            if (letter := next(unused, None)) is None:
                raise LimitError(f"a tree to work by hand is limited to {MAX_LEAVES} leaves")
            return Branch("leaf", move, to_fraction(position.score()), letter=letter)
        names = [display.one_line(describe(position, each)) for each in moves]
        if names == [*map(list_move, range(len(names)))]:  # a list's moves have only their places
            names = [""] * len(names)
        children = [expand(position.play(each), name, depth + 1) for each, name in zip(moves, names, strict=True)]
        kind, best = ("MAX", max) if position.player() == 1 else ("MIN", min)
        return Branch(kind, move, best(child.value for child in children), children)

    if isinstance(start := tree_problem(thing), MatrixGame):
        raise GameError(_HIDDEN)
    root = expand(start, "", 0)
    if not isinstance(start, Tree):
        extensive_form(start)  # for its checks on a user's game, such as for dice that `chances` does not list
    return root


def searched(thing: TreeLike) -> Branch:
    """The whole tree, with what alpha-beta finds at each node when it goes from left to right."""
    root = written_out(thing)
    if root.has_chance:
        raise GameError("pruning is worked only for trees with no chance nodes")

    def mark(branch: Branch, node: Node | None) -> None:
        branch.searched = node
        for child, below in zip(branch.children, node.children if node else [], strict=False):
            mark(child, below)

    mark(root, alphabeta(_bare(root), ordering=False, tree=True).tree)
    return root


def _bare(branch: Branch) -> Tree:
    """The tree without the bounds that a game may offer, by which a search prunes more than a textbook does."""
    return Tree(dict(enumerate(map(_bare, branch.children))), 2 if branch.kind == "MIN" else 1, float(branch.value))


def cut_offs(root: Branch) -> Iterator[tuple[list[Branch], str]]:
    """For each cut-off in turn, the leaves that it prunes, and why."""
    for branch in root.walk():
        if (node := branch.searched) and node.pruned:
            alpha, beta = node.window
            value, bound = map(to_fraction, (node.value, beta if branch.kind == "MAX" else alpha))
            if branch.kind == "MAX":
                why = f"is worth at least {value}, and MIN can already hold MAX to beta = {bound} elsewhere"
            else:
                why = f"is worth at most {value}, and MAX is already sure of alpha = {bound} elsewhere"
            pruned = [leaf for child in branch.children[len(node.children) :] for leaf in child.leaves]
            yield pruned, f"{branch.name} {why}"


def leaves_by_name(leaves: list[Branch]) -> str:
    return f"{'leaf' if len(leaves) == 1 else 'leaves'} {display.listed(leaf.letter for leaf in leaves)}"
