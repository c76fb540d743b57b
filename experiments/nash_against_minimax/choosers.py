"""The rules that turn a stack of matrices into strategies. Each prefers the first of equally good moves."""

from typing import NamedTuple

import numpy as np

import gametheory as gt

CHOOSERS = NAIVE, MAXIMIN, DEEP, NASH, RESTRICTED = "naive", "maximin", "four plies", "Nash", "restricted Nash"
CHALLENGER, POPULATION = "its challenger", "the population"
CREDULOUS = "a challenger that trusts its plans"

TRUST = 0.5  # how far the restricted Nash response expects its opponent to be naive
_DIGITS = 9  # cells that agree this far are equal, so that rounding neither breaks a tie nor opens a gap


class Matrices(NamedTuple):
    """Positions as one player sees them.

    Attributes:
        gains: Its payoffs, by [position, its own move, the other's move].
        own_habit, other_habit: The strategy that the naive chooser takes each side to play, by [position, move].
    """

    gains: np.ndarray
    own_habit: np.ndarray
    other_habit: np.ndarray


def strategies(chooser: str, matrices: Matrices) -> np.ndarray:
    """Probabilities by [position, move]. Four plies need more than one matrix, so each kind of game has its own."""
    rules = {NAIVE: _naive, MAXIMIN: _maximin, NASH: _nash, RESTRICTED: _restricted_nash}
    return rules[chooser](matrices)


def gaps(gains: np.ndarray) -> np.ndarray:
    """Alpha-beta's value when it moves second, less its value when it moves first."""
    return (gains.max(axis=1).min(axis=1) - gains.min(axis=2).max(axis=1)).round(_DIGITS)


def first_best(scores: np.ndarray) -> np.ndarray:
    """The pure strategies that play the highest of `scores`."""
    return np.eye(scores.shape[-1])[scores.round(_DIGITS).argmax(axis=-1)]


def _against(gains: np.ndarray, other: np.ndarray) -> np.ndarray:
    return np.einsum("kij,kj->ki", gains, other)


def _naive(matrices: Matrices) -> np.ndarray:
    return first_best(_against(matrices.gains, matrices.other_habit))


def _maximin(matrices: Matrices) -> np.ndarray:
    return first_best(matrices.gains.min(axis=2))


def _nash(matrices: Matrices) -> np.ndarray:
    """With no gap it makes maximin's very move, so that the two differ by mixing and not by how they break ties."""
    found, has_gap = _maximin(matrices), gaps(matrices.gains) > 0
    if has_gap.any():
        found[has_gap] = gt.solve_many(matrices.gains[has_gap].round(_DIGITS), threads=1).row
    return found


def _restricted_nash(matrices: Matrices) -> np.ndarray:
    """`gt.restricted_nash`, for a whole stack."""
    gains, own_habit, other_habit = matrices
    model = _naive(Matrices(-gains.swapaxes(1, 2), other_habit, own_habit))
    return _nash(matrices._replace(gains=TRUST * _against(gains, model)[:, :, None] + (1 - TRUST) * gains))
