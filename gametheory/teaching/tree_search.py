"""Minimax and alpha-beta as they are worked by hand: the values, alpha and beta at each node, and each cut-off.

This search is the textbook's, in exact fractions. At chance nodes it prunes by Ballard's Star1 (1983).
"""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from gametheory import display
from gametheory.display.blocks import Block, Lines, Math, Part, Step, Table
from gametheory.errors import GameError
from gametheory.matrix.payoffs import to_fraction
from gametheory.teaching.players import capital
from gametheory.teaching.steps import Working, in_order, maths, say
from gametheory.teaching.trees import Branch, TreeLike, diagram, leaves_by_name, tree_statement, written_out

Limit: TypeAlias = Fraction | float  # a float only where it is infinite
Range: TypeAlias = tuple[Limit, Limit]

_UNBOUNDED = -math.inf, math.inf
_SIGNS = {"": "", "at most ": "\N{LESS-THAN OR EQUAL TO}", "at least ": "\N{GREATER-THAN OR EQUAL TO}"}


class Moment(NamedTuple):
    """The search at `node`: on arrival, or once `child` has given its value.

    `window` is alpha and beta. `so_far` is the least and the most that the node has yet been shown to be worth.
    """

    node: Branch
    child: Branch | None
    window: Range
    so_far: Range


class Trace:
    """Alpha-beta on a tree, from left to right. It cuts off when alpha >= beta.

    Attributes:
        bounds: The least and the most that any payoff can be.
        windows, values: For each node that the search came to, alpha and beta on arrival, and what it gave back.
        moments: All that happened, in order.
    """

    def __init__(self, root: Branch, bounds: tuple[object, object] | None = None) -> None:
        self.root, self.bounds = root, _checked_bounds(root, bounds)
        self.windows: dict[Branch, Range] = {}
        self.values: dict[Branch, Limit] = {}
        self.moments: list[Moment] = []
        self._search(root, *self.bounds)

    @property
    def seen(self) -> list[Branch]:
        return [leaf for leaf in self.root.leaves if leaf in self.values]

    def skipped(self, node: Branch) -> list[Branch]:
        """The leaves under the children that the search never tried."""
        return [leaf for child in node.children if child not in self.values for leaf in child.leaves]

    def relation(self, node: Branch) -> str:
        """The words before a node's value: "at most ", "at least ", or none if the leaves seen settle it."""
        least, most = self._known(node)
        return "" if least == most else "at most " if self.values[node] <= self.windows[node][0] else "at least "

    def cut_offs(self) -> Iterator[tuple[list[Branch], str]]:
        """For each cut-off in turn, the leaves that it prunes, and why."""
        for node, value in self.values.items():
            if lost := self.skipped(node):
                is_low = value <= self.windows[node][0]
                worth = f"{node.name} is worth at {'most' if is_low else 'least'} {value}"
                if node.kind == "chance":
                    worth += f" even if the rest pay {self.bounds[1] if is_low else self.bounds[0]}"
                yield lost, f"{worth}, and {self._alternative(node, is_low)}"

    def why_seen(self, leaf: Branch) -> str:
        if leaf is self.root.leaves[0]:
            return "the search starts there"
        alpha, beta = (str(edge).replace("inf", "infinity") for edge in self.windows[leaf])
        return f"when the search comes to it, alpha = {alpha} is still below beta = {beta}"

    def _alternative(self, node: Branch, is_low: bool) -> str:
        name, side = ("alpha", 0) if is_low else ("beta", 1)
        edge = self.windows[node][side]
        if edge == self.bounds[side]:
            return f"no payoff is {'less' if is_low else 'greater'}"
        if any(above.kind == "chance" and node in above.walk() for above in self.values if above is not node):
            return f"it matters to the average only if it is {'above' if is_low else 'below'} {name} = {edge}"
        return f"{'MAX is already sure of' if is_low else 'MIN can already hold MAX to'} {name} = {edge} elsewhere"

    def _search(self, node: Branch, alpha: Limit, beta: Limit) -> Limit:
        self.windows[node] = alpha, beta
        if not node.children:
            self.values[node] = node.value
        else:
            self.moments.append(Moment(node, None, (alpha, beta), self.bounds))
            self.values[node] = (self._average if node.kind == "chance" else self._choose)(node, alpha, beta)
        return self.values[node]

    def _choose(self, node: Branch, alpha: Limit, beta: Limit) -> Limit:
        least, most = self.bounds
        for child in node.children:
            value = self._search(child, alpha, beta)
            if node.kind == "MAX":
                least, alpha = max(least, value), max(alpha, value)
            else:
                most, beta = min(most, value), min(beta, value)
            self.moments.append(Moment(node, child, (alpha, beta), (least, most)))
            if alpha >= beta:
                break
        return least if node.kind == "MAX" else most

    def _average(self, node: Branch, alpha: Limit, beta: Limit) -> Limit:
        lowest, highest = least, most = self.bounds
        for child in node.children:
            chance, (low, high) = Fraction(child.move), self.bounds
            if chance:  # the child's values at which the average would leave the window
                low, high = max(low, highest - (most - alpha) / chance), min(high, lowest + (beta - least) / chance)
            value = self._search(child, low, high)
            least, most = least + chance * (value - lowest), most - chance * (highest - value)
            self.moments.append(Moment(node, child, (alpha, beta), (least, most)))
            if most <= alpha or least >= beta:
                break
        return most if most <= alpha else least

    def _known(self, node: Branch) -> Range:
        """The least and the most that a node can be worth, given the leaves that were seen."""
        if node not in self.values:
            return self.bounds
        if not node.children:
            return node.value, node.value
        leasts, mosts = zip(*map(self._known, node.children), strict=True)
        return node.backed_up(leasts), node.backed_up(mosts)


def _checked_bounds(root: Branch, bounds: tuple[object, object] | None) -> Range:
    if bounds is None:
        if root.has_chance:
            raise GameError("a tree with chance is pruned only if its payoffs are bounded; give bounds=(least, most)")
        return _UNBOUNDED
    if not isinstance(bounds, tuple | list) or len(bounds) != 2:
        raise GameError(f"bounds is the least and the most that a payoff can be, such as (0, 10), not {bounds!r}")
    least, most = map(to_fraction, bounds)
    if least >= most:
        raise GameError(f"the first of the bounds must be below the second, and {least} is not below {most}")
    for leaf in root.leaves:
        if not least <= leaf.value <= most:
            raise GameError(f"{leaf.name} pays {leaf.value}, which is outside the bounds {least} and {most}")
    return least, most


def work_tree(tree: TreeLike) -> Working:
    root = written_out(tree)
    rule = "From the leaves up, MAX takes the greatest of its children's values, and MIN the least."
    backed_up: list[Block] = [
        say("{}{}", rule, " Chance takes their weighted average." if root.has_chance else ""),
        diagram(root, lambda branch: str(branch.value) if branch.children else ""),
        say("The tree's value is {}.", root.value),
    ]
    if root.kind in ("MAX", "MIN"):
        best = [child.move or f"to {child.name}" for child in root.children if child.value == root.value]
        backed_up.append(say("The best first {}: {}.", "moves" if best[1:] else "move", display.listed(best)))
    steps = [Step("The tree", tree_statement(root)), Step("Back the values up", backed_up)]
    return Working("", in_order(steps if root.has_chance else steps + _pruning(Trace(root))), root.value)


def pruning(tree: TreeLike, bounds: tuple[object, object] | None = None) -> Working:
    """Alpha-beta from left to right, with alpha and beta at each node and the reason for each cut-off.

    Args:
        tree: Nested lists or dicts, as `games.tree` takes, or any small position with no hidden moves.
        bounds: The least and the most that a payoff can be. A tree with chance nodes needs them.

    Returns:
        The steps, with the tree's `value`.

    Example:
        >>> import gametheory as gt
        >>> gamble = gt.games.chance((1 / 2, 0), (1 / 2, 9))
        >>> print(gt.teaching.pruning({"keep": 6, "gamble": gamble}, bounds=(0, 10)).value)
        6
    """
    trace = Trace(root := written_out(tree), bounds)
    return Working("", in_order([Step("The tree", tree_statement(root)), *_pruning(trace)]), root.value)


def _pruning(trace: Trace) -> list[Step]:
    def as_searched(node: Branch) -> str | None:
        if node not in trace.values:
            return None
        return f"{_SIGNS[trace.relation(node)]}{trace.values[node]}" if node.children else ""

    leaves = trace.root.leaves
    cuts = [say("{}, so prune {}.", capital(why), leaves_by_name(lost)) for lost, why in trace.cut_offs()]
    pruned = [leaf for leaf in leaves if leaf not in trace.values]
    tally = f"It looks at {len(trace.seen)} of the {len(leaves)} leaves"
    summary = say("{}, and prunes {}.", tally, leaves_by_name(pruned) if pruned else "none")
    return [
        Step("Trace alpha and beta", [*_rules(trace), _table(trace)]),
        Step("Prune by alpha-beta", [diagram(trace.root, as_searched), Lines(cuts), summary]),
    ]


def _rules(trace: Trace) -> Iterator[Block]:
    yield say(
        "Alpha-beta goes from left to right. On the path to a node, alpha is the most that MAX is sure of, and beta "
        "the least that MIN can hold it to. A node takes both from its parent. MAX raises alpha, and MIN lowers beta; "
        "each change is marked. Once alpha reaches beta, the node's other moves are pruned."
    )
    if trace.bounds != _UNBOUNDED:
        yield say("Every payoff is between {} and {}, so alpha and beta start there.", *trace.bounds)
    if trace.root.has_chance:
        yield say(
            "A chance node keeps a range for its average, by supposing that the outcomes not yet seen all pay {}, or "
            "all pay {}. It stops once that range is at or below alpha, or at or above beta. An outcome's own alpha "
            "and beta are the values that would bring that about.",
            *trace.bounds,
        )


def _table(trace: Trace) -> Table:
    lines: list[list[Part]] = [["at", "step", "so far", "alpha", "beta"]]
    marked, windows = [], dict(trace.windows)
    for place, (node, child, window, (least, most)) in enumerate(trace.moments):
        marked += [(place, 2 + side) for side in (0, 1) if window[side] != windows[node][side]]
        windows[node] = window
        if child is None:
            lines.append([_short_name(node), "arrive", "", *map(_written, window)])
            continue
        step = f"{_short_name(child)} is {trace.relation(child)}{trace.values[child]}"
        if child is [each for each in node.children if each in trace.values][-1] and (lost := trace.skipped(node)):
            step += f": prune {_letters(lost)}"
        so_far = {"MAX": f"{least}", "MIN": f"{most}", "chance": _range(trace, child, least, most)}[node.kind]
        lines.append([_short_name(node), step, so_far, *map(_written, window)])
    return Table(lines, marked)


def _range(trace: Trace, child: Branch, least: Limit, most: Limit) -> str:
    """What is known of an average. An outcome that is only a bound tells nothing of the other side."""
    if relation := trace.relation(child):
        return f"{relation}{most if relation == 'at most ' else least}"
    return f"{least}" if least == most else f"{least} to {most}"


def _short_name(node: Branch) -> str:
    return f"{node.kind} {_letters(node.leaves)}"


def _letters(leaves: list[Branch]) -> str:
    return f"{leaves[0].letter}-{leaves[-1].letter}" if leaves[1:] else leaves[0].letter


def _written(limit: Limit) -> Math:
    if isinstance(limit, Fraction):
        return maths(limit)
    return Math("inf", r"\infty") if limit > 0 else Math("-inf", r"-\infty")
