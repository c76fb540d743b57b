"""The picture of a game tree with its information sets. It grows from left to right, so that words have room."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import count

from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from gametheory import display
from gametheory.core.protocols import Position
from gametheory.display.blocks import NEUTRAL
from gametheory.errors import LimitError
from gametheory.extensive.from_position import tree_of
from gametheory.extensive.game import ExtensiveGame
from gametheory.extensive.nodes import CHANCE, InformationSet, Node, unnamed_outcome, with_paths
from gametheory.extensive.solution import TreeSolution
from gametheory.matrix.payoffs import to_fraction
from gametheory.matrix.types import Number
from gametheory.plot.style import MOVERS, axes, finished, ink, legend_below, legend_entry, plain

MOST_LEAVES = 64
MOST_LEVELS = 12

_BEND = 0.16  # how far along a branch it turns level
_LANES_WIDTH = 0.2
_LEAF_INSET = 0.22  # keeps leaves and their payoffs clear of the dashed lines
_LARGEST_DENOMINATOR = 36
_ROUNDING = 1e-12  # of a probability, as a solver leaves it
_WIDEST_MOVE = 18
_Point = tuple[float, float]
_Mixes = Mapping[InformationSet, Sequence[Number]]


def why_not_drawn(game: ExtensiveGame) -> str | None:
    for count_of, most, parts in (_leaves, MOST_LEAVES, "leaves"), (_levels, MOST_LEVELS, "levels"):
        if (number := count_of(game)) > most:
            return f"a drawing is limited to {most} {parts}, and this tree has {number:,}"
    return None


def size_of(game: ExtensiveGame) -> tuple[float, float]:
    return max(6.5, 1 + 2.1 * _levels(game)), 1.3 + max(0.3 * _leaves(game), min(0.5 * _leaves(game), 4))


def _leaves(game: ExtensiveGame) -> int:
    return sum(not isinstance(node, InformationSet) for node in game.nodes)


def _levels(game: ExtensiveGame) -> int:
    return max(len(path) for _, path in with_paths(game.nodes))


def game_tree(thing: Position | TreeSolution, ax: Axes | None = None) -> Axes:
    """A game's tree. A dashed line joins the nodes of an information set, which their mover cannot tell apart.

    Args:
        thing: A tree or a position, with at most 64 leaves and 12 levels. Given its solution, each move also shows
            its probability, and those that are never played are grey.
        ax: The axes to draw on. By default, new ones.

    Returns:
        The axes.

    Example:
        >>> import gametheory as gt
        >>> ax = gt.plot.game_tree(gt.solve(gt.games.kuhn(), exact=True))
    """
    game = thing.game if isinstance(thing, TreeSolution) else tree_of(thing)
    if reason := why_not_drawn(game):
        raise LimitError(reason)
    mixes = thing.mixes(1, reached=True) | thing.mixes(2, reached=True) if isinstance(thing, TreeSolution) else None
    ax, points = axes(ax, size_of(game)), _points(game)
    sets: dict[InformationSet, list[_Point]] = defaultdict(list)
    payoffs = iter(_in_one_form([node for node in game.nodes if not isinstance(node, InformationSet)]))
    moves = [*dict.fromkeys(word for node in game.nodes if isinstance(node, InformationSet) for word in node.words)]
    move_names = display.Names(moves, 0, _WIDEST_MOVE)
    name_of = dict(zip(moves, move_names.values(), strict=True))
    for node, point, children in zip(game.nodes, points, game.children, strict=True):
        if isinstance(node, InformationSet):
            sets[node].append(point)
            for move, child in enumerate(children):
                _draw_branch(ax, node, move, name_of[node.words[move]], (point, points[child]), mixes)
        else:
            ax.plot(*point, "s", color=ink(), markersize=3)
            payoff = next(payoffs)
            ax.annotate(payoff, point, (6, 0), textcoords="offset points", va="center", weight="bold", size=9)
    for node, members in sets.items():
        _draw_set(ax, node, members)
    keys = [legend_entry(*MOVERS[player], plain(game.players[player - 1], 20)) for player in (1, 2)]
    if any(node.player == CHANCE for node in sets):
        keys.append(legend_entry(*MOVERS[CHANCE], "chance"))
    if game.has_hidden_information:
        keys.append(Line2D([], [], linestyle="--", color=NEUTRAL, label="one information set"))
    note = f"Payoffs are to {plain(game.players[0], 20)}"
    if mixes is not None:
        keys.append(Line2D([], [], linewidth=0.6, color=NEUTRAL, label="grey: never played"))
        note += ". A coloured move with no number is always played."
    legend_below(ax, note, keys, columns=4 if len(keys) < 5 else 3)
    ax.set(xlim=(-0.3, _levels(game) + 0.1), ylim=(_leaves(game) - 0.4, -0.9), title=plain(game.title, 70))
    ax.set_axis_off()
    return finished(ax, move_names)


def _points(game: ExtensiveGame) -> list[_Point]:
    """Each leaf has a line of its own, and a node stands midway between its first and last children."""
    heights, line = [0.0] * len(game.nodes), _leaves(game)
    for index, children in reversed([*enumerate(game.children)]):
        line -= not children
        heights[index] = (heights[children[0]] + heights[children[-1]]) / 2 if children else line
    lanes = _lanes(game)
    widths = [
        len(path) + (_LANES_WIDTH * lanes.get(node, 0) if isinstance(node, InformationSet) else -_LEAF_INSET)
        for node, path in with_paths(game.nodes)
    ]
    return list(zip(widths, heights, strict=True))


def _lanes(game: ExtensiveGame) -> dict[Node, float]:
    """Sets whose dashed lines would lie on top of each other get different lanes, from 0 to 1 across their level."""
    firsts: dict[Node, tuple[int, int]] = {}
    lasts: dict[Node, int] = {}
    for index, (node, path) in enumerate(with_paths(game.nodes)):
        if isinstance(node, InformationSet) and node.player != CHANCE:
            firsts.setdefault(node, (index, len(path)))
            lasts[node] = index
    lanes, busy_until = {}, dict[tuple[int, int], int]()
    for node, (first, level) in firsts.items():
        lanes[node] = next(lane for lane in count() if busy_until.get((level, lane), -1) < first)
        busy_until[level, lanes[node]] = lasts[node]
    most = max([3, *lanes.values()])
    return {node: lane / most for node, lane in lanes.items()}


def _draw_branch(
    ax: Axes, node: InformationSet, move: int, name: str, ends: tuple[_Point, _Point], mixes: _Mixes | None
) -> None:
    (start, end), label, colour, width = ends, plain(name), ink(), 1.0
    if node.player == CHANCE:
        chance = _in_one_form(node.probabilities, _ROUNDING)[move]
        label = chance if node.words[move] == unnamed_outcome(move) else f"{label}: {chance}"
    elif mixes is not None:
        share = mixes[node][move] if node in mixes else 0
        colour, width = (MOVERS[node.player][1], 1 + 2 * float(share)) if share else (NEUTRAL, 0.6)
        label += f": {_in_one_form(mixes[node], _ROUNDING)[move]}" if 0 < share < 1 else ""
    bend = start[0] + _BEND, end[1]
    ax.plot(*zip(start, bend, end, strict=True), color=colour, linewidth=width, zorder=1)
    ax.annotate(label, bend, (1, 3), textcoords="offset points", size=8, color=NEUTRAL if colour == NEUTRAL else ink())


def _draw_set(ax: Axes, node: InformationSet, members: list[_Point]) -> None:
    marker, colour = MOVERS[node.player]
    ax.plot(*zip(*members, strict=True), marker, color=colour, markersize=9, zorder=3)
    if node.player == CHANCE:
        return
    if len(members) > 1:
        ax.plot(*zip(*members, strict=True), "--", color=colour, linewidth=1, zorder=2)
    elif str(node.name).startswith(("after ", "at the start")):  # the branches say as much
        return
    for across, down in members:
        at = int(across) - 0.04, down
        ax.annotate(
            plain(node.name, 34), at, (0, -4), textcoords="offset points", ha="right", va="top", size=7, color=colour
        )


def _in_one_form(numbers: Sequence[Number], rounding: float = 0.0) -> list[str]:
    """All as simple fractions, if each is one to within the share `rounding` of itself. Otherwise all in decimals."""
    exact = [*map(to_fraction, numbers)]
    simple = [number.limit_denominator(_LARGEST_DENOMINATOR) for number in exact]
    if all(abs(near - number) <= Fraction(rounding) * abs(number) for near, number in zip(simple, exact, strict=True)):
        return [*map(str, simple)]
    shown = [display.Computed(each, 1e-12 * abs(each)) if isinstance(each, float) else each for each in numbers]
    return [*map(display.Numerals(shown).decimal, shown)]
