"""Games too large to write down: solve a small part, add each player's best response, and repeat."""

import math
import time
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any

import numpy as np

from gametheory import display
from gametheory.errors import GameError, whole_number
from gametheory.matrix.game import MatrixGame
from gametheory.matrix.simplex import Floats, allowed_gap
from gametheory.matrix.solving import solve

Mix = dict[Any, float]


class DoubleOracle:
    """A game given by `payoff(row, col)`. At any time, after Ctrl-C too, `lower` <= V <= `upper`.

    `best_row(col_mix)` and `best_col(row_mix)` return a best response to a dict of probabilities. Then
    `rows` and `cols` are only the strategies to start from. A player without such a function needs all
    its strategies listed there, and each is tried against the other's mix. Strategies must be hashable.

    `row` guarantees `lower`, `col` concedes at most `upper`, and `history` has the bounds after each step.
    """

    _repr_html_ = display.notebook_view

    def __init__(
        self,
        payoff: Callable[[Any, Any], float],
        rows: Iterable[Hashable],
        cols: Iterable[Hashable],
        *,
        best_row: Callable[[Mix], Hashable] | None = None,
        best_col: Callable[[Mix], Hashable] | None = None,
    ) -> None:
        rows, cols = list(rows), list(cols)
        if not rows or not cols:
            raise GameError("each player needs at least one strategy to start from")
        self._payoff = payoff
        self._best_row = best_row or _by_trying(rows, lambda row, col: self._cell(row, col))
        self._best_col = best_col or _by_trying(cols, lambda col, row: -self._cell(row, col))
        rows, cols = (
            [*dict.fromkeys(rows if best_row else rows[:1])],
            [*dict.fromkeys(cols if best_col else cols[:1])],
        )
        self.game = MatrixGame(self._table(rows, cols), rows, cols)
        self.lower, self.upper, self.solved = -math.inf, math.inf, False
        self.row: Mix = {}
        self.col: Mix = {}
        self.history: list[tuple[float, float]] = []

    @property
    def value(self) -> float:
        """Halfway between the bounds. It is V once `solved` is true."""
        return self.lower + (self.upper - self.lower) / 2

    def run(self, *, gap: float = 0.0, steps: int | None = None, seconds: float = math.inf) -> "DoubleOracle":
        """Go on until the game is solved, the bounds are within `gap`, or a limit is reached."""
        last = math.inf if steps is None else len(self.history) + whole_number("steps", steps, 1)
        deadline = time.perf_counter() + seconds
        while not self.solved and self.upper - self.lower > gap and len(self.history) < last:
            self._step()
            if time.perf_counter() > deadline:
                break
        return self

    def _step(self) -> None:
        game, solution = self.game, solve(self.game)
        row, col = _mix(game.rows, solution.row), _mix(game.cols, solution.col)
        best_row, best_col = self._best_row(dict(col)), self._best_col(dict(row))
        across, down = self._table([best_row], game.cols), self._table(game.rows, [best_col])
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
        new_row, new_col = best_row not in game.rows, best_col not in game.cols
        self.solved = bool(self.upper - self.lower <= slack) or not (new_row or new_col)
        grown = np.block([[game.payoffs, down], [across, self._table([best_row], [best_col])]])
        rows, cols = [*game.rows] + [best_row] * new_row, [*game.cols] + [best_col] * new_col
        self.game = MatrixGame(grown[: len(rows), : len(cols)], rows, cols)

    def _table(self, rows: Sequence[Any], cols: Sequence[Any]) -> Floats:
        return np.array([[self._cell(row, col) for col in cols] for row in rows])

    def _cell(self, row: Any, col: Any) -> float:
        payoff = float(self._payoff(row, col))
        if not math.isfinite(payoff):
            raise GameError(f"payoff({row!r}, {col!r}) is {payoff}, which is not a finite number")
        return payoff

    def __repr__(self) -> str:
        (m, n), state = self.game.shape, "solved" if self.solved else "not yet solved"
        bounds = f"{display.number(self.lower)} <= V <= {display.number(self.upper)}"
        return f"{bounds}, {state} after {len(self.history):,} steps, from {m:,} x {n:,} strategies"


def double_oracle(
    payoff: Callable[[Any, Any], float],
    rows: Iterable[Hashable],
    cols: Iterable[Hashable],
    *,
    best_row: Callable[[Mix], Hashable] | None = None,
    best_col: Callable[[Mix], Hashable] | None = None,
    **limits: Any,
) -> DoubleOracle:
    """Make a `DoubleOracle` and run it, within the `gap`, `steps` or `seconds` given. It can be run on."""
    return DoubleOracle(payoff, rows, cols, best_row=best_row, best_col=best_col).run(**limits)


def _mix(labels: Sequence[Any], weights: Floats) -> Mix:
    return {labels[k]: float(weights[k]) for k in np.flatnonzero(weights).tolist()}


def _by_trying(strategies: list[Any], gain: Callable[[Any, Any], float]) -> Callable[[Mix], Any]:
    against: dict[Any, Floats] = {}

    def best_response(mix: Mix) -> Any:
        for other in mix.keys() - against.keys():
            against[other] = np.array([gain(own, other) for own in strategies])
        return strategies[int(np.argmax(sum(weight * against[other] for other, weight in mix.items())))]

    return best_response
