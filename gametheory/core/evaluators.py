"""Evaluators: check what one returns, and make one from a function of a single position."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gametheory.core.checks import check_is_new, checked_chances, is_number
from gametheory.core.probe import throws
from gametheory.core.protocols import Evaluator, Move, UsersPosition, describe, name_of, reward_of, throws_dice
from gametheory.errors import GameError

# What values measure, for results to say. A built-in evaluator names its own in the attribute `measure`.
PAYOFFS = "payoffs to player 1"
EVALUATORS_PAYOFFS = "the evaluator's payoffs to player 1"
EXPECTED_RESULT = "player 1's expected result, from -1 (a loss) to 1 (a win)"


def each_position(value: Callable[[UsersPosition], float]) -> Evaluator:
    """An evaluator that scores the position after each pair of moves by one function.

    A cell is the turn's reward plus that score. If chance acts next, the score is averaged over its outcomes.

    Args:
        value: Takes a position, finished or not, and returns its worth to player 1.

    Returns:
        A function to pass as `evaluate=`.

    Example:
        >>> import gametheory as gt
        >>> ground = gt.each_position(lambda position: position.place)
        >>> gt.compare(gt.games.oshi_zumo(coins=3), evaluate=ground).matrix.payoffs.tolist()
        [[0.0, -1.0, -1.0], [1.0, 0.0, -1.0], [1.0, 1.0, 0.0]]
    """
    if not callable(value):
        raise GameError(f"each_position takes a function of one position, not {value!r:.100}")
    return EachPosition(value)


@dataclass(frozen=True)
class EachPosition:
    value: Callable[[UsersPosition], float]

    @property
    def __name__(self) -> str:
        return f"each_position({name_of(self.value)})"

    def __call__(self, position: UsersPosition, rows: Sequence[Move], cols: Sequence[Move]) -> list[list[float]]:
        cell = self._sampled_cell if throws_dice(position) else self._cell
        return [[_with_reward(position, (row, col), cell(position, (row, col))) for col in cols] for row in rows]

    def _cell(self, position: UsersPosition, moves: tuple[Move, Move]) -> float:
        after = position.step(*moves)
        check_is_new(position, after)
        return self._expected(after)

    def _sampled_cell(self, position: UsersPosition, moves: tuple[Move, Move]) -> float:
        [afters] = throws(position, [moves])
        return self._mean([(1 / len(afters), after) for after in afters])

    def _expected(self, position: UsersPosition) -> float:
        return self._mean(outcomes) if (outcomes := checked_chances(position)) else self.value(position)

    def _mean(self, outcomes: Sequence[tuple[float, UsersPosition]]) -> float:
        worths = [(chance, self._expected(after)) for chance, after in outcomes]
        if faulty := [worth for _, worth in worths if not is_number(worth)]:
            return faulty[0]
        return sum(chance * worth for chance, worth in worths)


def _with_reward(position: UsersPosition, moves: tuple[Move, Move], worth: float) -> float:
    """What is not a number is passed on as it is, for `evaluated_matrix` to name with its cell."""
    return reward_of(position, moves) + worth if is_number(worth) else worth


def _score(position: UsersPosition) -> float:
    return position.score()


BY_SCORE = EachPosition(_score)
"""The evaluator that stands where the caller gives none."""


def evaluated_matrix(
    evaluate: Evaluator, position: UsersPosition, rows: Sequence[Move], cols: Sequence[Move]
) -> NDArray[np.floating]:
    """`evaluate`'s matrix, or an error that names the function and, if one is at fault, the cell."""
    shape, name = (len(rows), len(cols)), name_of(evaluate)
    hint = f"For a function of one position, use evaluate=gt.each_position({name})"
    try:
        returned = evaluate(position, rows, cols)
    except TypeError as error:
        if error.__traceback__ and error.__traceback__.tb_next:
            raise
        raise GameError(f"evaluate={name} must take (position, rows, cols), but {error}. {hint}") from None
    try:
        payoffs = np.asarray(returned)
    except ValueError:
        raise GameError(f"evaluate={name} returned rows of different lengths, not the shape {shape}") from None
    if payoffs.shape != shape:
        found = f"the shape {payoffs.shape}" if payoffs.shape else f"{returned!r:.60}"
        raise GameError(
            f"evaluate={name} returned {found}, but there are {shape[0]} rows and {shape[1]} columns, so it must "
            f"return the shape {shape}"
        )
    if payoffs.dtype.kind in "biuf":
        faulty = ~np.isfinite(payoffs) | np.ma.getmask(returned)
    else:
        faulty = ~np.vectorize(lambda cell: is_number(cell) and np.isfinite(float(cell)))(payoffs)
    if faulty.any():
        i, j = np.argwhere(faulty)[0].tolist()
        cell = "NaN" if payoffs[i, j] != payoffs[i, j] else repr(payoffs.item(i, j))
        raise GameError(
            f"evaluate={name} gave {cell} for the cell ({i}, {j}), where {describe(position, rows[i])} meets "
            f"{describe(position, cols[j])}; every payoff must be a finite number"
        )
    # A copy, since an evaluator may use one buffer for all its answers.
    return np.array(payoffs, np.float64, order="C")
