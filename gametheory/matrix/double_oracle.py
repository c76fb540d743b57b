"""Games too large to write down: solve a small part, add each player's best response, and repeat."""

import contextlib
import math
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Generic, NamedTuple, Self, TypeVar, cast

import numpy as np

from gametheory import display
from gametheory.errors import GameError, whole_number
from gametheory.matrix.equilibria import Equilibrium, solve_floats
from gametheory.matrix.game import MatrixGame
from gametheory.matrix.simplex import allowed_gap
from gametheory.matrix.types import Floats, index_of

Row = TypeVar("Row")
Col = TypeVar("Col")


class Step(NamedTuple):
    """The restricted game's equilibrium, and what the best responses to it get: `lower` <= V <= `upper`."""

    equilibrium: Equilibrium
    lower: float
    upper: float


class RestrictedGame(Generic[Row, Col]):
    """The strategies found so far, and their payoffs. `table` scores some rows against some columns."""

    def __init__(self, table: Callable[[list[Row], list[Col]], Floats], rows: list[Row], cols: list[Col]) -> None:
        self._table = table
        self.rows, self.cols, self.payoffs = rows, cols, table(rows, cols)

    def grow(
        self,
        best_row: Callable[[list[Col], Floats], Row],
        best_col: Callable[[list[Row], Floats], Col],
        least_gain: float = -math.inf,
        most: float = math.inf,
    ) -> Step:
        """One step of the double oracle (McMahan, Gordon and Blum 2003). If it is interrupted, nothing changes.

        A new response is added if it gains more than `least_gain` and its side has fewer than `most` strategies.
        """
        rows, cols, payoffs, solved = self.rows, self.cols, self.payoffs, solve_floats(self.payoffs)
        row, col = best_row(*played(cols, solved.col)), best_col(*played(rows, solved.row))
        i, j = index_of(rows, row), index_of(cols, col)
        across = self._table([row], cols)[0] if i is None else payoffs[i]
        upper = float(across @ solved.col)
        if i is None and len(rows) < most and upper > solved.upper + least_gain:
            rows, payoffs = [*rows, row], np.vstack([payoffs, across])
        down = self._table(rows, [col])[:, 0] if j is None else payoffs[:, j]
        lower = float(solved.row @ down[: len(solved.row)])
        if j is None and len(cols) < most and lower < solved.lower - least_gain:
            cols, payoffs = [*cols, col], np.column_stack([payoffs, down])
        self.rows, self.cols, self.payoffs = rows, cols, payoffs
        return Step(solved, lower, upper)


def played(strategies: Sequence[Row], weights: Floats) -> tuple[list[Row], Floats]:
    """Those with a chance of being played, and their chances."""
    places = np.flatnonzero(weights)
    return [strategies[k] for k in places.tolist()], weights[places]


class Mixture(Mapping[Row, float]):
    """Probabilities by strategy, for strategies that cannot be a dict's keys, such as lists, arrays and bots."""

    def __init__(self, strategies: list[Row], weights: list[float]) -> None:
        self._strategies, self._weights = strategies, weights

    def __getitem__(self, strategy: Row) -> float:
        if (place := index_of(self._strategies, strategy)) is None:
            raise KeyError(strategy)
        return self._weights[place]

    def __iter__(self) -> Iterator[Row]:
        return iter(self._strategies)

    def __len__(self) -> int:
        return len(self._strategies)

    def __repr__(self) -> str:
        return "{" + ", ".join(f"{strategy!r}: {weight!r}" for strategy, weight in self.items()) + "}"


def _mixture(strategies: list[Row], weights: Floats) -> Mapping[Row, float]:
    try:
        return dict(zip(strategies, weights.tolist(), strict=True))
    except TypeError:
        return Mixture(strategies, weights.tolist())


class DoubleOracle(Generic[Row, Col]):
    """A game given by functions, as far as it is solved. At any time, after Ctrl-C too, `lower` <= V <= `upper`.

    Args:
        payoff, rows, cols, best_row, best_col: As in `double_oracle`.

    Attributes:
        row, col: Mixed strategies, as dicts of probabilities. If a strategy cannot be hashed, a mapping stands in.
        lower, upper: What `row` guarantees, and the most that `col` concedes.
        solved: Whether the bounds have met.
        history: The bounds after each step.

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
        self._best_row, rows = _oracle(best_row, rows, self._cell)
        self._best_col, cols = _oracle(best_col, cols, lambda col, row: -self._cell(row, col))
        self._restricted = RestrictedGame(self._table, rows, cols)
        self.lower, self.upper, self.solved = -math.inf, math.inf, False
        self.row: Mapping[Row, float] = {}
        self.col: Mapping[Col, float] = {}
        self.history: list[tuple[float, float]] = []

    @property
    def game(self) -> MatrixGame:
        """The restricted game, over the strategies found so far."""
        return MatrixGame(self._restricted.payoffs, self._restricted.rows, self._restricted.cols)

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
        restricted = self._restricted
        rows, cols, payoffs = restricted.rows, restricted.cols, restricted.payoffs
        solved, lower, upper = restricted.grow(self._best_row, self._best_col)
        slack = allowed_gap(payoffs.min(), payoffs.max()) + 4 * math.ulp(solved.upper)
        for name, shortfall in ("best_row", solved.upper - upper), ("best_col", lower - solved.lower):
            if shortfall > 1000 * slack:
                raise GameError(
                    f"{name} did not give a best response: a known strategy does {shortfall:.3g} better. If payoff "
                    "is random, seed it, so that a pair always gets the same number"
                )
        if lower > self.lower:
            self.lower, self.row = min(lower, float(solved.lower)), _mixture(*played(rows, solved.row))
        if upper < self.upper:
            self.upper, self.col = max(upper, float(solved.upper)), _mixture(*played(cols, solved.col))
        self.history.append((self.lower, self.upper))
        self.solved = bool(self.upper - self.lower <= slack) or restricted.payoffs.shape == payoffs.shape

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
    """Solve a game that is too large to write down. Strategies can be any values, bots and arrays included.

    Args:
        payoff: The row player's payoff, given a row and a column. It must be the same each time.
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


def _oracle(
    best: Callable[[dict[Col, float]], Row] | None, strategies: list[Row], gain: Callable[[Row, Col], float]
) -> tuple[Callable[[list[Col], Floats], Row], list[Row]]:
    """A player's best-response function, and the strategies to start from. With no `best`, it tries them all."""
    if best is not None:
        with contextlib.suppress(TypeError):
            strategies = [*dict.fromkeys(strategies)]
        return lambda others, weights: best(cast(dict[Col, float], _mixture(others, weights))), strategies
    against: dict[int, Floats] = {}  # by the other's id, which lasts since the restricted game holds it

    def try_all(others: list[Col], weights: Floats) -> Row:
        for other in others:
            if id(other) not in against:
                against[id(other)] = np.array([gain(own, other) for own in strategies])
        gains = sum(weight * against[id(other)] for other, weight in zip(others, weights, strict=True))
        return strategies[int(np.argmax(gains))]

    return try_all, strategies[:1]
