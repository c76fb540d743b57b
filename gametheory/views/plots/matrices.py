"""Pictures of matrix games, their solutions, and what closes in on V."""

import itertools
import math
from fractions import Fraction
from typing import cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import CenteredNorm, LinearSegmentedColormap
from matplotlib.patches import Rectangle
from mpl_toolkits.mplot3d import Axes3D
from numpy.typing import NDArray

from gametheory import display
from gametheory.errors import GameError
from gametheory.matrix.conversion import GameLike, as_game
from gametheory.matrix.double_oracle import DoubleOracle
from gametheory.matrix.dynamics import Learning
from gametheory.matrix.sampled.result import Estimate, to_the_width
from gametheory.matrix.solution import Solution
from gametheory.matrix.solver import solve
from gametheory.matrix.types import Labels, Numbers
from gametheory.search.comparison_result import Comparison
from gametheory.views.colours import FIRST, NEUTRAL, SECOND, SERIES, VALUE
from gametheory.views.excerpts import Excerpt, Side
from gametheory.views.plots.style import LETTER, axes, finished, ink, legend_below, legend_beside, plain

_MOST_WRITTEN, _MOST_LABELLED, _MOST_OUTLINED = 14, 24, 64  # moves a side
_MOST_NAMED_LINES, _MOST_LINES = 12, 200
_MOST_POINTS = 2000
_MOST_EXACT = 400  # cells
_SMALLEST_FONT = 4.5
_PAYOFFS = LinearSegmentedColormap.from_list("payoffs", [SECOND, "#F7F7F7", FIRST])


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
        value = thing.value if isinstance(thing, Estimate) else thing.as_shown(thing.value)
    else:
        game = as_game(thing)
        value = np.asarray(game).min() / 2 + np.asarray(game).max() / 2
    rows, cols = _labelled(1, game.rows, row, 30), _labelled(2, game.cols, col, 20)
    error = thing.cell_error if isinstance(thing, Comparison) else 0.0
    part = Excerpt(game, rows, cols, [] if row is None else [value], error)
    cells = np.ndenumerate(game.payoffs) if max(game.shape) <= _MOST_WRITTEN else ()
    written = {cell: part.payoff(payoff) for cell, payoff in cells}
    letters = len(game.cols) * (max(map(len, written.values()), default=0) + 1)
    across, down = _ticks(rows), _ticks(cols)
    beside = 2 + 10 * LETTER * max(map(display.text_width, across))
    is_ours = ax is None
    ax = axes(ax, (min(max(7, beside + 3.5, beside + letters * 8 * LETTER), 20), max(5, 2 + 0.2 * len(across))))
    norm = CenteredNorm(float(value) if centre is None else centre)
    image = ax.imshow(np.asarray(game), cmap=_PAYOFFS, norm=norm, aspect="auto", interpolation="nearest")
    finished(ax.figure.colorbar(image, ax=ax, label="payoff to player 1", fraction=0.05, pad=0.02).ax)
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
    if isinstance(thing, Estimate | Comparison) and thing.interval[0] < thing.interval[1]:
        title = "V = {} (95%: {} to {})".format(*to_the_width(thing.value, *thing.interval))
    if row is not None and max(game.shape) <= _MOST_OUTLINED:
        title += "; the outlined cells are played"
    ax.set(xlabel="player 2's move", ylabel="player 1's move", title=title)
    return finished(ax, rows.names, cols.names)


def _labelled(player: int, labels: Labels, weights: Numbers | None, width: int) -> Side:
    """The moves that get a tick: all of them, or where there is no room, some at even spaces."""
    ticks = range(0, len(labels), 1 if len(labels) <= _MOST_LABELLED else math.ceil(len(labels) / 12))
    return Side(player, labels, weights, len(ticks), ticks, width)


def _ticks(side: Side) -> list[str]:
    return [plain(side.name(k)) + (f" ({side.shares[k]})" if k in side.shares else "") for k in side.shown]


def _solved(thing: GameLike | Solution) -> Solution:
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
    solution = _solved(game)
    game = solution.game
    if game.shape[0] != 2:
        raise GameError(f"the envelope is for a game with 2 rows, and this has {game.shape[0]}")
    (top, bottom), ax = np.asarray(game), axes(ax, (7, 4))
    cols = Side(2, game.cols, solution.col, _MOST_NAMED_LINES, width=20)
    for j, (dashes, colour) in zip(cols.shown, itertools.product(["-", "--"], SERIES), strict=False):
        ax.plot([0, 1], [bottom[j], top[j]], dashes, lw=1.2, color=colour, label=f"against {plain(cols.name(j))}")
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
    solution, payoffs, shares = _solved(game), np.asarray(game), np.linspace(0, 1, 21)
    row, col, value = solution.row.astype(float), solution.col.astype(float), float(solution.value)
    mixes, grid = np.column_stack([shares, 1 - shares]), np.meshgrid(shares, shares, indexing="ij")
    ax = cast(Axes3D, axes(ax, (6.5, 5.5), projection="3d"))
    ax.computed_zorder = False
    ax.plot_surface(*grid, mixes @ payoffs @ mixes.T, cmap=_PAYOFFS, alpha=0.85, edgecolor=NEUTRAL, linewidth=0.2)
    ax.plot([row[0]] * 2, [0, 1], row @ payoffs[:, ::-1], color=ink(), label="player 1 mixes optimally")
    ax.plot([0, 1], [col[0]] * 2, payoffs[::-1] @ col, "--", color=ink(), label="player 2 mixes optimally")
    ax.plot(row[:1], col[:1], [value], "o", color=VALUE, markersize=9, label=_value_of(solution))
    rows, cols = display.Names(game.rows, 1, 20, [0]), display.Names(game.cols, 2, 20, [0])
    ax.set(xlabel=f"chance of {plain(rows[0])}", ylabel=f"chance of {plain(cols[0])}")
    ax.set_zlabel("expected payoff")
    ax.set_box_aspect(None, zoom=0.88)
    ax.legend(loc="upper left", frameon=False)
    return finished(ax, rows, cols)


def _value_of(solution: Solution) -> str:
    return f"V = {display.rounded(solution.as_shown(solution.value))}"


def simplex(*runs: Learning, ax: Axes | None = None, player: int = 1) -> Axes:
    """The paths of learners' average strategies, in the triangle of a player's three moves.

    Args:
        *runs: What `fictitious_play` and the other learners return, all for one game.
        ax: The axes to draw on. By default, new ones.
        player: 1 for the rows, or 2 for the columns.

    Returns:
        The axes.

    Example:
        >>> import gametheory as gt
        >>> ax = gt.plot.simplex(gt.fictitious_play(gt.games.rock_paper_scissors()))
    """
    game, ax = runs[0].game, axes(ax, (5.5, 5))
    solution = solve(game)
    labels, optimal = (game.rows, solution.row) if player == 1 else (game.cols, solution.col)
    if len(labels) != 3:
        raise GameError(f"the simplex is for a player with 3 moves, and this one has {len(labels)}")
    corners = np.array([[0, 0], [1, 0], [0.5, 3**0.5 / 2]])
    ax.fill(*corners.T, fill=False, edgecolor=NEUTRAL)
    names = display.Names(labels, player, 20)
    for name, corner, lift in zip(names.values(), corners, (-14, -14, 6), strict=True):
        ax.annotate(plain(name), corner, xytext=(0, lift), textcoords="offset points", ha="center")
    for run, colour in zip(runs, itertools.cycle(SERIES)):
        path = (run.row if player == 1 else run.col)[_thinned(len(run.row))] @ corners
        ax.plot(*path.T, color=colour, linewidth=1.2, label=run.method, marker="o", markevery=[0], markersize=5)
    ax.plot(*optimal @ corners, "*", color=ink(), markersize=12, label="optimal")
    ax.set(aspect="equal", xlim=(-0.12, 1.12), ylim=(-0.08, 0.95))
    ax.set_axis_off()
    legend_below(ax, "average strategy; a dot is step 1", columns=2)
    return finished(ax, names)


def bounds(*runs: Learning | DoubleOracle, ax: Axes | None = None) -> Axes:
    """Lower and upper bounds, closing in on V step by step.

    Args:
        *runs: What the learners or `double_oracle` return, all for one game.
        ax: The axes to draw on. By default, new ones.

    Returns:
        The axes.

    Example:
        >>> import gametheory as gt
        >>> game = gt.games.penalty_kick()
        >>> ax = gt.plot.bounds(gt.fictitious_play(game), gt.regret_matching_plus(game))
    """
    ax = axes(ax, (6.5, 4))
    for run, colour in zip(runs, itertools.cycle(SERIES)):
        if isinstance(run, DoubleOracle):
            method, (lower, upper) = "Double oracle", np.transpose(run.history)
        else:
            method, lower, upper = run.method, run.lower, run.upper
        steps = _thinned(len(lower))
        ax.fill_between(steps + 1, lower[steps], upper[steps], color=colour, alpha=0.15, linewidth=0)
        ax.plot(steps + 1, lower[steps], color=colour, linewidth=1.2, label=method)
        ax.plot(steps + 1, upper[steps], color=colour, linewidth=1.2)
    if isinstance(runs[0], Learning) or runs[0].solved:
        solution = _solved(runs[0].game)
        ax.axhline(float(solution.value), color=ink(), linestyle=":", label=_value_of(solution))
    ax.set(xscale="log", xlabel="step", ylabel="proved bounds on V")
    ax.legend(frameon=False)
    return finished(ax)


def bracket(comparison: Comparison, ax: Axes | None = None) -> Axes:
    """Alpha-beta moving first, V, and alpha-beta moving second, on one line.

    Args:
        comparison: What `compare` returns.
        ax: The axes to draw on. By default, new ones.

    Returns:
        The axes.

    Example:
        >>> import gametheory as gt
        >>> ax = gt.plot.bracket(gt.compare(gt.games.penalty_kick()))
    """
    ax = axes(ax, (7, 1.7))
    low, value, high = comparison.maximin, comparison.value, comparison.minimax
    reach = (high - low) or max(1, abs(value) / 100)
    first, between, second = display.together(*comparison.shown_values())
    if comparison.interval[0] < comparison.interval[1]:
        between, _, _, first, second = to_the_width(value, *comparison.interval, low, high)
    ax.plot([low, high], [0, 0], color=NEUTRAL, linewidth=4, zorder=0)
    marks = (
        (low, f"alpha-beta moving first\n{first}", FIRST, ">", (-10, 0), "right"),
        (high, f"alpha-beta moving second\n{second}", SECOND, "<", (10, 0), "left"),
        (value, f"V = {between}", VALUE, "o", (0, 16), "center"),
    )
    for at, text, colour, marker, offset, side in marks:
        ax.plot(at, 0, marker, color=colour, markersize=12)
        ax.annotate(text, (at, 0), xytext=offset, textcoords="offset points", ha=side, va="center")
    ax.set(xlim=(low - reach, high + reach), ylim=(-0.7, 1.1), yticks=[], xlabel="value to player 1")
    ax.spines[["left", "top", "right"]].set_visible(False)
    ax.locator_params("x", nbins=5)
    return finished(ax)


def _thinned(count: int) -> NDArray[np.int_]:
    """Enough of the steps to draw a smooth line on a logarithmic axis."""
    return np.unique(np.geomspace(1, count, _MOST_POINTS).round().astype(int)) - 1
