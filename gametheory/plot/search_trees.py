"""A searched tree: where each node stands, at which step it shows, what each step did, and the picture."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, field

from matplotlib.axes import Axes

from gametheory import display
from gametheory.core.protocols import TurnPosition, chances_of, describe
from gametheory.display.blocks import NEUTRAL, VALUE
from gametheory.errors import GameError, whole_number
from gametheory.plot.style import LETTER, MOVERS, axes, finished, ink, legend_below, legend_entry, plain
from gametheory.search.alphabeta.search import SearchResult
from gametheory.search.alphabeta.tree import Node, NodeNumbers

_RELATIONS = {"=": "", "<=": "≤", ">=": "≥"}
_BESIDE = 10  # points from a node to its value and its window
_ALONG = 0.58  # how far down its branch a label stands
MOST_LEAVES = 40
_WIDEST_LABEL = 16
_WHO, _TAKES = ("chance", "player 1", "player 2"), ("average", "greatest", "least")
_IN_WORDS = {"=": "", "<=": "at most ", ">=": "at least "}


def search_tree(thing: SearchResult | Node, ax: Axes | None = None, *, step: int | None = None) -> Axes:
    """The tree of a search: values, windows, and the pruned subtrees in grey.

    Args:
        thing: What `alphabeta` or `minimax` found with `tree=True`, or a node of its tree.
        ax: The axes to draw on. By default, new ones.
        step: Stops the search after this many steps, and shows alpha and beta as they then stand.

    Returns:
        The axes.

    Example:
        >>> import gametheory as gt
        >>> ax = gt.plot.search_tree(gt.alphabeta(gt.games.tree([[3, 5], [2, 9]]), tree=True))
    """
    drawing = TreeDrawing(TreeLayout(thing))
    if step is not None:
        whole_number("step", step, 0)
    return drawing.draw(axes(ax, drawing.size), step)


@dataclass
class Spot:
    """A node in the drawing. A pruned one has no `node`. It shows from step `opened`, and its value from `closed`."""

    position: TurnPosition
    node: Node | None
    label: str
    depth: int
    is_chosen: bool = True  # by a player, and not by chance
    opened: int = 0
    closed: int = 0
    x: float = 0.0
    children: list["Spot"] = field(default_factory=list)

    @property
    def mover(self) -> int:
        """0 for chance."""
        return 0 if chances_of(self.position) else self.position.player()

    @property
    def searched(self) -> list[tuple["Spot", Node]]:
        return [(child, child.node) for child in self.children if child.node]

    def window(self, step: float) -> tuple[float, float]:
        """Alpha and beta here, once the search has made this many steps."""
        assert self.node
        returned = [node.parents_window for child, node in self.searched if child.closed <= step]
        return returned[-1] if returned else self.node.window


class TreeLayout:
    """As many levels of a search's tree as fit, pruned subtrees included."""

    def __init__(self, search: SearchResult | Node) -> None:
        root = search if isinstance(search, Node) else search.tree
        if root is None:
            raise GameError("this search kept no tree; run it with tree=True")
        deepest = max(depth for depth, _ in root.walk())
        levels, ends = [[Spot(root.position, root, "", 0)]], 0
        self.omission = ""
        while len(levels) <= deepest:
            families = [_children(spot) for spot in levels[-1]]
            ends += families.count([])
            if len(levels) > 1 and ends + sum(map(len, families)) > MOST_LEAVES:
                self.omission = self.omission or f"The first {len(levels) - 1} of {deepest} plies"
                break
            for spot, family in zip(levels[-1], families, strict=True):
                spot.children = family[:MOST_LEAVES]
                if len(family) > MOST_LEAVES:
                    self.omission = f"The first {MOST_LEAVES} of {len(family):,} moves"
            levels.append([child for spot in levels[-1] for child in spot.children])
        self.levels, self.plies, self.prunes = levels, len(levels) - 1, root.prunes
        self.spots = [spot for level in levels for spot in level]
        self.leaves, self.steps = _place(levels[0][0], 0, 0)
        self.numbers = NodeNumbers([spot.node for spot in self.spots if spot.node])
        labels = [*dict.fromkeys(spot.label for spot in self.spots[1:] if spot.is_chosen)]
        self.names = display.Names(labels, 0, _WIDEST_LABEL)
        self._name_of = dict(zip(labels, self.names.values(), strict=True))

    def branch(self, spot: Spot) -> str:
        """What is written on the branch that leads to a spot."""
        name = self._name_of[spot.label] if spot.is_chosen else spot.label
        if spot.node and spot.node.reward:
            return f"{name} ({'+' * (spot.node.reward > 0)}{self.write(spot.node.reward)})"
        return name

    def write(self, value: float) -> str:
        return self.numbers.write(value).replace("inf", "\N{INFINITY}")

    def story(self, step: int) -> str:
        """What this step did, in a few sentences."""
        return " ".join(sentence for at, sentence in self._events(self.spots[0], None) if at == step)

    def _events(self, spot: Spot, parent: Spot | None) -> Iterator[tuple[int, str]]:
        node = spot.node
        assert node
        way = f"{'Try' if spot.is_chosen else 'Take the outcome with'} {spot.label}" if parent else "Start at the root"
        value = _IN_WORDS[node.relation] + self.write(node.value)
        if not spot.children:
            found = "searching below it gives" if node.children else "a leaf, worth"
            yield spot.opened, f"{way}: {found} {value}."
        else:
            (alpha, beta), who = map(self.write, node.window), _WHO[spot.mover]
            window = f", with alpha = {alpha} and beta = {beta}" if self.prunes and spot.mover else ""
            yield spot.opened, f"{way}, where {who} moves{window}."
            for child, _ in spot.searched:
                yield from self._events(child, spot)
            if node.pruned:
                alpha, beta = map(self.write, node.children[-1].parents_window)
                lost = display.listed(child.label for child in spot.children if not child.node) or "the rest"
                yield spot.closed, f"Alpha = {alpha} is not below beta = {beta}, so prune {lost}."
            else:
                yield spot.closed, f"That was the last branch, and {who} takes the {_TAKES[spot.mover]}."
            yield spot.closed, f"The {'root' if parent is None else 'node'} is worth {value}."
        if node.reward:
            in_all = self.write(node.reward + node.value)
            yield spot.closed, f"The move itself pays {self.write(node.reward)}, which makes {in_all}."
        if parent and self.prunes and spot.is_chosen:
            yield spot.closed, self._update(parent, spot.closed)

    def _update(self, parent: Spot, step: int) -> str:
        edge, name, verb = (0, "alpha", "rises") if parent.mover == 1 else (1, "beta", "falls")
        before, after = (self.write(parent.window(at)[edge]) for at in (step - 1, step))
        if before == after:
            return f"That is no better for {_WHO[parent.mover]} at the node above, so {name} stays {after}."
        return f"That is better for {_WHO[parent.mover]} at the node above, so {name} {verb} from {before} to {after}."


def _children(spot: Spot) -> list[Spot]:
    position, depth, searched = spot.position, spot.depth + 1, spot.node.children if spot.node else []
    if chances := chances_of(position):
        nodes = searched if spot.node else [None] * len(chances)
        written = display.together(*(probability for probability, _ in chances))
        outcomes = zip(chances, nodes, written, strict=False)
        return [Spot(after, node, f"p={chance}", depth, is_chosen=False) for (_, after), node, chance in outcomes]
    pruned = spot.node.pruned if spot.node else position.moves()
    spots = [Spot(node.position, node, node.label, depth) for node in searched]
    return spots + [Spot(position.play(move), None, describe(position, move), depth) for move in pruned]


def _place(spot: Spot, x: int, step: int) -> tuple[int, int]:
    """Places a subtree from column `x` and time `step` on, and returns the next free column and its last step."""
    spot.opened, spot.x = step, x
    is_searching = spot.node is not None
    for child in spot.children:
        if is_searching:  # a step for each child that is searched, and one for all that are pruned
            step += 1
        is_searching = child.node is not None
        x, step = _place(child, x, step)
    if not spot.children:
        x += 1
    else:
        spot.x = (spot.children[0].x + spot.children[-1].x) / 2
        if is_searching:  # with no cut-off, the value comes back in a step of its own
            step += 1
    spot.closed = step
    return x, step


class TreeDrawing:
    """A tree, with its columns wide enough that no number covers another."""

    def __init__(self, tree: TreeLayout) -> None:
        self.tree = tree
        pairs = (pair for level in tree.levels for pair in itertools.pairwise(level))
        needs = [(self._extents(left)[1] + self._extents(right)[0]) / (right.x - left.x) for left, right in pairs]
        self._column = max([0.33, 5.8 / (tree.leaves + 0.6), *needs])
        self._margin = max(0.25, *(max(self._extents(spot)) for spot in tree.spots))
        longest = max(
            (_inches(tree.branch(child), 8) for spot in tree.spots for child in self._upright(spot)), default=0
        )
        width = max(6.5, self._column * (tree.leaves - 1) + 2 * self._margin + 0.2)
        self.size = width, 1.7 + max(0.95, 0.55 + longest) * tree.plies

    def draw(self, ax: Axes, step: int | None = None) -> Axes:
        tree, now = self.tree, math.inf if step is None else step
        for spot in (spot for spot in tree.spots if spot.opened <= now):
            for child in (child for child in spot.children if child.opened <= now):
                self._draw_branch(ax, spot, child)
            self._draw_node(ax, spot, now)
        keys = [legend_entry(*MOVERS[1], "player 1 maximises"), legend_entry(*MOVERS[2], "player 2 minimises")]
        if any(chances_of(spot.position) for spot in tree.spots):
            keys.append(legend_entry(*MOVERS[0], "chance averages"))
        note = "Values are player 1's."
        if tree.prunes:
            keys.append(legend_entry("o", NEUTRAL, "pruned"))
            when = "on arrival" if step is None else "so far"
            note += f" ≤ and ≥ mark a bound. [alpha, beta] is the window {when}."
        legend_below(ax, note, keys)
        margin = self._margin / self._column
        ax.set(xlim=(-margin, tree.leaves - 1 + margin), ylim=(-tree.plies - 0.45, 0.35), title=tree.omission)
        ax.set_axis_off()
        return finished(ax, tree.names)

    def _value(self, node: Node) -> str:
        return _RELATIONS[node.relation] + self.tree.write(node.value)

    def _window(self, window: tuple[float, float]) -> str:
        return f"[{', '.join(map(self.tree.write, window))}]"

    def _has_window(self, spot: Spot) -> bool:
        """In a crowded tree, the last level has no room for them."""
        is_roomy = self.tree.leaves <= 16 or spot.depth < self.tree.plies - 1
        return self.tree.prunes and is_roomy and bool(spot.children)

    def _extents(self, spot: Spot) -> tuple[float, float]:
        """How many inches a node takes to its left and to its right."""
        if spot.node is None:
            return 0.1, 0.1
        value = _inches(self._value(spot.node), 9.7) + 0.06  # it is bold
        if not spot.children:
            return value / 2, value / 2
        windows = [spot.node.window, *(node.parents_window for _, node in spot.searched)] * self._has_window(spot)
        return _BESIDE / 72 + value, _BESIDE / 72 + max((_inches(self._window(w), 7) for w in windows), default=0)

    def _upright(self, spot: Spot) -> list[Spot]:
        """A node's children, if their labels have no room to lie side by side."""
        gaps = [right.x - left.x for left, right in itertools.pairwise(spot.children)]
        room = self._column * min((_ALONG * gap for gap in gaps), default=1)
        return spot.children if any(_inches(self.tree.branch(child), 8) > room for child in spot.children) else []

    def _draw_branch(self, ax: Axes, spot: Spot, child: Spot) -> None:
        colour, dashes, alpha = (ink(), "-", 1.0) if child.node else (NEUTRAL, ":", 0.7)
        ax.plot([spot.x, child.x], [-spot.depth, -child.depth], dashes, color=colour, alpha=alpha, lw=1, zorder=1)
        behind = {"facecolor": ax.get_facecolor(), "edgecolor": "none", "pad": 0.5}
        at, turn = (spot.x + _ALONG * (child.x - spot.x), -spot.depth - _ALONG), 90 if self._upright(spot) else 0
        label = plain(self.tree.branch(child))
        ax.text(*at, label, size=8, ha="center", va="center", bbox=behind, color=colour, rotation=turn)

    def _draw_node(self, ax: Axes, spot: Spot, now: float) -> None:
        at, node = (spot.x, -spot.depth), spot.node
        if node is None:
            ax.plot(*at, "o", color=NEUTRAL, alpha=0.5, markersize=8)
            return
        marker, colour, size = (*MOVERS[spot.mover], 13 if spot.mover else 10) if node.children else ("s", ink(), 5)
        if now in (spot.opened, spot.closed):
            ax.plot(*at, "o", color=VALUE, alpha=0.3, markersize=19, markeredgewidth=0)
        ax.plot(*at, marker, color=colour, markersize=size)
        if spot.closed <= now:
            offset, side = ((-_BESIDE, 0), "right") if spot.children else ((0, -15), "center")
            value = self._value(node)
            ax.annotate(value, at, offset, textcoords="offset points", ha=side, va="center", weight="bold", size=9)
        is_in_hand = self.tree.prunes and bool(spot.children) and now <= spot.closed
        if self._has_window(spot) or is_in_hand:
            window = node.window if now == math.inf else spot.window(now)
            text = ax.annotate(self._window(window), at, (_BESIDE, 0), textcoords="offset points", va="center", size=8)
            if now < math.inf and window != spot.window(now - 1):
                text.set_bbox({"facecolor": VALUE, "alpha": 0.3, "edgecolor": "none", "pad": 2})


def _inches(text: str, size: float) -> float:
    return display.text_width(text) * size * LETTER
