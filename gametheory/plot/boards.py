"""Soccer and the pursuit on their boards, with a policy as arrows."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.lines import Line2D
from matplotlib.patches import Circle, FancyArrow, Patch, Rectangle

from gametheory.core.protocols import chances_of
from gametheory.display.blocks import FIRST, NEUTRAL, OWNERS
from gametheory.errors import GameError, player_number
from gametheory.games.grids import DOWN, RIGHT, STAND, Pursuit, Soccer
from gametheory.markov.solution import MarkovSolution
from gametheory.matrix.solver import solve_many
from gametheory.matrix.types import Floats
from gametheory.plot.style import PAYOFFS, axes, ink, legend_below, legend_entry, scaled_text

_GAINS = LinearSegmentedColormap.from_list("gain", ["white", FIRST])
_RAREST_SHOWN = 1e-6
_GOAL = 0.26  # its depth, in squares
_ARROW = r"$\rightarrow$"


def size_of_board(position: Soccer | Pursuit) -> tuple[float, float]:
    return 4.4, 1 + 3.2 * min(position.height / position.width, 1)


def size_of_policy(position: Soccer | Pursuit) -> tuple[float, float]:
    """Each square has room for its percentages, until the figure is 16 inches across."""
    square = min(0.95, 14 / max(position.width, position.height))
    return max(6.4, 1.8 + square * position.width), 1.5 + square * max(position.height, 2)


def board(position: Soccer | Pursuit, ax: Axes | None = None) -> Axes:
    """Draw a position of soccer or of the pursuit.

    Args:
        position: From `gt.games.soccer` or `gt.games.pursuit`.
        ax: Where to draw.

    Returns:
        The axes.

    Example:
        >>> import gametheory as gt
        >>> ax = gt.plot.board(gt.games.soccer())
    """
    ax = _empty_board(position, axes(ax, size_of_board(_on_a_board(position))))
    for player in 1, 2:
        _piece(ax, position, player)
    legend_below(ax, "", [legend_entry("o", OWNERS[player], _role(position, player)) for player in (1, 2)], columns=2)
    return ax


def policy(
    solution: MarkovSolution, position: Soccer | Pursuit | None = None, player: int = 1, ax: Axes | None = None
) -> Axes:
    """Draw what one player would do on each square, with the other player and the ball as they are in `position`.

    An arrow is a step and a dot is for standing still, each with its probability. They are hollow where the choice is
    arbitrary, since another is just as good. The player's present square has a frame, and the shade is the value.

    Args:
        solution: What `gt.solve_markov` found for soccer or the pursuit.
        position: By default, the start. If chance moves there, as at a toss for the ball, its likeliest outcome.
        player: Whose policy to draw.
        ax: Where to draw.

    Returns:
        The axes.

    Example:
        >>> import gametheory as gt
        >>> ax = gt.plot.policy(gt.solve_markov(gt.games.pursuit(3, 3), 0.9), player=2)
    """
    given, player = _on_a_board(solution.start if position is None else position), player_number(player)
    if (position := first_decision(given)) is None:
        raise GameError(f"the game ends here with no move left to make, so there is no policy to draw:\n{given!r}")
    solution.state_of(position)  # refuses a position of another game
    ax = _empty_board(position, axes(ax, size_of_policy(position)))
    values = np.full((position.height, position.width), np.nan)
    for square, (row, column) in enumerate(np.ndindex(values.shape)):
        moved = position._replace(first=square) if player == 1 else position._replace(second=square)
        if moved in solution:
            values[row, column] = solution.values[solution.state_of(moved)]
            payoffs, weights = np.asarray(solution.matrix(moved)), solution.strategy(moved, player)
            _moves(ax, column, row, weights, _is_tied(payoffs if player == 1 else -payoffs.T, weights))
    most = np.abs(solution.values).max() or 1.0
    colours, least = (PAYOFFS, -most) if isinstance(position, Soccer) else (_GAINS, solution.values.min() - 1e-3)
    shades = ax.imshow(values, cmap=colours, vmin=least, vmax=most, alpha=0.75, zorder=0)
    ax.figure.colorbar(shades, ax=ax, label="value for player 1, from that square", shrink=0.8)
    _piece(ax, position, 3 - player)
    row, column = divmod(position.first if player == 1 else position.second, position.width)
    ax.add_patch(Rectangle((column - 0.5, row - 0.5), 1, 1, fill=False, edgecolor=ink(), linewidth=2.5, zorder=2))
    ax.set_title(f"From each square, the moves of {_role(position, player)}", fontsize=10)
    keys = [
        Line2D([], [], marker=_ARROW, markersize=13, linestyle="", color=ink(), label="a step, with its probability"),
        legend_entry("o", ink(), "stands still"),
        Line2D(
            [], [], marker=">", linestyle="", color=ink(), fillstyle="none", label="hollow: a tie, broken arbitrarily"
        ),
        Patch(facecolor="none", edgecolor=ink(), linewidth=2, label=f"where player {player} is now"),
        legend_entry("o", OWNERS[3 - player], _role(position, 3 - player)),
    ]
    has_blanks = np.isnan(values).sum() > 1  # the other player's square is one
    legend_below(ax, "Play never reaches a blank square." if has_blanks else "", keys, columns=2)
    return ax


def first_decision(position: Soccer | Pursuit) -> Soccer | Pursuit | None:
    """The position itself or, if chance moves there, its likeliest outcome at which the players move."""
    if outcomes := chances_of(position):
        decisions = (first_decision(after) for _, after in sorted(outcomes, key=lambda outcome: -outcome[0]))
        return next(filter(None, decisions), None)
    return position if position.moves(1) else None


def _on_a_board(position: object) -> Soccer | Pursuit:
    if not isinstance(position, Soccer | Pursuit):
        raise GameError(f"only soccer and the pursuit have a board to draw, and not {type(position).__name__}")
    return position


def _role(position: Soccer | Pursuit, player: int) -> str:
    if isinstance(position, Pursuit):
        return f"player {player}, the {('pursuer', 'evader')[player - 1]}"
    return f"player {player}{', with the ball' * _has_ball(position, player)}"


def _has_ball(position: Soccer | Pursuit, player: int) -> bool:
    return isinstance(position, Soccer) and position.ball == player and not position.chances()


def _empty_board(position: Soccer | Pursuit, ax: Axes) -> Axes:
    for row, column in np.ndindex(position.height, position.width):
        ax.add_patch(Rectangle((column - 0.5, row - 0.5), 1, 1, fill=False, edgecolor=NEUTRAL))
    edge = 0.55
    if isinstance(position, Soccer):
        rows, edge = [*filter(position.has_goals, range(position.height))], edge + 2 * _GOAL
        for player, side, x in (1, -1, -0.5), (2, 1, position.width - 0.5):
            ax.add_patch(Rectangle((x, rows[0] - 0.5), side * _GOAL, len(rows), color=OWNERS[player]))
            at = x + side * (_GOAL + 0.05), (position.height - 1) / 2
            words, align = f"player {player} scores here", "right" if player == 1 else "left"
            ax.text(*at, words, size=9, rotation=-90 * side, ha=align, va="center")
    ax.set(xlim=(-edge, position.width - 1 + edge), ylim=(position.height - 0.45, -0.55), aspect="equal")
    ax.set_axis_off()
    return ax


def _piece(ax: Axes, position: Soccer | Pursuit, player: int) -> None:
    row, column = divmod(position.first if player == 1 else position.second, position.width)
    ax.add_patch(Circle((column, row), 0.32, color=OWNERS[player]))
    scaled_text(ax, (column, row), str(player), 0.3)
    if _has_ball(position, player):
        ax.add_patch(Circle((column + 0.28, row + 0.28), 0.13, facecolor="white", edgecolor="black"))


def _is_tied(payoffs: Floats, weights: Floats) -> bool:
    """Whether a mix of the rows other than `weights` guarantees as much, to within rounding.

    If one does, then a tiny bonus for each row, or else the same as a fine, changes the solution.
    """
    scaled = payoffs / (np.abs(payoffs).max() or 1)
    bonuses = np.random.default_rng(0).normal(0, 1e-7, (len(weights), 1))
    return bool(np.abs(solve_many([scaled + bonuses, scaled - bonuses]).row - weights).max() > 1e-3)


def _moves(ax: Axes, x: int, y: int, weights: Floats, is_tied: bool) -> None:
    """A sure move fills the square. In a mix, each has the ninth of the square that it points to."""
    played = np.flatnonzero(weights > _RAREST_SHOWN)
    is_sure = len(played) == 1
    for move in played:
        step, size = np.array([RIGHT[move], DOWN[move]]), 0.4 if is_sure else 0.17
        middle = np.array([x, y]) + (0 if is_sure else 0.3 * step)
        centre = middle - (0, 0.1 if is_sure else 0.06)
        if move == STAND:
            shape: Patch = Circle(tuple(centre), size / 3.5)
        else:
            along = size * step / np.hypot(*step)
            (left, top), (across, down) = centre - along / 2, along
            shape = FancyArrow(
                left,
                top,
                across,
                down,
                width=size / 5,
                head_width=size / 1.5,
                head_length=size / 2,
                length_includes_head=True,
            )
        ax.add_patch(shape).set(facecolor="white" if is_tied else "black", edgecolor="black", linewidth=0.7)
        percent = f"{weights[move]:.0%}"
        if not is_sure:
            percent = {"0%": "<1%", "100%": ">99%"}.get(percent, percent)
        scaled_text(ax, (middle[0], middle[1] + (0.26 if is_sure else 0.1)), percent, 0.13 if is_sure else 0.12)
