"""The picture of what trusting a model of the opponent gains and risks."""

from matplotlib.axes import Axes

from gametheory import display
from gametheory.matrix import restricted
from gametheory.matrix.conversion import GameLike
from gametheory.matrix.game import Strategy
from gametheory.views.colours import FIRST, NEUTRAL, SECOND
from gametheory.views.plots.style import axes, finished

_LABEL_SPACING = 0.15  # as a share of the axes


def gain_against_risk(game: GameLike, model: Strategy, player: int = 1, ax: Axes | None = None) -> Axes:
    """Draw what the restricted Nash response gains against what it risks, as trust in `model` goes from 0 to 1.

    Args:
        game: Anything that `solve` takes.
        model: The opponent's mixed strategy, as for `restricted_nash`.
        player: Who responds: 1 for the rows, or 2 for the columns.
        ax: The axes to draw on. By default, new ones.

    Returns:
        The axes.

    Example:
        >>> import gametheory as gt
        >>> ax = gt.plot.gain_against_risk(gt.games.rock_paper_scissors(), [0.6, 0.2, 0.2])
    """
    curve = restricted.gain_against_risk(game, model, player)
    risks, gains = [point.risk for point in curve], [point.gain for point in curve]
    nash, best = curve[0], curve[-1]
    ax = axes(ax, (6, 4))
    colour = FIRST if player == 1 else SECOND
    ax.plot(risks, gains, "o-", color=colour, markersize=4, label="restricted Nash response")
    ax.plot([nash.risk, best.risk], [nash.gain, best.gain], ":", color=NEUTRAL, label="mixing the two ends")

    def apart(one: restricted.RestrictedResponse, other: restricted.RestrictedResponse) -> bool:
        across, up = abs(one.risk - other.risk), abs(one.gain - other.gain)
        return across > _LABEL_SPACING * best.risk or up > _LABEL_SPACING * best.gain

    def label(point: restricted.RestrictedResponse, words: str, offset: tuple[int, int], side: str) -> None:
        ax.annotate(words, (point.risk, point.gain), offset, textcoords="offset points", ha=side, size="small")

    label(nash, "Nash", (7, -10), "left")
    label(best, "best response", (0, 7), "right")
    last, trusts = nash, display.Numerals([point.trust for point in curve])
    for point in curve[1:-1]:
        if apart(point, last) and apart(point, best):
            label(point, f"trust {trusts(point.trust)}", (6, -11), "left")
            last = point
    ax.margins(0.05, 0.1)
    ax.set(xlabel="risked: how far a best reply holds it short of V", ylabel="gained beyond V against the model")
    ax.legend(loc="lower right", frameon=False)
    return finished(ax)
