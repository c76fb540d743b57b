"""Pictures of what learners, comparisons, responses and matches find."""

import itertools
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from gametheory import display
from gametheory.core.evaluators import EXPECTED_RESULT
from gametheory.display.blocks import FIRST, NEUTRAL, SECOND, SERIES, VALUE
from gametheory.errors import GameError, player_number
from gametheory.matrix import restricted
from gametheory.matrix.conversion import GameLike
from gametheory.matrix.double_oracle import DoubleOracle
from gametheory.matrix.dynamics import Learning
from gametheory.matrix.game import Strategy
from gametheory.matrix.solver import solve
from gametheory.plot.matrices import solution_of, value_label
from gametheory.plot.style import axes, finished, ink, legend_below, plain
from gametheory.search.comparison_result import Comparison

if TYPE_CHECKING:
    import pandas as pd

    from gametheory.learning.value import LearntValue

_MOST_POINTS = 2000
_LEAST_RESULT = 0.1  # so that a gap of next to no chance of winning is not drawn wide
_LABEL_SPACING = 0.15  # as a share of the axes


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
    _check_runs(runs, Learning)
    game, player = runs[0].game, player_number(player)
    solution = solve(game)
    labels, optimal = (game.rows, solution.row) if player == 1 else (game.cols, solution.col)
    if len(labels) != 3:
        raise GameError(f"the simplex is for a player with 3 moves, and this one has {len(labels)}")
    ax, corners = axes(ax, (5.5, 5)), np.array([[0, 0], [1, 0], [0.5, 3**0.5 / 2]])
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


def learning_curve(value: "LearntValue", ax: Axes | None = None) -> Axes:
    """A learnt value's error, round by round. Each round's is measured before the network is trained on its games.

    Args:
        value: What `gt.learn` or `gt.read_value` returns.
        ax: The axes to draw on. By default, new ones.

    Returns:
        The axes.

    Example:
        >>> import gametheory as gt
        >>> ax = gt.plot.learning_curve(gt.learn(gt.games.goofspiel(3), games=200))  # doctest: +SKIP
    """
    if not hasattr(value, "rounds"):
        raise GameError(f"learning_curve takes what gt.learn returns, not {value!r:.100}")
    ax, (seconds, _, errors, _) = axes(ax, (6, 3.2)), np.array(value.rounds).T
    ax.plot(seconds, errors, color=VALUE, marker="." if len(seconds) < 20 else "")
    ax.plot(seconds[-1], errors[-1], "o", color=VALUE, label=f"at the end: {value.error:.2g}")
    if (errors > 0).any():
        ax.set_yscale("log", nonpositive="mask")
        ax.yaxis.set_major_formatter("{x:g}")
    ax.set(xlabel="seconds of self-play", ylabel="error in fresh positions\n(root mean square)", xlim=(0, None))
    ax.legend(frameon=False)
    return finished(ax)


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
    _check_runs(runs, Learning, DoubleOracle)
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
        solution = solution_of(runs[0].game)
        ax.axhline(float(solution.value), color=ink(), linestyle=":", label=value_label(solution))
    ax.set(xscale="log", xlabel="step", ylabel="proved bounds on V")
    ax.legend(frameon=False)
    return finished(ax)


def _check_runs(runs: Sequence[object], *kinds: type) -> None:
    if not runs or not all(isinstance(run, kinds) for run in runs):
        given = ", ".join(type(run).__name__ for run in runs) or "nothing"
        raise GameError(f"this plot takes runs such as `fictitious_play` returns, and axes as ax=, but got {given}")
    games = [np.asarray(run.game) for run in runs if isinstance(run, Learning)]
    if not all(np.array_equal(game, games[0]) for game in games):
        raise GameError("these runs are of different games, and one plot shows one game's solution")


def bracket(comparison: Comparison, ax: Axes | None = None) -> Axes:
    """Alpha-beta moving first, V, and alpha-beta moving second, on one line. Below is V's 95% interval, if it has one.

    Args:
        comparison: What `compare` returns.
        ax: The axes to draw on. By default, new ones.

    Returns:
        The axes.

    Example:
        >>> import gametheory as gt
        >>> ax = gt.plot.bracket(gt.compare(gt.games.penalty_kick()))
    """
    ax = axes(ax, bracket_size(comparison))
    low, value, high = comparison.maximin, comparison.value, comparison.minimax
    shown = *comparison.shown_values(), *map(comparison.as_shown, comparison.interval)
    first, between, second, *ends = display.together(*shown)
    is_sampled, is_result = comparison.interval[0] < comparison.interval[1], comparison.reach.measure == EXPECTED_RESULT
    known = [end for end in (low, high, *comparison.interval) if np.isfinite(end)]
    left, right = min(known), max(known)
    reach = right - left if len({first, second, *ends}) > 1 else 0  # a gap that is only rounding is no gap
    reach = max(reach, _LEAST_RESULT * is_result) or max(1, abs(value) / 100)
    if is_sampled:
        drawn = np.clip(comparison.interval, left - 2 * reach, right + 2 * reach)  # an endless one leaves the picture
        ax.plot(drawn, [-0.9, -0.9], "|-", color=VALUE, linewidth=2, markersize=10, markeredgewidth=2)
        ax.plot([value, value], [-0.9, 0], ":", color=VALUE)
        ax.text((left + right) / 2, -1.2, "95% interval on V: {} to {}".format(*ends), ha="center", va="top")
    ax.plot([low, high], [0, 0], color=NEUTRAL, linewidth=4, zorder=0)
    marks = (
        (low, f"alpha-beta moving first\n{first}", FIRST, ">", (-10, 0), "right"),
        (high, f"alpha-beta moving second\n{second}", SECOND, "<", (10, 0), "left"),
        (value, f"V = {between}", VALUE, "o", (0, 20), "center"),
    )
    for at, text, colour, marker, offset, side in marks:
        ax.plot(at, 0, marker, color=colour, markersize=12)
        ax.annotate(text, (at, 0), xytext=offset, textcoords="offset points", ha=side, va="center")
    ax.set(xlim=(left - reach, right + reach), ylim=(-2 if is_sampled else -0.7, 1.3), yticks=[])
    ax.set_xlabel(comparison.reach.measure)
    ax.spines[["left", "top", "right"]].set_visible(False)
    ax.locator_params("x", nbins=6)
    if is_result:
        start, stop = max(-1, left - reach), min(1, right + reach)
        ax.set_xticks([tick for tick in ax.get_xticks() if start <= round(tick, 9) <= stop])
        ax.spines["bottom"].set_bounds(start, stop)
    return finished(ax)


def bracket_size(comparison: Comparison) -> tuple[float, float]:
    return 7, 2 if comparison.interval[0] < comparison.interval[1] else 1.5


def _thinned(count: int) -> NDArray[np.int_]:
    """Enough of the steps to draw a smooth line on a logarithmic axis."""
    return np.unique(np.geomspace(1, count, _MOST_POINTS).round().astype(int)) - 1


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
    ax.set(xlabel="risked: how far a best response holds it short of V", ylabel="gained beyond V against the model")
    ax.legend(loc="lower right", frameon=False)
    return finished(ax)


def intervals(table: "pd.DataFrame", ax: Axes | None = None) -> Axes:
    """Scores with their 95% intervals, a line for each match.

    Args:
        table: The `to_pandas()` of a match or a round robin, or several of them joined.
        ax: The axes to draw on. By default, new ones.

    Returns:
        The axes.

    Example:
        >>> import gametheory as gt
        >>> result = gt.match("alphabeta", "random", 4, starts=gt.games.tic_tac_toe(), store=None, workers=1)
        >>> ax = gt.plot.intervals(result.to_pandas())
    """
    ax, rows = axes(ax, (7.5, 1.1 + 0.3 * len(table))), range(len(table))
    ax.axvline(50, color=NEUTRAL, linestyle=":")
    ax.hlines(rows, 100 * table["score_low"], 100 * table["score_high"], color=FIRST, linewidth=2)
    ax.plot(100 * table["score"], rows, "o", color=FIRST, clip_on=False)
    bots = [*dict.fromkeys([*table["a"], *table["b"]])]
    names = display.Names(bots, 0, width=32)
    name = {bot: plain(names[k]) for k, bot in enumerate(bots)}
    ax.set_yticks(rows, [f"{name[a]} v {name[b]}" for a, b in zip(table["a"], table["b"], strict=True)])
    ax.set(xlim=(0, 100), ylim=(len(table) - 0.5, -0.5), xlabel="the first bot's score, % (95% interval)")
    return finished(ax, names)
