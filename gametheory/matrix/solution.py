"""What the solvers return."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from gametheory import display
from gametheory.matrix.game import MatrixGame
from gametheory.matrix.optimal import remarks_on_uniqueness
from gametheory.matrix.simplex import allowed_gap
from gametheory.matrix.types import Floats, Number, Numbers


@dataclass(eq=False, repr=False, slots=True)
class Solution:
    """V, an optimal mixed strategy for each player, and the proof: `lower` <= V <= `upper`.

    Attributes:
        value: V, the row player's expected payoff.
        row: The probability of each row.
        col: The probability of each column.
        lower: What `row` guarantees, recomputed from the payoffs.
        upper: What `col` concedes, likewise.

    Example:
        >>> import gametheory as gt
        >>> gt.solve([[3, 0], [0, 1]]).row.round(3).tolist()
        [0.25, 0.75]
    """

    value: Number
    row: Numbers
    col: Numbers
    lower: Number
    upper: Number
    _game: (
        MatrixGame | Numbers
    )  # a bare table waits until it is wanted, since a small one is solved sooner than wrapped

    _repr_html_ = display.notebook_view

    @property
    def game(self) -> MatrixGame:
        """The game that was solved, with its labels."""
        if not isinstance(self._game, MatrixGame):
            self._game = MatrixGame(self._game)
        return self._game

    def to_dict(self) -> dict[str, Number | list[Number] | list[str]]:
        """The solution as plain data.

        Returns:
            The numbers by their attributes' names, and the labels as text under `rows` and `cols`.

        Example:
            >>> import gametheory as gt
            >>> gt.solve([[2]]).to_dict()["value"]
            2.0
        """
        return {
            "value": self.value,
            "row": self.row.tolist(),
            "col": self.col.tolist(),
            "lower": self.lower,
            "upper": self.upper,
            "rows": [*map(str, self.game.rows)],
            "cols": [*map(str, self.game.cols)],
        }

    def as_shown(self, value: Number) -> Number:
        """A number that was worked out from these strategies, marked with the error that they may leave in it."""
        if isinstance(value, Fraction):
            return value
        played = self.game.payoffs[np.ix_(self.row > 0, self.col > 0)]
        rounding = 8 * math.ulp(max(abs(float(played.min())), abs(float(played.max()))))
        return display.Computed(value, rounding + (abs(float(self.upper - self.lower)) if self._is_tight else 0))

    @property
    def _is_tight(self) -> bool:
        """Whether the bounds differ only by the solver's tolerance. Those of a sampled game are an interval."""
        gap = abs(float(self.upper - self.lower))
        return not gap or gap <= 4 * allowed_gap(float(self.game.payoffs.min()), float(self.game.payoffs.max()))

    def blocks(self) -> list[display.Block]:
        """What the solution says, for any medium to show."""
        value = self.as_shown(self.value)
        lower, upper = (value, value) if self._is_tight else (self.lower, self.upper)
        return [
            ["V = ", value],
            display.Strategy(["The row player gets at least ", lower, " with"], 1, self.game.rows, self.row),
            display.Strategy(["The column player concedes at most ", upper, " with"], 2, self.game.cols, self.col),
            *remarks_on_uniqueness(self.game.payoffs, self.row, self.col),
        ]

    def __repr__(self) -> str:
        return display.as_text(self.blocks())


@dataclass(frozen=True, eq=False)
class Solutions:
    """The fields of `Solution` for a stack of games, with the game as the first axis.

    For games of different shapes, `row` and `col` are lists of arrays.
    """

    value: Floats
    row: Floats
    col: Floats
    lower: Floats
    upper: Floats

    def __len__(self) -> int:
        return len(self.value)
