"""A small game tree written out in full: its values, and its picture."""

import itertools
import string
import textwrap
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import TypeAlias, cast

from gametheory import display
from gametheory.api.solvers import extensive_form, is_tree
from gametheory.core.protocols import Position, TurnPosition, chances_of, describe, is_simultaneous, offers
from gametheory.display.blocks import LETTER_WIDTH, Block, Caption, Drawing, Point, Stroke
from gametheory.errors import GameError, LimitError
from gametheory.extensive.nodes import shares_of
from gametheory.games.trees import Chance, Nested, Tree, list_move, tree
from gametheory.matrix.conversion import GameLike, as_game
from gametheory.matrix.game import MatrixGame
from gametheory.matrix.payoffs import to_fraction
from gametheory.teaching.steps import say

MAX_LEAVES = 256
MAX_DRAWN_LEAVES = 64
MAX_DEPTH = 32

_HIDDEN = (
    "a player in this game moves without seeing all that has happened, so values cannot be carried up its tree, "
    "nor moves pruned; gt.extensive_form(position).to_matrix() gives its matrix"
)

TreeLike: TypeAlias = "Position | Nested"

_PLY, _LINE, _PAGE = 1.9, 0.4, 14  # centimetres: a level, a line of text, and the width that names may fill
_MOST_LINES = 4


@dataclass(eq=False)
class Branch:
    """A node. `kind` is "MAX", "MIN", "chance" or "leaf"."""

    kind: str
    move: str  # the name of the move that leads here, if it has one, or the probability
    value: Fraction
    children: list["Branch"] = field(default_factory=list)
    letter: str = ""

    def backed_up(self, values: Sequence[Fraction]) -> Fraction:
        """What this node is worth if its children have these values."""
        if self.kind != "chance":
            return max(values) if self.kind == "MAX" else min(values)
        terms = (Fraction(child.move) * value for child, value in zip(self.children, values, strict=True))
        return sum(terms, Fraction(0))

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
    if isinstance(game, Chance):
        game = game.as_tree()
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
        if outcomes := chances_of(position):
            chances = shares_of((chance for chance, _ in outcomes), exact=True)
            pairs = zip(chances, outcomes, strict=True)
            return above("chance", move, [expand(after, str(chance), depth + 1) for chance, (_, after) in pairs])
        if not len(moves := position.moves()):
            if (letter := next(unused, None)) is None:
                raise LimitError(f"a tree to work by hand is limited to {MAX_LEAVES} leaves")
            return Branch("leaf", move, to_fraction(position.score()), letter=letter)
        names = [display.one_line(describe(position, each)) for each in moves]
        if names == [*map(list_move, range(len(names)))]:  # a list's moves have only their places
            names = [""] * len(names)
        children = [expand(position.play(each), name, depth + 1) for each, name in zip(moves, names, strict=True)]
        return above("MAX" if position.player() == 1 else "MIN", move, children)

    def above(kind: str, move: str, children: list[Branch]) -> Branch:
        branch = Branch(kind, move, Fraction(0), children)
        branch.value = branch.backed_up([child.value for child in children])
        return branch

    if isinstance(start := tree_problem(thing), MatrixGame):
        raise GameError(_HIDDEN)
    root = expand(start, "", 0)
    if not isinstance(start, Tree):
        extensive_form(start)  # for its checks on a user's game, such as for dice that `chances` does not list
    return root


def leaves_by_name(leaves: list[Branch]) -> str:
    return f"{'leaf' if len(leaves) == 1 else 'leaves'} {display.listed(leaf.letter for leaf in leaves)}"


def tree_statement(root: Branch) -> list[Block]:
    return [say("Each leaf has a letter and a payoff, which MAX maximises and MIN minimises."), diagram(root)]


def diagram(root: Branch, note: Callable[[Branch], str | None] = lambda _: "") -> Drawing:
    """A tree with its leaves' payoffs and letters. `note` goes under each node, and is None if that is pruned."""
    leaves = root.leaves
    if len(leaves) > MAX_DRAWN_LEAVES:
        raise LimitError(f"a tree is drawn with at most {MAX_DRAWN_LEAVES} leaves, and this has {len(leaves)}")
    spacing = _spacing(root)
    strokes, captions, in_words = list[Stroke](), list[Caption](), list[str]()

    def across(branch: Branch) -> float:
        if not branch.children:
            return spacing * leaves.index(branch)
        return (across(branch.children[0]) + across(branch.children[-1])) / 2

    def room(branch: Branch) -> float:
        """A name keeps above its own leaves, so it meets no other."""
        return spacing + 2 * min(abs(across(branch) - across(branch.leaves[end])) for end in (0, -1))

    names, key = _fitted_names({branch: room(branch) for branch in root.walk() if branch.move})
    tallest = _LINE * max(map(len, names.values()), default=0)
    slope = _PLY - 0.7 * bool(names)  # a named branch slopes, and then drops straight through its name
    ply = slope + tallest + 0.5 * bool(names)

    def draw(branch: Branch, depth: int) -> None:
        x, y, remark = across(branch), -ply * depth, note(branch)
        what = branch.kind if branch.children else f"{branch.letter} = {branch.value}"
        words = (f"{branch.move}:" if branch.move else "", what, "(pruned)" if remark is None else remark)
        in_words.append("  " * depth + " ".join(filter(None, words)))
        for child in branch.children:
            end, style, lines = across(child), "dashed" if note(child) is None else "thin", names.get(child, [])
            below_name = y - slope - _LINE * len(lines)
            strokes.append(Stroke([(x, y), (end, y - slope)], style))
            if names:
                strokes.append(Stroke([(end, below_name), (end, y - ply)], style))
            captions.extend(Caption((end, y - slope - _LINE * (k + 0.5)), line) for k, line in enumerate(lines))
            draw(child, depth + 1)
        if not branch.children:
            captions.extend([Caption((x, y - 0.3), str(branch.value)), Caption((x, y - 0.75), branch.letter)])
        else:
            strokes.append(_node(branch.kind, (x, y)))
        if remark:  # below the node, since beside it a branch could pass for a minus sign
            captions.append(Caption((x, y - 0.5), remark))

    draw(root, 0)
    bottom = min(caption.at[1] for caption in captions) - 0.8
    for place, kind in enumerate(kinds := ["MAX", "MIN", "chance"] if root.has_chance else ["MAX", "MIN"]):
        strokes.append(_node(kind, (2 * place, bottom)))
        captions.append(Caption((2 * place + 0.35, bottom), kind, "left"))
    if any(note(leaf) is None for leaf in leaves):
        strokes.append(Stroke([(2 * len(kinds) - 0.3, bottom), (2 * len(kinds) + 0.3, bottom)], "dashed"))
        captions.append(Caption((2 * len(kinds) + 0.45, bottom), "pruned", "left"))
    captions += [Caption((-0.25, bottom - 0.7 - _LINE * k), line, "left") for k, line in enumerate(key)]
    return Drawing("A game tree", strokes, captions, in_words)


def _spacing(root: Branch) -> float:
    """The distance between leaves. It grows for names only until the page is full, or a short word fits."""
    leaves = root.leaves
    name = max(display.text_width(branch.move) / len(branch.leaves) for branch in root.walk())
    least = max(min(name, 6), *(len(str(leaf.value)) for leaf in leaves))
    return max(LETTER_WIDTH * (least + 1), min(max(1.2, LETTER_WIDTH * (name + 1)), _PAGE / len(leaves)))


def _fitted_names(rooms: dict[Branch, float]) -> tuple[dict[Branch, list[str]], list[str]]:
    """Each move's name in lines that fit its room, or else a code. Then the lines of the key to those codes."""
    names = {}
    for branch, room in rooms.items():
        width = round(room / LETTER_WIDTH) - 1
        lines = textwrap.wrap(branch.move, width, break_long_words=False)
        if 0 < len(lines) <= _MOST_LINES and max(map(display.text_width, lines)) <= width:
            names[branch] = lines
    too_long = [*dict.fromkeys(branch.move for branch in rooms if branch not in names)]
    codes = display.Names([*too_long, *(branch.move for branch in names)], 0, width=0)
    names |= {branch: [codes[too_long.index(branch.move)]] for branch in rooms if branch not in names}
    key = (display.wrapped(f"{codes[k]}: {move}", round(_PAGE / LETTER_WIDTH)) for k, move in enumerate(too_long))
    return names, [line for entry in key for line in entry.splitlines()]


def _node(kind: str, at: Point) -> Stroke:
    return Stroke.around(at, 0.18, "spot") if kind == "chance" else Stroke.around(at, 0.27, kind)
