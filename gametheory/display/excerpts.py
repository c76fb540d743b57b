"""The part of a payoff matrix that fits a page, a terminal or a figure: its moves, margins and numbers."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from gametheory.display.blocks import support
from gametheory.display.labels import Names
from gametheory.display.numerals import Computed, Number, Numerals, Sampled, shares


class Side:
    """One player's moves. `shown` has `most` of them, in order: those `wanted`, the likeliest, and then the first."""

    def __init__(
        self,
        player: int,
        labels: Sequence[object],
        weights: NDArray | None,
        most: int = 14,
        wanted: Sequence[int] = (),
        width: int = 40,
    ) -> None:
        self.player, self.labels = player, labels
        self.played = {} if weights is None else {k: weights[k] for k in support(weights)}
        self.ranked = list(dict.fromkeys([*wanted, *self.played, *range(min(most, len(labels)))]))[:most]
        self.shown = sorted(self.ranked)
        self.left_out = len(self.played.keys() - self.shown)
        self.names = Names(labels, player, width, self.shown)
        weights_shown = {k: self.played[k] for k in self.shown if k in self.played}
        self.shares = dict(zip(weights_shown, shares([*weights_shown.values()]), strict=True))


class Excerpt:
    """The cells where the moves shown meet. The margins `row_min` and `col_max` are those of the whole matrix.

    `show` writes them together with the numbers `beside`, such as a headline's. `error` is how far off a cell may be.
    Beside a value that rests on samples, the cells are rounded as that is.
    """

    def __init__(
        self, payoffs: NDArray, rows: Side, cols: Side, beside: Sequence[Number] = (), error: float = 0.0
    ) -> None:
        self.payoffs, self.rows, self.cols, self._error = payoffs, rows, cols, error
        self._places = next((number.places for number in beside if isinstance(number, Sampled)), None)
        self.row_min, self.col_max = payoffs.min(axis=1), payoffs.max(axis=0)
        cells = payoffs[np.ix_(rows.shown, cols.shown)].flat
        shown = [*cells, *self.row_min[rows.shown], *self.col_max[cols.shown], self.row_min.max(), self.col_max.min()]
        self._spread = float(max(shown)) - float(min(shown)) if payoffs.dtype.kind == "f" else 0.0
        numbers = [*map(self.number, shown)]
        self.show = Numerals([*numbers, *beside])
        self.is_rounded = any(map(self.show.is_rounded, numbers))

    @property
    def is_whole(self) -> bool:
        return self.payoffs.shape == (len(self.rows.shown), len(self.cols.shown))

    @property
    def is_sampled(self) -> bool:
        return self._places is not None

    def is_played(self, i: int, j: int) -> bool:
        return i in self.rows.played and j in self.cols.played

    def number(self, payoff: Number) -> Number:
        """Floats that agree to 14 figures count as one, as 0.1 + 0.2 and 0.3 do, unless all are so close."""
        if self._places is not None:
            return Sampled(float(payoff), self._places)
        if not isinstance(payoff, float | np.floating):
            return payoff
        value = float(str(payoff))  # 0.1 in single precision is still 0.1
        return Computed(value, self._error or 1e-14 * min(abs(value), self._spread))

    def payoff(self, value: Number) -> str:
        """A cell or a margin."""
        return self.show(self.number(value))
