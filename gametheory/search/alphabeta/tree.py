"""The tree that a turn-taking search visited, with its windows and what it pruned."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from gametheory import display
from gametheory.core.protocols import Move, TurnPosition, chances_of, describe, reward_of
from gametheory.errors import LimitError
from gametheory.matrix.types import Number

MAX_TREE_NODES = 200_000
_LINES_SHOWN = 200


@dataclass(eq=False, repr=False)
class Node:
    """A position that was searched. `value` and `window`, which is (alpha, beta) on entry, are player 1's.

    `move` led here; below a chance node it is the probability. `pruned` lists the moves never tried.
    `reward` is what that move paid, and `parents_window` the parent's alpha and beta once it has this value.
    `shown_value` is `value` as the game has it, which may be a Fraction. `prunes` is false in plain minimax.
    `relation` is how the true value stands to `value`: "=", or "<=" or ">=" if pruning has left only a bound.
    """

    position: TurnPosition
    move: Move
    label: str
    window: tuple[float, float]
    value: float = math.nan
    children: list["Node"] = field(default_factory=list)
    pruned: list[Move] = field(default_factory=list)
    reward: float = 0.0
    parents_window: tuple[float, float] = (-math.inf, math.inf)
    shown_value: Number = math.nan
    prunes: bool = True
    relation: str = "="

    _repr_html_ = display.notebook_view

    def walk(self) -> Iterator[tuple[int, "Node"]]:
        """Each node with its depth, in the order of the search."""
        waiting = [(0, self)]
        while waiting:
            depth, node = waiting.pop()
            yield depth, node
            waiting += [(depth + 1, child) for child in reversed(node.children)]

    def __repr__(self) -> str:
        walked, lines = [*self.walk()], []
        write = NodeNumbers([node for _, node in walked[:_LINES_SHOWN]], display.TEXT_FIGURES).write
        for depth, node in walked[:_LINES_SHOWN]:
            line = f"{'  ' * depth}{display.one_line(node.label) or 'root'} {node.relation} {write(node.value)}"
            if node.reward:
                line += f"  after a reward of {write(node.reward)}"
            if node.children:
                line += f"  window ({', '.join(map(write, node.window))})"
            if node.pruned:
                line += f"  pruned: {', '.join(display.one_line(describe(node.position, m)) for m in node.pruned)}"
            lines.append(line)
        if len(walked) > _LINES_SHOWN:
            lines.append(f"... and {len(walked) - _LINES_SHOWN:,} more nodes")
        return "\n".join(lines)


class NodeNumbers:
    """Writes the values and windows of some nodes together. The search has them as floats, and a game may not."""

    def __init__(self, nodes: Sequence[Node], figures: int = 3) -> None:
        self._shown = {node.value: node.shown_value for node in nodes}
        self._error = 1e-14 * max((abs(value) for value in self._shown if math.isfinite(value)), default=0)
        edges = (edge for node in nodes for edge in (*node.window, node.reward))
        self.show = display.Numerals(map(self._number, [*self._shown, *edges]), figures)

    def _number(self, value: float) -> Number:
        return self._shown.get(value, display.Computed(value, self._error))

    def write(self, value: float) -> str:
        return self.show(self._number(value))


class Recorder:
    """Builds the tree as the search reports its steps."""

    def __init__(self, prunes: bool) -> None:
        self.prunes = prunes
        self.path: list[Node] = []
        self.count = 0

    def enter(self, position: TurnPosition, move: Move, low: float, high: float) -> None:
        self.count += 1
        if self.count > MAX_TREE_NODES:
            raise LimitError(f"a recorded tree is limited to {MAX_TREE_NODES:,} nodes; search less deep")
        node = Node(position, move, "", (low, high), prunes=self.prunes)
        if not self.path:
            self.root, node.move = node, None
        else:
            parent = self.path[-1].position
            if chances_of(parent):
                node.label = f"chance {display.rounded(move)}"
            else:
                node.label, node.reward = describe(parent, move), reward_of(parent, (move,))
            self.path[-1].children.append(node)
        self.path.append(node)

    def prune(self, moves: list[Move]) -> None:
        self.path[-1].pruned = moves

    def leave(self, value: float) -> None:
        node = self.path.pop()
        node.value = value
        node.shown_value = _as_the_game_has_it(node)
        if not self.path:
            return
        node.relation = _relation(node)
        parent = self.path[-1]
        alpha, beta = parent.children[-2].parents_window if len(parent.children) > 1 else parent.window
        if self.prunes and not chances_of(parent.position):
            gained = node.reward + value
            alpha, beta = (max(alpha, gained), beta) if parent.position.player() == 1 else (alpha, min(beta, gained))
        node.parents_window = alpha, beta


def _relation(node: Node) -> str:
    """A value outside the window is a bound, unless every move was tried and an exact one gave that value."""
    alpha, beta = node.window
    if not (node.prunes and node.children) or chances_of(node.position) or alpha < node.value < beta:
        return "="
    exact = (child.reward + child.value for child in node.children if child.relation == "=")
    if not node.pruned and node.value in exact:
        return "="
    return "<=" if node.value <= alpha else ">="


def _as_the_game_has_it(node: Node) -> Number:
    """A leaf's own score, the child's value that was chosen, an exact average, or a float with its rounding error."""
    if not node.children:
        score: Number = node.position.score()
        return score if isinstance(score, Fraction) and float(score) == node.value else node.value
    if chances_of(node.position):
        terms = [(child.move, child.shown_value) for child in node.children]
        if all(isinstance(number, Fraction) or number % 1 == 0 for term in terms for number in term):
            return sum(Fraction(chance) * Fraction(value) for chance, value in terms)
    for child in node.children:
        if child.value == node.value:
            return child.shown_value
    return display.Computed(node.value, 1e-14 * max(abs(child.value) for child in node.children))
