"""The picture of a survey."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from gametheory.core.evaluators import PAYOFFS
from gametheory.display.blocks import FIRST, NEUTRAL, SECOND, VALUE
from gametheory.errors import GameError
from gametheory.plot.style import axes, finished, plain

if TYPE_CHECKING:
    import pandas as pd

_MOST_MARKERS = 60


def survey(table: "pd.DataFrame", ax: Axes | None = None) -> Axes:
    """V between alpha-beta's two values, position by position. Where the band is wide, mixing matters.

    Args:
        table: What `gt.survey` returns.
        ax: The axes to draw on. By default, new ones.

    Returns:
        The axes.

    Example:
        >>> import gametheory as gt
        >>> ax = gt.plot.survey(gt.survey(gt.games.goofspiel(cards) for cards in range(2, 6)))
    """
    if not {"maximin", "value", "minimax", "low", "high"} <= set(getattr(table, "columns", ())):
        raise GameError(f"this draws the table that gt.survey returns, not {table!r:.100}")
    if table.empty:
        raise GameError("the survey is empty, since nobody moves in any of its positions")
    ax, places, size = axes(ax, (7, 4)), table.index, 5 * (len(table) <= _MOST_MARKERS)
    ax.fill_between(places, table.maximin, table.minimax, color=NEUTRAL, alpha=0.2, linewidth=0)
    ax.plot(places, table.minimax, "v-", color=SECOND, markersize=size, linewidth=1, label="alpha-beta moving second")
    ax.plot(places, table.value, "o-", color=VALUE, markersize=size, linewidth=2, label="V", zorder=3)
    ax.plot(places, table.maximin, "^-", color=FIRST, markersize=size, linewidth=1, label="alpha-beta moving first")
    if len(sampled := table[(table.low < table.high) & np.isfinite(table.high - table.low)]):
        errors = [sampled.value - sampled.low, sampled.high - sampled.value]
        ax.errorbar(sampled.index, sampled.value, errors, fmt="none", color=VALUE, capsize=size, label="95% interval")
    ax.set(xlabel=table.index.name, ylabel=plain(table.attrs.get("measure", PAYOFFS), 36))
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=4, columnspacing=0.8, fontsize=9, frameon=False)
    return finished(ax)
