"""The picture behind the proof of the minimax theorem by a separating hyperplane."""

import numpy as np
from matplotlib.axes import Axes
from scipy.optimize import nnls
from scipy.spatial import ConvexHull

from gametheory import display
from gametheory.errors import GameError
from gametheory.matrix.conversion import GameLike, as_game
from gametheory.matrix.solver import solve
from gametheory.matrix.types import Floats
from gametheory.views.colours import FIRST, SECOND, VALUE
from gametheory.views.plots.style import axes, finished, ink, legend_beside, plain

_MOST_LABELLED = 12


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
    level = value if level is None else float(level)
    if not np.isfinite(level):
        raise GameError(f"level must be a finite number, not {level}")
    least, most = np.minimum(columns.min(axis=0), level), np.maximum(columns.max(axis=0), level)
    margin = (most - least).max() / 5 or 1
    (left, bottom), (right, top), ax = least - margin, most + margin, axes(ax, (8, 4.2))

    # Joggling lets the hull be a segment.
    corners = columns[ConvexHull(columns - least, qhull_options="QJ").vertices] if len(columns) > 3 else columns
    ax.fill(*corners.T, facecolor=f"{SECOND}55", edgecolor=SECOND, label="K: mixes of the columns")
    quadrant = f"B: no row above {display.rounded(solution.as_shown(level))}"
    ax.fill_between([left, level], bottom, level, facecolor=f"{FIRST}55", edgecolor=FIRST, label=quadrant)
    ax.plot(*corners.T, "o", color=SECOND)
    if len(columns) <= _MOST_LABELLED:
        ax.plot(*columns.T, "o", color=SECOND)
        for label, column in zip(game.cols, columns, strict=True):
            ax.annotate(plain(label), column, xytext=(5, 5), textcoords="offset points")

    if abs(level - value) <= 1e-6 * margin:
        _draw_line(ax, solution.col @ columns, solution.row, margin)
        ax.plot(level, level, "o", color=ink(), label="(V, V)")
    elif level < value:
        in_hull = _nearest_to_quadrant(columns, level)
        in_quadrant = np.minimum(in_hull, level)
        _draw_line(ax, in_hull, in_hull - in_quadrant, margin)
        ax.plot(*np.transpose([in_hull, in_quadrant]), "o:", color=ink(), label="k and b, the closest points")
        for name, point in ("k", in_hull), ("b", in_quadrant):
            ax.annotate(name, tuple(point), xytext=(-12, -12), textcoords="offset points", style="italic")
    ax.set(xlim=(left, right), ylim=(bottom, top), aspect="equal", title=plain(game.title))
    ax.set(xlabel=f"payoff to {plain(game.rows[0])}", ylabel=f"payoff to {plain(game.rows[1])}")
    legend_beside(ax)
    return finished(ax)


def _nearest_to_quadrant(columns: Floats, level: float) -> Floats:
    """The point of the columns' hull that is nearest to the quadrant.

    The distance is the least of |(A - level) y + slack| over mixes y and slack >= 0. Since that scales with y, asking
    for the sum of y to be near 1 gives the same mix as asking for it to be 1.
    """
    shifted = (columns - level).T
    system = np.block([[shifted / np.abs(shifted).max(), np.eye(2)], [np.ones(len(columns)), np.zeros(2)]])
    weights = nnls(system, [0, 0, 1])[0][: len(columns)]
    return weights @ columns / weights.sum()


def _draw_line(ax: Axes, through: Floats, normal: Floats, length: float) -> None:
    first, second = display.together(*(display.Computed(share, 1e-9) for share in normal / normal.sum()))
    arrow = normal * length / np.linalg.norm(normal)
    along = through + np.array([-arrow[1], arrow[0]])
    ax.axline(tuple(through), tuple(along), color=VALUE, label=f"the line, with normal\np = ({first}, {second})")
    ax.annotate("", tuple(through + arrow), tuple(through), arrowprops={"arrowstyle": "-|>", "color": VALUE, "lw": 2})
