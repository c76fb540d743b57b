"""The logit quantal response equilibrium (McKelvey and Palfrey 1995), of which a zero-sum game has exactly one.

Newton's method finds the logits, which are the logarithms of the probabilities but for a constant. It needs a near
start, so it follows the equilibrium from a rationality of 0 upwards, in steps that shrink when it fails.
"""

import functools
import math
import numbers
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import overload

import numpy as np

from gametheory import display
from gametheory.errors import GameError, LimitError, SolverError
from gametheory.matrix.batches import Batch, flattened
from gametheory.matrix.conversion import GameLike, as_game
from gametheory.matrix.game import MatrixGame
from gametheory.matrix.payoffs import fits_floats
from gametheory.matrix.quantal_kernel import run_quantal
from gametheory.matrix.restricted import payoffs_from_value
from gametheory.matrix.types import Floats

MAX_MOVES = 2000

_CELLS_A_SLICE = 20_000
_NEWTON_STEPS = 8
_MOST_STAGES = 1000
_AS_GOOD_AS_NASH = 1e-11  # a share of the payoffs in play; much nearer than this, rounding would steer the logits
_NEARLY_NASH = 1e-8
_WELL_CONDITIONED, _NO_EFFECT = 1e8, 1e-30


@dataclass(frozen=True, eq=False, repr=False)
class QuantalResponse:
    """Two strategies, each of which plays a move in proportion to exp(rationality * its payoff against the other).

    Attributes:
        payoff: The row player's expected payoff when they meet.
        lower: What `row` guarantees.
        upper: What `col` concedes. V lies between the two.
    """

    row: Floats
    col: Floats
    payoff: float
    lower: float
    upper: float
    rationality: float
    game: MatrixGame

    _repr_html_ = display.notebook_view

    def blocks(self) -> list[display.Block]:
        """What the response says, for any medium to show."""
        payoff, lower, upper = display.together(
            *(display.computed(each, self.game.payoffs) for each in (self.payoff, self.lower, self.upper))
        )
        return [
            f"At a rationality of {display.number(self.rationality)}, the expected payoff is {payoff}",
            display.Strategy(f"The row player gets at least {lower} with", 1, self.game.rows, self.row),
            display.Strategy(f"The column player concedes at most {upper} with", 2, self.game.cols, self.col),
        ]

    def __repr__(self) -> str:
        return display.as_text(self.blocks())


@dataclass(frozen=True, eq=False)
class QuantalResponses:
    """The fields of `QuantalResponse` for a stack of games, with the game as the first axis.

    For games of different shapes, `row` and `col` are lists of arrays.
    """

    row: Floats
    col: Floats
    payoff: Floats
    lower: Floats
    upper: Floats
    rationality: float

    def __len__(self) -> int:
        return len(self.payoff)


@overload
def quantal_response(game: GameLike, rationality: float) -> QuantalResponse: ...
@overload
def quantal_response(game: Sequence[MatrixGame], rationality: float) -> QuantalResponses: ...
def quantal_response(game: GameLike | Sequence[MatrixGame], rationality: float) -> QuantalResponse | QuantalResponses:
    """The logit quantal response equilibrium, in which better moves are likelier but every move has a chance.

    Unlike an optimal strategy, it changes smoothly with the payoffs, so it does not overreact to noise in them. For an
    m x n game, `upper - lower <= log(m * n) / rationality`.

    Args:
        game: A matrix game, or many as `solve_many` takes them. Three axes always mean many games, so give a table of
            both players' payoffs with tuples as its cells, or through `as_game`.
        rationality: From 0, which gives uniform play, to infinity, which gives optimal play. A move that is better by
            1 / rationality is played e times as often.

    Returns:
        `row` and `col`, their expected `payoff`, and what they guarantee: `lower` and `upper`. For many games, each
        has the game as its first axis.

    Example:
        >>> import gametheory as gt
        >>> [gt.quantal_response([[3, -1], [-2, 1]], r).row.round(3).tolist() for r in (0, 1, 1000)]
        [[0.5, 0.5], [0.543, 0.457], [0.429, 0.571]]
        >>> gt.quantal_response([[[3, -1], [-2, 1]], [[5, 5, 5]]], 1).payoff.round(2).tolist()
        [0.16, 5.0]
    """
    _check_rationality(rationality)
    if not _is_stack(game):
        return _respond(as_game(game), rationality)
    offsets: Floats
    if type(game) is np.ndarray and fits_floats(game):
        batch, offsets = Batch.of(game.ravel(), np.tile(game.shape[1:], (len(game), 1))), np.zeros(len(game))
    else:
        batch, offsets = flattened(game)  # type: ignore[arg-type]
    flat = respond_to_batch(batch, rationality)
    rows, cols = batch.by_game(flat.row, 1), batch.by_game(flat.col, 2)
    payoff, lower, upper = offsets + flat.payoff, offsets + flat.lower, offsets + flat.upper
    return replace(flat, row=rows, col=cols, payoff=payoff, lower=lower, upper=upper)


def respond_to_batch(batch: Batch, rationality: float, threads: int | None = None) -> QuantalResponses:
    """`quantal_response` for `Batch.of(cells, shapes)`, with `row` and `col` flat too."""
    _check_rationality(rationality)

    def respond_to_one(game: MatrixGame) -> tuple[Floats, Floats, list[float]]:
        found = _respond(game, rationality)
        return found.row, found.col, [found.payoff, found.lower, found.upper]

    compiled = functools.partial(run_quantal, float(rationality))
    rows, cols, results = batch.solved(compiled, respond_to_one, _CELLS_A_SLICE, threads)
    payoff, lower, upper = results.T.copy()
    return QuantalResponses(rows, cols, payoff, lower, upper, float(rationality))


def _check_rationality(rationality: object) -> None:
    if not (isinstance(rationality, numbers.Real) and float(rationality) >= 0):
        raise GameError(f"rationality must be a number of at least 0, not {rationality!r}")


def _is_stack(game: object) -> bool:
    if not (isinstance(game, list | tuple) and game):
        return getattr(game, "ndim", None) == 3
    first = game[0]
    if isinstance(first, list | tuple) and first:
        is_pair = isinstance(first[0], tuple) and len(first[0]) == 2
        return isinstance(first[0], list | tuple | np.ndarray) and not is_pair
    return len(getattr(first, "shape", ())) == 2


def _respond(game: MatrixGame, rationality: float) -> QuantalResponse:
    if sum(game.shape) > MAX_MOVES:
        raise LimitError(f"a quantal response is limited to {MAX_MOVES:,} moves in all, not {sum(game.shape):,}")
    # Measured from V, the likely moves' logits stay small however great the rationality.
    payoffs, offset = payoffs_from_value(game)
    scale = float(np.abs(payoffs).max()) or 1.0
    row, col = _Path(payoffs / scale).follow(float(rationality) * scale)
    payoff, lower, upper = (offset + float(x) for x in (row @ payoffs @ col, min(row @ payoffs), max(payoffs @ col)))
    return QuantalResponse(row, col, payoff, lower, upper, float(rationality), game)


class _Path:
    """The equilibria of one game. Vectors hold the row player's entries, and then the column player's."""

    def __init__(self, payoffs: Floats) -> None:
        self._payoffs, self._sizes = payoffs, np.abs(payoffs)
        self._rows, self._cols = slice(0, len(payoffs)), slice(len(payoffs), None)

    def follow(self, target: float) -> tuple[Floats, Floats]:
        logits: Floats = np.zeros(sum(self._payoffs.shape))
        rationality, growth = 0.0, 3.0
        slope = self._results(self._strategies(logits))
        for _ in range(_MOST_STAGES):
            strategies = self._strategies(logits)
            if rationality == target or self._is_nash(strategies, _AS_GOOD_AS_NASH):
                return strategies[self._rows], strategies[self._cols]
            ahead = min(target, rationality + growth * max(rationality, 1))
            corrected = self._correct(logits + (ahead - rationality) * slope, ahead)
            if corrected is None:
                # Where many strategies are optimal, the equations become singular as they near them.
                if growth < 0.1 and self._is_nash(strategies, _NEARLY_NASH):
                    return strategies[self._rows], strategies[self._cols]
                growth /= 3
                continue
            logits, rationality, growth = corrected, ahead, min(1.5 * growth, 30)
            strategies = self._strategies(logits)
            slope = self._step(strategies, rationality, self._results(strategies))
        raise SolverError("the quantal response equilibrium was not found; try a lower rationality")

    def _correct(self, logits: Floats, rationality: float) -> Floats | None:
        """The logits that meet the definition to within rounding, or None if these are too far from them."""
        for _ in range(_NEWTON_STEPS):
            strategies = self._strategies(logits)
            misses = logits - rationality * self._results(strategies)
            if (np.abs(misses) <= 1e-11 + 1e-14 * rationality * self._stakes(strategies)).all():
                return logits
            try:
                logits = logits - self._step(strategies, rationality, misses)
            except np.linalg.LinAlgError:
                return None
        return None

    def _strategies(self, logits: Floats) -> Floats:
        weights = [np.exp(logits[side] - logits[side].max()) for side in (self._rows, self._cols)]
        return np.concatenate([side / side.sum() for side in weights])

    def _results(self, strategies: Floats) -> Floats:
        """What each move gets for its own player."""
        return np.concatenate([self._payoffs @ strategies[self._cols], -strategies[self._rows] @ self._payoffs])

    def _stakes(self, strategies: Floats) -> Floats:
        return np.concatenate([self._sizes @ strategies[self._cols], strategies[self._rows] @ self._sizes])

    def _step(self, strategies: Floats, rationality: float, misses: Floats) -> Floats:
        """Solve the Jacobian, [[I, across], [down, I]], for `misses`."""
        across, down = (
            rationality * ((payoffs @ weights)[:, None] - payoffs) * weights
            for payoffs, weights in (
                (self._payoffs, strategies[self._cols]),
                (-self._payoffs.T, strategies[self._rows]),
            )
        )
        first, second = misses[self._rows], misses[self._cols]
        if len(first) > len(second):
            return np.concatenate(_solve_blocks(down, across, second, first)[::-1])
        return np.concatenate(_solve_blocks(across, down, first, second))

    def _is_nash(self, strategies: Floats, tolerance: float) -> bool:
        results = self._results(strategies)
        gap = math.fsum(results[side].max() for side in (self._rows, self._cols))
        return bool(gap <= tolerance * (strategies @ self._stakes(strategies) + 1e-6))


def _solve_blocks(across: Floats, down: Floats, first: Floats, second: Floats) -> tuple[Floats, Floats]:
    """The x and y with x + across @ y == first and down @ x + y == second, where x is the shorter.

    Eliminating y squares the rounding error, so with `across @ down` too large, all is solved together.
    """
    m = len(across)
    if np.abs(product := across @ down).max() < _WELL_CONDITIONED:
        x = np.linalg.solve(np.eye(m) - product, first - across @ second)
        return x, second - down @ x
    # A move that is never played affects no other, and so is left to the end.
    played = np.abs(across).max(axis=0) > _NO_EFFECT
    system = np.block([[np.eye(m), across[:, played]], [down[played], np.eye(played.sum())]])
    solved = np.linalg.solve(system, np.concatenate([first, second[played]]))
    y = second - down @ solved[:m]
    y[played] = solved[m:]
    return solved[:m], y
