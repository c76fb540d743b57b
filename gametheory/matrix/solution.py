"""What the solvers return."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gametheory import display
from gametheory.matrix.game import MatrixGame, Number


@dataclass(eq=False, repr=False, slots=True)
class Solution:
    """V, an optimal mixed strategy for each player, and the proof: `lower` <= V <= `upper`.

    `lower` is what `row` guarantees and `upper` is what `col` concedes, recomputed from the payoffs.
    """

    value: Number
    row: NDArray[Any]
    col: NDArray[Any]
    lower: Number
    upper: Number
    game: MatrixGame

    _repr_html_ = display.notebook_view

    def to_dict(self) -> dict[str, Any]:
        """The numbers, and the labels as text."""
        return {
            "value": self.value,
            "row": self.row.tolist(),
            "col": self.col.tolist(),
            "lower": self.lower,
            "upper": self.upper,
            "rows": [*map(str, self.game.rows)],
            "cols": [*map(str, self.game.cols)],
        }

    def __repr__(self) -> str:
        lower, upper = map(display.number, (self.lower, self.upper))
        return "\n".join(
            [
                f"V = {display.number(self.value)}",
                f"The row player gets at least {lower} with",
                *display.mix(self.game.rows, self.row),
                f"The column player concedes at most {upper} with",
                *display.mix(self.game.cols, self.col),
            ]
        )


@dataclass(frozen=True, eq=False)
class Solutions:
    """The fields of `Solution` for a stack of games, with the game as the first axis."""

    value: NDArray[np.float64]
    row: NDArray[np.float64]
    col: NDArray[np.float64]
    lower: NDArray[np.float64]
    upper: NDArray[np.float64]

    def __len__(self) -> int:
        return len(self.value)
