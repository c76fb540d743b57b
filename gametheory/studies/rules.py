"""How the study's bots turn matrices into strategies. Of equally good choices, each takes the earliest moves.

Each rule takes a player's own payoffs by [..., its move, the other's move], and gives probabilities by [..., move].
"""

from collections.abc import Callable

import numpy as np

from gametheory.markov.game import Mask
from gametheory.matrix.solver import solve_many
from gametheory.matrix.types import Floats

_ROUNDING = 1e-11  # of a matrix's largest payoff: a smaller difference neither breaks a tie nor opens a gap
_COST_OF_THE_LAST_MOVE = 1e-7  # likewise


def at_random(gains: Floats) -> Floats:
    return np.full(gains.shape[:-1], 1 / gains.shape[-2])


def greedy(gains: Floats) -> Floats:
    return _first_best(_scaled(gains).mean(axis=-1))


def maximin(gains: Floats) -> Floats:
    return _first_best(_scaled(gains).min(axis=-1))


def nash(gains: Floats) -> Floats:
    """With no gap, maximin's very move. With one, the optimal mix whose mean place in the list is the earliest.

    A tiny cost on each later move picks that mix, and leaves its probabilities as they are.
    """
    strategies, mixes = maximin(gains), has_gap(gains)
    if mixes.any():
        costs = np.linspace(0, _COST_OF_THE_LAST_MOVE, gains.shape[-2])
        strategies[mixes] = solve_many(_scaled(gains[mixes]) - costs[:, None]).row
    return strategies


def has_gap(gains: Floats) -> Mask:
    scaled = _scaled(gains)
    return np.asarray(scaled.max(axis=-2).min(axis=-1) > scaled.min(axis=-1).max(axis=-1) + _ROUNDING)


def _first_best(worths: Floats) -> Floats:
    is_best = worths >= worths.max(axis=-1, keepdims=True) - _ROUNDING
    return np.eye(worths.shape[-1])[is_best.argmax(axis=-1)].copy()


def _scaled(gains: Floats) -> Floats:
    largest = np.abs(gains).max(axis=(-2, -1), keepdims=True)
    return gains / np.where(largest, largest, 1)


RULES: dict[str, Callable[[Floats], Floats]] = {"nash": nash, "maximin": maximin, "greedy": greedy, "random": at_random}
