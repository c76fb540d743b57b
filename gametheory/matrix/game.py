"""A labelled zero-sum matrix game, and what can be read straight off its table."""

from collections.abc import Hashable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeGuard

import numpy as np
from numpy.typing import DTypeLike

from gametheory import display
from gametheory._runtime import hooks
from gametheory.errors import GameError
from gametheory.matrix.equilibria import value_of
from gametheory.matrix.payoffs import as_fractions, checked_payoffs, constant_sum, to_fraction
from gametheory.matrix.simplex import allowed_gap
from gametheory.matrix.types import Labels, Number, Numbers, TableLike

if TYPE_CHECKING:
    import nashpy
    import pandas as pd

# A label, a list of probabilities, or a dict or Series of them by label.
Strategy = Hashable | Sequence[Number] | Numbers | Mapping[Hashable, Number]


class MatrixGame:
    """The row player's payoffs, which it maximises and the column player minimises.

    Args:
        payoffs: A table with a finite number in every cell. `as_game` takes other shapes.
        rows: The rows' labels. By default R1, R2 and so on.
        cols: The columns' labels. By default C1, C2 and so on.
        title: A name to show.
        constant: The column player gets this less the payoff.

    Example:
        >>> import gametheory as gt
        >>> game = gt.MatrixGame([[3, 1], [2, 0]], rows=["up", "down"])
        >>> game.shape, game.maximin, game.minimax
        ((2, 2), 1, 1)
    """

    _repr_html_ = display.notebook_view

    def __init__(
        self,
        payoffs: TableLike,
        rows: Labels | None = None,
        cols: Labels | None = None,
        *,
        title: str = "",
        constant: Number = 0,
    ) -> None:
        self.payoffs = checked_payoffs(payoffs)
        m, n = self.shape = self.payoffs.shape
        if rows is not None:
            self.rows = _labels(rows, m, "rows")
        if cols is not None:
            self.cols = _labels(cols, n, "columns")
        self.title, self.constant = title, constant

    @cached_property
    def rows(self) -> Labels:
        """The rows' labels."""
        return display.default_labels(1, self.shape[0])

    @cached_property
    def cols(self) -> Labels:
        """The columns' labels."""
        return display.default_labels(2, self.shape[1])

    @classmethod
    def from_players(cls, first: TableLike, second: TableLike, *labels: Labels | None, title: str = "") -> "MatrixGame":
        """The game with a table for each player.

        Args:
            first: The row player's payoffs.
            second: The column player's, of the same shape. Both must add up to the same number everywhere.
            labels: The rows' labels, and then the columns'.
            title: A name to show.

        Returns:
            The game, with that sum as its `constant`.

        Example:
            >>> import gametheory as gt
            >>> gt.MatrixGame.from_players([[3, 0]], [[1, 4]]).constant
            4
        """
        game = cls(first, *labels, title=title)
        game.constant = constant_sum(game.payoffs, checked_payoffs(second))
        return game

    @property
    def maximin(self) -> Number:
        """The most that the row player can be sure of with a pure strategy."""
        return self.payoffs.min(axis=1).max(keepdims=True).item()

    @property
    def minimax(self) -> Number:
        """The least that the column player can hold it to with a pure strategy."""
        return self.payoffs.max(axis=0).min(keepdims=True).item()

    def saddle_points(self) -> list[tuple[object, object]]:
        """The cells that are the least in their row and the greatest in their column.

        Returns:
            The row's and the column's label of each.

        Example:
            >>> import gametheory as gt
            >>> gt.MatrixGame([[3, 1], [2, 0]]).saddle_points()
            [('R1', 'C2')]
        """
        rows = np.flatnonzero(self.payoffs.min(axis=1) == self.minimax).tolist()
        cols = np.flatnonzero(self.payoffs.max(axis=0) == self.maximin).tolist()
        return [(self.rows[i], self.cols[j]) for i in rows for j in cols]

    def payoff(self, row: Strategy, col: Strategy) -> Number:
        """The row player's expected payoff.

        Args:
            row: A label, a list of probabilities, or a dict of them by label. With the default labels, an index
                serves as one: 0 is R1.
            col: Likewise for the column player.

        Returns:
            A Fraction if no float is involved, and otherwise a float.

        Example:
            >>> import gametheory as gt
            >>> game = gt.games.rock_paper_scissors()
            >>> game.payoff("rock", {"scissors": 0.75, "paper": 0.25})
            0.5
        """
        return _plain(_product(self._against_row(row), strategy_weights(col, self.cols, "column")))

    def best_rows(self, col: Strategy) -> list[Any]:
        """The row player's best responses.

        Args:
            col: The column player's strategy, as in `payoff`.

        Returns:
            Their labels.

        Example:
            >>> import gametheory as gt
            >>> game = gt.games.rock_paper_scissors()
            >>> game.best_rows("rock")
            ['paper']
        """
        return _best(self._against_col(col), self.rows, self.payoffs)

    def best_cols(self, row: Strategy) -> list[Any]:
        """The column player's best responses.

        Args:
            row: The row player's strategy, as in `payoff`.

        Returns:
            Their labels.

        Example:
            >>> import gametheory as gt
            >>> game = gt.games.rock_paper_scissors()
            >>> game.best_cols([0.5, 0.5, 0])
            ['paper']
        """
        return _best(-self._against_row(row), self.cols, self.payoffs)

    def guarantee(self, row: Strategy) -> Number:
        """The security level of one of the row player's strategies.

        Args:
            row: The row player's strategy, as in `payoff`.

        Returns:
            The least that it gets, whatever the column player does.

        Example:
            >>> import gametheory as gt
            >>> game = gt.games.rock_paper_scissors()
            >>> game.guarantee([0.5, 0.5, 0])
            -0.5
        """
        return _plain(self._against_row(row).min())

    def concession(self, col: Strategy) -> Number:
        """The security level of one of the column player's strategies.

        Args:
            col: The column player's strategy, as in `payoff`.

        Returns:
            The most that it gives away, whatever the row player does.

        Example:
            >>> import gametheory as gt
            >>> game = gt.games.rock_paper_scissors()
            >>> game.concession([0.5, 0.5, 0])
            0.5
        """
        return _plain(self._against_col(col).max())

    def exploitability(self, row: Strategy | None = None, col: Strategy | None = None) -> Number:
        """How far strategies are from optimal. Give either or both.

        Args:
            row: The row player's strategy, as in `payoff`.
            col: The column player's strategy, as in `payoff`.

        Returns:
            What a best response wins beyond V, added up over the strategies given.

        Example:
            >>> import gametheory as gt
            >>> game = gt.games.rock_paper_scissors()
            >>> print(game.exploitability("rock"), game.exploitability("rock", "rock"))
            1 2
        """
        if row is not None and col is not None:
            return max(self.concession(col) - self.guarantee(row), 0)
        if row is None and col is None:
            raise GameError("give a strategy for the row player, the column player or both")
        reply = self.concession(col) if row is None else self.guarantee(row)
        value = value_of(self.payoffs, exact=isinstance(reply, Fraction))
        return max(reply, value) - min(reply, value)

    def working(self, method: str = "textbook") -> hooks.Working:
        """The game solved step by step, in exact fractions. `gt.teaching` has more for a course.

        Args:
            method: "textbook", which picks among the others: "saddle", "dominance", "formula", "graphical",
                "indifference", "lp" and "simplex".

        Returns:
            A `teaching.Working`, which prints as text, shows as mathematics in Jupyter, and has `to_latex`.

        Example:
            >>> import gametheory as gt
            >>> print(gt.games.matching_pennies().working("graphical").value)
            0
        """
        return hooks.working(self, method)

    def _against_row(self, row: Strategy) -> Numbers:
        return _product(self.payoffs.T, strategy_weights(row, self.rows, "row"))

    def _against_col(self, col: Strategy) -> Numbers:
        return _product(self.payoffs, strategy_weights(col, self.cols, "column"))

    def subgame(self, rows: Sequence[int], cols: Sequence[int]) -> "MatrixGame":
        """The game over some of the strategies.

        Args:
            rows: The indices of the rows to keep.
            cols: The indices of the columns to keep.

        Returns:
            A new game, with the same labels, title and constant.

        Example:
            >>> import gametheory as gt
            >>> game = gt.games.rock_paper_scissors()
            >>> game.subgame([0, 2], [1]).rows
            ('rock', 'scissors')
        """
        labels = display.Subset.of(self.rows, rows), display.Subset.of(self.cols, cols)
        return MatrixGame(self.payoffs[np.ix_(rows, cols)], *labels, title=self.title, constant=self.constant)

    def to_pandas(self) -> "pd.DataFrame":
        """The payoffs as a labelled table.

        Returns:
            A DataFrame, with the title and the constant in its `attrs`.

        Example:
            >>> import gametheory as gt
            >>> game = gt.games.rock_paper_scissors()
            >>> int(game.to_pandas().loc["paper", "rock"])
            1
        """
        import pandas as pd

        frame = pd.DataFrame(self.payoffs.copy(), index=list(self.rows), columns=list(self.cols))
        frame.attrs.update(title=self.title, constant=self.constant)
        return frame

    def to_nashpy(self) -> "nashpy.Game":
        """The same game for nashpy, in floats.

        Returns:
            A `nashpy.Game`. nashpy has no labels, so they ride along for `as_game` to find.

        Example:
            >>> import gametheory as gt
            >>> game = gt.games.rock_paper_scissors()
            >>> gt.as_game(game.to_nashpy()) == game
            True
        """
        import nashpy

        payoffs = np.array(self)
        game = nashpy.Game(payoffs, float(self.constant) - payoffs)
        game.labels, game.title = (self.rows, self.cols), self.title
        return game

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Numbers:
        return np.array(self.payoffs, dtype=dtype or float, copy=copy)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, MatrixGame):
            return NotImplemented
        labels = [(list(game.rows), list(game.cols), game.constant) for game in (self, other)]
        tables = self.payoffs, other.payoffs
        alike = self.payoffs.dtype == other.payoffs.dtype
        return labels[0] == labels[1] and np.array_equal(*(tables if alike else map(as_fractions, tables)))

    def __repr__(self) -> str:
        heading = f"{self.title or 'Matrix game'}, {self.shape[0]} x {self.shape[1]}"
        corner = self.subgame(range(min(self.shape[0], 12)), range(min(self.shape[1], 12)))
        note = "" if corner.shape == self.shape else f" (the first {corner.shape[0]} x {corner.shape[1]})"
        rows, cols = display.Names(corner.rows, 1), display.Names(corner.cols, 2, width=20)
        show = display.Numerals(corner.payoffs.flat, display.TEXT_FIGURES)
        lines = [["", *cols.values()], *([rows[i], *map(show, payoffs)] for i, payoffs in enumerate(corner.payoffs))]
        key = [f"{code}: {label}" for names in (rows, cols) for code, label in names.key.items()]
        return "\n".join([heading + note, *display.grid(lines), *key])


def _labels(labels: Labels, count: int, name: str) -> Labels:
    if len(labels) != count:
        raise GameError(f"there are {count} {name} but {len(labels)} labels for them")
    return labels if isinstance(labels, Sequence) and not isinstance(labels, list | str) else tuple(labels)


def strategy_weights(strategy: Strategy, labels: Labels, player: str) -> Numbers:
    """A strategy as a checked vector: Fractions if it was given exactly, and floats if not."""
    if isinstance(strategy, list | np.ndarray) or (isinstance(strategy, tuple) and strategy not in labels):
        listed = strategy
    else:
        listed = [0] * len(labels)
        for label, weight in strategy.items() if hasattr(strategy, "items") else [(strategy, 1)]:
            if _is_index(label, labels, player):
                label = labels[label]
            if (count := labels.count(label)) != 1:
                raise GameError(f"the {player} player has {count or 'no'} strategies called {label!r}")
            listed[labels.index(label)] = weight
    weights = np.asarray(listed)
    if weights.shape != (len(labels),):
        raise GameError(f"the {player} player's strategy needs {len(labels)} probabilities, not {weights.size}")
    if weights.dtype.kind != "f":
        weights = np.array([to_fraction(weight) for weight in listed])
    if not (weights.min() >= 0 and abs(weights.sum() - 1) <= 1e-6):
        raise GameError(f"the {player} player's probabilities must not be negative, and must sum to 1")
    return weights / weights.sum()


def _is_index(label: object, labels: Labels, player: str) -> TypeGuard[int]:
    """Only the default labels give way to indices, since a user's own may be numbers."""
    if not (isinstance(label, int | np.integer) and 0 <= label < len(labels)):
        return False
    return labels == display.default_labels(1 if player == "row" else 2, len(labels))


def _product(table: Numbers, weights: Numbers) -> Numbers:
    """Exact if both sides are, and in floats otherwise."""
    played = np.flatnonzero(weights)
    kind = float if "f" in (table.dtype.kind, weights.dtype.kind) else object
    return table[..., played].astype(kind) @ weights[played].astype(kind)


def _best(payoffs: Numbers, labels: Labels, table: Numbers) -> list[object]:
    """The labels with the greatest payoff, counting floats as tied within the solver's tolerance."""
    spread = float(table.max()) - float(table.min()) if payoffs.dtype != object else 0
    slack = 2 * allowed_gap(0.0, spread) + 4 * np.spacing(np.abs(payoffs).max()) if spread else 0
    return [labels[i] for i in np.flatnonzero(payoffs >= payoffs.max() - slack).tolist()]


def _plain(value: Number | Numbers) -> Number:
    return value if isinstance(value, Fraction) else float(value)
