"""Games too large to write down: solve a small part, add each player's best response, and repeat."""

import math
import time
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Generic, Self, TypeVar

import numpy as np

from gametheory import display
from gametheory.errors import GameError, whole_number
from gametheory.matrix.game import MatrixGame
from gametheory.matrix.simplex import allowed_gap
from gametheory.matrix.solver import solve
from gametheory.matrix.types import Floats

Row = TypeVar("Row", bound=Hashable)
Col = TypeVar("Col", bound=Hashable)


class DoubleOracle(Generic[Row, Col]):
    """A game given by functions, as far as it is solved. At any time, after Ctrl-C too, `lower` <= V <= `upper`.

    Args:
        payoff, rows, cols, best_row, best_col: As in `double_oracle`.

    Attributes:
        row, col: Mixed strategies, as dicts of probabilities.
        lower, upper: What `row` guarantees, and the most that `col` concedes.
        solved: Whether the bounds have met.
        history: The bounds after each step.
        game: The restricted game, over the strategies found so far.

    Example:
        >>> import gametheory as gt
        >>> oracle = gt.DoubleOracle(lambda x, y: abs(x - y), range(11), range(11))
        >>> oracle.solved, oracle.run().solved
        (False, True)
    """

    _repr_html_ = display.notebook_view

    def __init__(
        self,
        payoff: Callable[[Row, Col], float],
        rows: Iterable[Row],
        cols: Iterable[Col],
        *,
        best_row: Callable[[dict[Col, float]], Row] | None = None,
        best_col: Callable[[dict[Row, float]], Col] | None = None,
    ) -> None:
        rows, cols = list(rows), list(cols)
        if not rows or not cols:
            raise GameError("each player needs at least one strategy to start from")
        self._payoff = payoff
        self._best_row = best_row or _exhaustive_oracle(rows, lambda row, col: self._cell(row, col))
        self._best_col = best_col or _exhaustive_oracle(cols, lambda col, row: -self._cell(row, col))
        rows = [*dict.fromkeys(rows)] if best_row else rows[:1]
        cols = [*dict.fromkeys(cols)] if best_col else cols[:1]
        self.game, self._rows, self._cols = MatrixGame(self._table(rows, cols), rows, cols), rows, cols
        self.lower, self.upper, self.solved = -math.inf, math.inf, False
        self.row: dict[Row, float] = {}
        self.col: dict[Col, float] = {}
        self.history: list[tuple[float, float]] = []

    @property
    def value(self) -> float:
        """Halfway between the bounds. It is V once `solved` is true."""
        return self.lower + (self.upper - self.lower) / 2

    def run(self, *, gap: float = 0.0, steps: int | None = None, seconds: float = math.inf) -> Self:
        """Go on until the game is solved, the bounds are within `gap`, or a limit is reached.

        Args:
            gap: Stop once `upper - lower` is at most this.
            steps: The most steps to add.
            seconds: Start no further step after this long.

        Returns:
            This object.

        Example:
            >>> import gametheory as gt
            >>> len(gt.games.large_blotto().run(steps=3).history)
            3
        """
        last = math.inf if steps is None else len(self.history) + whole_number("steps", steps, 1)
        deadline = time.perf_counter() + seconds
        while not self.solved and self.upper - self.lower > gap and len(self.history) < last:
            self._step()
            if time.perf_counter() > deadline:
                break
        return self

    def _step(self) -> None:
        game, rows, cols, solution = self.game, self._rows, self._cols, solve(self.game)
        row, col = _mix(rows, solution.row), _mix(cols, solution.col)
        best_row, best_col = self._best_row(dict(col)), self._best_col(dict(row))
        across, down = self._table([best_row], cols), self._table(rows, [best_col])
        lower, upper = float(solution.row @ down[:, 0]), float(across[0] @ solution.col)
        slack = allowed_gap(game.payoffs.min(), game.payoffs.max()) + 4 * math.ulp(solution.value)
        for name, shortfall in ("best_row", solution.upper - upper), ("best_col", lower - solution.lower):
            if shortfall > 1000 * slack:
                raise GameError(f"{name} did not give a best response: a known strategy does {shortfall:.3g} better")
        if lower > self.lower:
            self.lower, self.row = min(lower, float(solution.lower)), row
        if upper < self.upper:
            self.upper, self.col = max(upper, float(solution.upper)), col
        self.history.append((self.lower, self.upper))
        new_row, new_col = best_row not in rows, best_col not in cols
        self.solved = bool(self.upper - self.lower <= slack) or not (new_row or new_col)
        grown = np.block([[game.payoffs, down], [across, self._table([best_row], [best_col])]])
        if new_row:
            rows = [*rows, best_row]
        if new_col:
            cols = [*cols, best_col]
        self.game, self._rows, self._cols = MatrixGame(grown[: len(rows), : len(cols)], rows, cols), rows, cols

    def _table(self, rows: Sequence[Row], cols: Sequence[Col]) -> Floats:
        return np.array([[self._cell(row, col) for col in cols] for row in rows])

    def _cell(self, row: Row, col: Col) -> float:
        payoff = float(self._payoff(row, col))
        if not math.isfinite(payoff):
            raise GameError(f"payoff({row!r}, {col!r}) is {payoff}, which is not a finite number")
        return payoff

    def __repr__(self) -> str:
        (m, n), state = self.game.shape, "solved" if self.solved else "not yet solved"
        lower, upper = (display.computed(bound, self.game.payoffs) for bound in (self.lower, self.upper))
        bounds = display.as_text([[lower, " <= V <= ", upper]])
        return f"{bounds}, {state} after {len(self.history):,} steps, from {m:,} x {n:,} strategies"


def double_oracle(
    payoff: Callable[[Row, Col], float],
    rows: Iterable[Row],
    cols: Iterable[Col],
    *,
    best_row: Callable[[dict[Col, float]], Row] | None = None,
    best_col: Callable[[dict[Row, float]], Col] | None = None,
    gap: float = 0.0,
    steps: int | None = None,
    seconds: float = math.inf,
) -> DoubleOracle[Row, Col]:
    """Solve a game that is too large to write down. Strategies can be any hashable values.

    Args:
        payoff: The row player's payoff, given a row and a column.
        rows: All the row player's strategies or, with `best_row`, just some to start from.
        cols: Likewise for the column player.
        best_row: Gives a best response to a dict of the columns' probabilities. By default, every row is tried.
        best_col: Likewise for the column player.
        gap, steps, seconds: When to stop early, as in `DoubleOracle.run`.

    Returns:
        The strategies and bounds so far. Its `run` goes on from there.

    Example:
        >>> import gametheory as gt
        >>> round(gt.double_oracle(lambda x, y: abs(x - y), range(101), range(101)).value, 6)
        50.0
    """
    return DoubleOracle(payoff, rows, cols, best_row=best_row, best_col=best_col).run(
        gap=gap, steps=steps, seconds=seconds
    )


def _mix(labels: Sequence[Row], weights: Floats) -> dict[Row, float]:
    return {labels[k]: float(weights[k]) for k in np.flatnonzero(weights).tolist()}


def _exhaustive_oracle(strategies: list[Row], gain: Callable[[Row, Col], float]) -> Callable[[dict[Col, float]], Row]:
    against: dict[Col, Floats] = {}

    def best_response(mix: dict[Col, float]) -> Row:
        for other in mix.keys() - against.keys():
            against[other] = np.array([gain(own, other) for own in strategies])
        return strategies[int(np.argmax(sum(weight * against[other] for other, weight in mix.items())))]

    return best_response
