"""Pictures of a matrix game and its solution: the payoffs, and the geometry of the minimax theorem."""

import itertools
import math
from fractions import Fraction
from typing import cast

import numpy as np
import scipy
from matplotlib.axes import Axes
from matplotlib.colors import CenteredNorm
from matplotlib.patches import Rectangle
from mpl_toolkits.mplot3d import Axes3D

from gametheory import display
from gametheory.display.blocks import FIRST, NEUTRAL, SECOND, SERIES, VALUE
from gametheory.display.excerpts import Excerpt, Side
from gametheory.errors import GameError
from gametheory.matrix.conversion import GameLike, as_game
from gametheory.matrix.sampled.result import Estimate
from gametheory.matrix.solution import Solution
from gametheory.matrix.solver import solve
from gametheory.matrix.types import Floats, Labels, Numbers
from gametheory.plot.style import LETTER, PAYOFFS, axes, finished, ink, label_points, legend_beside, plain
from gametheory.search.comparison_result import Comparison

_MOST_WRITTEN, _MOST_LABELLED, _MOST_OUTLINED = 14, 24, 64  # moves a side
_MOST_NAMED, _MOST_LINES = 12, 200
_MOST_EXACT = 400  # cells
_SMALLEST_FONT = 4.5


def heat_map(
    thing: GameLike | Solution | Comparison | Estimate, ax: Axes | None = None, *, centre: float | None = None
) -> Axes:
    """A game's payoffs in colour.

    Args:
        thing: A game, or a solution, comparison or estimate, in which the cells that are played are outlined.
        ax: The axes to draw on. By default, new ones.
        centre: The payoff at which the colours turn: by default V if that is known, and otherwise midway.

    Returns:
        The axes.

    Example:
        >>> import gametheory as gt
        >>> ax = gt.plot.heat_map(gt.solve(gt.games.rock_paper_scissors()))
    """
    row = col = None
    if isinstance(thing, Solution | Comparison | Estimate):
        game, row, col = thing.game if isinstance(thing, Solution) else thing.matrix, thing.row, thing.col
        value = thing.as_shown(thing.value)
    else:
        game = as_game(thing)
        value = np.asarray(game).min() / 2 + np.asarray(game).max() / 2
    centre = float(value) if centre is None else _finite("centre", centre)
    rows, cols = _labelled(1, game.rows, row, 30), _labelled(2, game.cols, col, 20)
    error = thing.cell_error if isinstance(thing, Comparison) else 0.0
    part = Excerpt(game.payoffs, rows, cols, [] if row is None else [value], error)
    cells = np.ndenumerate(game.payoffs) if max(game.shape) <= _MOST_WRITTEN else ()
    written = {cell: part.payoff(payoff) for cell, payoff in cells}
    letters = len(game.cols) * (max(map(len, written.values()), default=0) + 1)
    across, down = _ticks(rows), _ticks(cols)
    beside = 2 + 10 * LETTER * max(map(display.text_width, across))
    is_ours = ax is None
    ax = axes(ax, (min(max(7, beside + 3.5, beside + letters * 8 * LETTER), 20), max(5, 2 + 0.2 * len(across))))
    low, high = thing.interval if isinstance(thing, Estimate | Comparison) else (0.0, 0.0)
    # Cells that differ by far less than the sampling error must not get opposite colours.
    norm = CenteredNorm(centre, max(high - low, np.abs(np.asarray(game) - centre).max()) if part.is_sampled else None)
    image = ax.imshow(np.asarray(game), cmap=PAYOFFS, norm=norm, aspect="auto", interpolation="nearest")
    measure = plain(thing.reach.measure) if isinstance(thing, Comparison) else "payoffs to player 1"
    finished(ax.figure.colorbar(image, ax=ax, label=measure, fraction=0.05, pad=0.02).ax)
    room = (ax.figure.bbox.width / ax.figure.dpi - beside) if is_ours else ax.bbox.width / ax.figure.dpi
    size = min(9, room / letters / LETTER)
    for (i, j), payoff in written.items() if size >= _SMALLEST_FONT else ():
        ax.text(j, i, payoff, ha="center", va="center", color="black", size=size)
    ax.set_yticks(rows.shown, across)
    ax.set_xticks(cols.shown, down)
    if (max(map(display.text_width, down)) + 1) * len(down) * 10 * LETTER > room:
        ax.set_xticklabels(down, rotation=45, ha="right", rotation_mode="anchor")
    if max(game.shape) <= _MOST_OUTLINED:
        for i, j in itertools.product(rows.played, cols.played):
            ax.add_patch(Rectangle((j - 0.5, i - 0.5), 1, 1, fill=False, edgecolor="black", linewidth=2))
    title = plain(game.title, 50) if row is None else f"V = {part.show(value)}"
    if low < high:
        title += f" (95%: {part.payoff(low)} to {part.payoff(high)})"
    if row is not None and max(game.shape) <= _MOST_OUTLINED:
        title += "; the outlined cells are played"
    ax.set(xlabel="player 2's move", ylabel="player 1's move", title=title)
    return finished(ax, rows.names, cols.names)


def _finite(name: str, number: float) -> float:
    if not math.isfinite(float(number)):
        raise GameError(f"{name} must be a finite number, not {number}")
    return float(number)


def _labelled(player: int, labels: Labels, weights: Numbers | None, width: int) -> Side:
    """The moves that get a tick: all of them, or where there is no room, some at even spaces."""
    ticks = range(0, len(labels), 1 if len(labels) <= _MOST_LABELLED else math.ceil(len(labels) / 12))
    return Side(player, labels, weights, len(ticks), ticks, width)


def _ticks(side: Side) -> list[str]:
    return [plain(side.names[k]) + (f" ({side.shares[k]})" if k in side.shares else "") for k in side.shown]


def solution_of(thing: GameLike | Solution) -> Solution:
    """In fractions, if a small game was given in them."""
    if isinstance(thing, Solution):
        return thing
    game = as_game(thing)
    return solve(game, exact=game.payoffs.dtype == object and game.payoffs.size <= _MOST_EXACT)


def envelope(game: GameLike | Solution, ax: Axes | None = None, *, at: float | None = None) -> Axes:
    """A line for each column, their lower envelope, and its peak, V.

    Args:
        game: A game with two rows, or its solution.
        ax: The axes to draw on. By default, new ones.
        at: A probability of the first row, to mark with what it guarantees.

    Returns:
        The axes.

    Example:
        >>> import gametheory as gt
        >>> ax = gt.plot.envelope(gt.games.penalty_kick(), at=0.5)
    """
    solution = solution_of(game)
    game = solution.game
    if game.shape[0] != 2:
        raise GameError(f"the envelope is for a game with 2 rows, and this has {game.shape[0]}")
    if at is not None and not 0 <= at <= 1:
        raise GameError(f"at is a probability, from 0 to 1, not {at}")
    (top, bottom), ax = np.asarray(game), axes(ax, (7, 4))
    cols = Side(2, game.cols, solution.col, _MOST_NAMED, width=20)
    for j, (dashes, colour) in zip(cols.shown, itertools.product(["-", "--"], SERIES), strict=False):
        ax.plot([0, 1], [bottom[j], top[j]], dashes, lw=1.2, color=colour, label=f"against {plain(cols.names[j])}")
    if others := len(top) - len(cols.shown):
        rest = np.delete(np.arange(len(top)), cols.shown)[:_MOST_LINES]
        lines = ax.plot([0, 1], [bottom[rest], top[rest]], linewidth=0.8, color=NEUTRAL, zorder=1)
        lines[0].set_label(f"{len(rest)} of {others:,} others" if others > len(rest) else f"{others} more")
    peak, value = solution.row[0], solution.as_shown(solution.value)
    shares = np.union1d(np.linspace(0, 1, 201), [float(peak)])
    worst = [(share * top + (1 - share) * bottom).min() for share in shares]
    ax.plot(shares, worst, color=ink(), linewidth=5, alpha=0.35, label="worst case")
    yours = [] if at is None else [solution.as_shown(game.guarantee([at, 1.0 - at]))]
    show = display.Numerals([value, *yours])
    where = display.rounded(peak if isinstance(peak, Fraction) else display.Computed(peak, 1e-14))
    ax.plot(float(peak), float(value), "o", color=ink(), label=f"V = {show(value)} at {where}")
    if at is not None:
        ax.axvline(at, color=NEUTRAL, linestyle=":")
        ax.plot(at, float(yours[0]), "s", color=SERIES[4], label=f"yours: {show(yours[0])}")
    ax.set(xlabel=plain(f"probability of row {game.rows[0]}", 50), ylabel="expected payoff", xlim=(0, 1))
    ax.set_title(plain(game.title))
    legend_beside(ax)
    return finished(ax, cols.names)


def saddle_surface(game: GameLike, ax: Axes3D | None = None) -> Axes3D:
    """The expected payoff over both players' mixes.

    Args:
        game: A 2 x 2 game.
        ax: The three-dimensional axes to draw on. By default, new ones.

    Returns:
        The axes.

    Example:
        >>> import gametheory as gt
        >>> ax = gt.plot.saddle_surface(gt.games.matching_pennies())
    """
    game = as_game(game)
    if game.shape != (2, 2):
        raise GameError(f"the saddle surface is for a 2 x 2 game, and this is {game.shape[0]} x {game.shape[1]}")
    solution, payoffs, shares = solution_of(game), np.asarray(game), np.linspace(0, 1, 21)
    row, col, value = solution.row.astype(float), solution.col.astype(float), float(solution.value)
    mixes, grid = np.column_stack([shares, 1 - shares]), np.meshgrid(shares, shares, indexing="ij")
    ax = cast(Axes3D, axes(ax, (6.5, 5.5), projection="3d"))
    ax.computed_zorder = False
    ax.plot_surface(*grid, mixes @ payoffs @ mixes.T, cmap=PAYOFFS, alpha=0.85, edgecolor=NEUTRAL, linewidth=0.2)
    ax.plot([row[0]] * 2, [0, 1], row @ payoffs[:, ::-1], color=ink(), label="player 1 mixes optimally")
    ax.plot([0, 1], [col[0]] * 2, payoffs[::-1] @ col, "--", color=ink(), label="player 2 mixes optimally")
    ax.plot(row[:1], col[:1], [value], "o", color=VALUE, markersize=9, label=value_label(solution))
    rows, cols = display.Names(game.rows, 1, 20, [0]), display.Names(game.cols, 2, 20, [0])
    ax.set(xlabel=f"chance of {plain(rows[0])}", ylabel=f"chance of {plain(cols[0])}")
    ax.set_zlabel("expected payoff")
    ax.set_box_aspect(None, zoom=0.88)
    ax.legend(loc="upper left", frameon=False)
    return finished(ax, rows, cols)


def value_label(solution: Solution) -> str:
    return f"V = {display.rounded(solution.as_shown(solution.value))}"


def separating_line(game: GameLike, ax: Axes | None = None, *, level: float | None = None) -> Axes:
    """The columns as points, their convex hull K, and the line that parts K from the quadrant B below a level.

    The line's normal is a mix of the rows that guarantees at least the level. Above V, the sets overlap.

    Args:
        game: A game with two rows.
        ax: The axes to draw on. By default, new ones.
        level: B holds the points with no coordinate above this. By default V, at which the sets touch.

    Returns:
        The axes.

    Example:
        >>> import gametheory as gt
        >>> ax = gt.plot.separating_line([[8, 0, 6], [-1, 3, 2]], level=0.5)
    """
    game = as_game(game)
    if game.shape[0] != 2:
        raise GameError(f"the separating line is for a game with 2 rows, and this has {game.shape[0]}")
    columns, solution = np.asarray(game).T, solve(game)
    value = float(solution.value)
    level = value if level is None else _finite("level", level)
    least, most = np.minimum(columns.min(axis=0), level), np.maximum(columns.max(axis=0), level)
    margin = (most - least).max() / 5 or 1
    middle, ax = (least + most) / 2, axes(ax, (7.6, 4.8))
    (left, bottom), (right, top) = middle - 3.5 * margin, middle + 3.5 * margin

    # Joggling lets the hull be a segment.
    corners = (
        columns[scipy.spatial.ConvexHull(columns - least, qhull_options="QJ").vertices] if len(columns) > 3 else columns
    )
    ax.fill(*corners.T, facecolor=f"{SECOND}55", edgecolor=SECOND, label="K: mixes of the columns")
    quadrant = f"B: no row above {display.rounded(solution.as_shown(level))}"
    ax.fill_between([left, level], bottom, level, facecolor=f"{FIRST}55", edgecolor=FIRST, label=quadrant)
    ax.plot(*corners.T, "o", color=SECOND)
    named = range(len(columns) if len(columns) <= _MOST_NAMED else 0)
    rows, cols = display.Names(game.rows, 1), display.Names(game.cols, 2, 12, named)
    ax.plot(*columns[named].T, "o", color=SECOND)
    labels = [(plain(cols[j]), columns[j]) for j in named]
    line: Floats = np.empty((0, 2))

    if abs(level - value) <= 1e-6 * margin:
        line = _draw_line(ax, solution.col @ columns, solution.row, margin)
        ax.plot(level, level, "o", color=ink(), label="(V, V)")
    elif level < value:
        in_hull = _nearest_to_quadrant(columns, level)
        in_quadrant = np.minimum(in_hull, level)
        line = _draw_line(ax, in_hull, in_hull - in_quadrant, margin)
        ax.plot(*np.transpose([in_hull, in_quadrant]), "o:", color=ink(), label="k and b, the closest points")
        line = np.vstack([line, np.linspace(in_hull, in_quadrant, 12)])
        labels += [("k", in_hull), ("b", in_quadrant)]
    ax.set(xlim=(left, right), ylim=(bottom, top), aspect="equal", title=plain(game.title))
    ax.set(xlabel=f"payoff to {plain(rows[0])}", ylabel=f"payoff to {plain(rows[1])}")
    legend_beside(ax)
    label_points(finished(ax, rows, cols), labels, line)
    return ax


def _nearest_to_quadrant(columns: Floats, level: float) -> Floats:
    """The point of the columns' hull that is nearest to the quadrant.

    The distance is the least of |(A - level) y + slack| over mixes y and slack >= 0. Since that scales with y, asking
    for the sum of y to be near 1 gives the same mix as asking for it to be 1.
    """
    shifted = (columns - level).T
    system = np.block([[shifted / np.abs(shifted).max(), np.eye(2)], [np.ones(len(columns)), np.zeros(2)]])
    weights = scipy.optimize.nnls(system, [0, 0, 1])[0][: len(columns)]
    return weights @ columns / weights.sum()


def _draw_line(ax: Axes, through: Floats, normal: Floats, length: float) -> Floats:
    """Returns points along the arrow and the line, for labels to keep off."""
    first, second = display.together(*(display.Computed(share, 1e-9) for share in normal / normal.sum()))
    arrow = normal * length / np.linalg.norm(normal)
    along = through + np.array([-arrow[1], arrow[0]])
    ax.axline(tuple(through), tuple(along), color=VALUE, label=f"the line, with normal\np = ({first}, {second})")
    ax.annotate("", tuple(through + arrow), tuple(through), arrowprops={"arrowstyle": "-|>", "color": VALUE, "lw": 2})
    return np.vstack([np.linspace(through, through + arrow, 8), np.linspace(2 * through - along, along, 16)])
