"""Soccer and the pursuit on their boards, with a policy as arrows."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.patches import Circle, Rectangle

from gametheory.core.protocols import chances_of
from gametheory.display.blocks import FIRST, NEUTRAL, OWNERS, SECOND
from gametheory.errors import GameError, player_number
from gametheory.games.grids import DOWN, RIGHT, STAND, Pursuit, Soccer
from gametheory.markov.solution import MarkovSolution
from gametheory.matrix.types import Floats
from gametheory.plot.style import PAYOFFS, axes

_GAINS = LinearSegmentedColormap.from_list("gain", ["white", FIRST])
_RAREST_SHOWN = 0.005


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
    ax = _empty_board(_on_a_board(position), ax)
    for player in 1, 2:
        _piece(ax, position, player)
    return ax


def policy(
    solution: MarkovSolution, position: Soccer | Pursuit | None = None, player: int = 1, ax: Axes | None = None
) -> Axes:
    """Draw what one player would do on each square, with the other player and the ball as they are in `position`.

    The area of an arrow, or of the dot for standing still, shows its probability. The shade is the value.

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
    ax = _empty_board(position, ax)
    values = np.full((position.height, position.width), np.nan)
    for square, (row, column) in enumerate(np.ndindex(values.shape)):
        moved = position._replace(first=square) if player == 1 else position._replace(second=square)
        if moved in solution:
            values[row, column] = solution.values[solution.state_of(moved)]
            _arrows(ax, column, row, solution.strategy(moved, player))
    most = np.abs(solution.values).max() or 1.0
    colours, least = (PAYOFFS, -most) if isinstance(position, Soccer) else (_GAINS, solution.values.min() - 1e-3)
    shades = ax.imshow(values, cmap=colours, vmin=least, vmax=most, alpha=0.75, zorder=0)
    ax.figure.colorbar(shades, ax=ax, label="value for player 1", shrink=0.8)
    _piece(ax, position, 3 - player)
    has_ball = isinstance(position, Soccer) and position.ball == player
    ax.set_title(f"Player {player}'s moves from each square{', with the ball' * has_ball}", fontsize=10)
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


def _empty_board(position: Soccer | Pursuit, ax: Axes | None) -> Axes:
    ax = axes(ax, (6, 4.2))
    for row, column in np.ndindex(position.height, position.width):
        ax.add_patch(Rectangle((column - 0.5, row - 0.5), 1, 1, fill=False, edgecolor=NEUTRAL))
    for row in range(position.height):
        if isinstance(position, Soccer) and position.has_goals(row):
            ax.add_patch(Rectangle((-0.7, row - 0.5), 0.2, 1, color=FIRST))
            ax.add_patch(Rectangle((position.width - 0.5, row - 0.5), 0.2, 1, color=SECOND))
    ax.set(xlim=(-0.75, position.width - 0.25), ylim=(position.height - 0.45, -0.55), aspect="equal")
    ax.set_axis_off()
    return ax


def _piece(ax: Axes, position: Soccer | Pursuit, player: int) -> None:
    row, column = divmod(position.first if player == 1 else position.second, position.width)
    ax.add_patch(Circle((column, row), 0.32, color=OWNERS[player]))
    ax.text(column, row, str(player), ha="center", va="center", color="black", fontsize=min(14, 80 / position.width))
    if isinstance(position, Soccer) and position.ball == player and not position.chances():
        ax.add_patch(Circle((column + 0.28, row + 0.28), 0.13, facecolor="white", edgecolor="black"))


def _arrows(ax: Axes, x: int, y: int, weights: Floats) -> None:
    for move in np.flatnonzero(weights > _RAREST_SHOWN):
        length = 0.46 * weights[move] ** 0.5
        if move == STAND:
            ax.add_patch(Circle((x, y), length / 4, color="black"))
        else:
            head = 0.3 * length
            shape = {"width": head / 6, "head_width": head, "head_length": head, "length_includes_head": True}
            across, down = np.array([RIGHT[move], DOWN[move]]) * length / np.hypot(RIGHT[move], DOWN[move])
            ax.arrow(x, y, across, down, color="black", **shape)
