"""A small catalogue of matrix games."""

import itertools
import math
from fractions import Fraction
from typing import Any

import numpy as np

from gametheory.errors import whole_number
from gametheory.matrix.game import MatrixGame
from gametheory.matrix.oracle import DoubleOracle, Mix
from gametheory.matrix.payoffs import check_shape


def matching_pennies() -> MatrixGame:
    sides = "heads", "tails"
    return MatrixGame([[1, -1], [-1, 1]], sides, sides, title="Matching pennies")


def rock_paper_scissors() -> MatrixGame:
    hands = "rock", "paper", "scissors"
    return MatrixGame([[0, -1, 1], [1, 0, -1], [-1, 1, 0]], hands, hands, title="Rock-paper-scissors")


def penalty_kick() -> MatrixGame:
    """The chance of a goal, with made-up but lifelike numbers."""
    chances = [[0.6, 0.95], [0.9, 0.7]]
    return MatrixGame(
        chances, ["kick left", "kick right"], ["dive left", "dive right"], title="Penalty kick", constant=1
    )


def morra(fingers: int = 2) -> MatrixGame:
    """Each shows some fingers and guesses the other's. A lone right guess wins the number shown in all."""
    plays = list(itertools.product(range(1, whole_number("fingers", fingers, 1, 30) + 1), repeat=2))
    payoffs = [[(show + other) * ((guess == other) - (call == show)) for other, call in plays] for show, guess in plays]
    labels = [f"show {show}, guess {guess}" for show, guess in plays]
    return MatrixGame(payoffs, labels, labels, title=f"{fingers}-finger Morra")


def kuhn_poker() -> MatrixGame:
    """Three cards, an ante of 1 and one bet of 1. A strategy says what to do with a jack, a queen and a king."""
    openers = list(itertools.product(["fold", "call", "bet"], repeat=3))  # fold and call check first
    answers = list(itertools.product(["check-fold", "check-call", "bet-fold", "bet-call"], repeat=3))

    def winnings(opening: str, answer: str, showdown: int) -> int:
        if_checked_to, if_bet_at = answer.split("-")
        if opening == "bet":
            return 2 * showdown if if_bet_at == "call" else 1
        if if_checked_to == "check":
            return showdown
        return 2 * showdown if opening == "call" else -1

    deals = [(own, other, 1 if own > other else -1) for own, other in itertools.permutations(range(3), 2)]
    payoffs = [[Fraction(sum(winnings(a[i], b[j], sign) for i, j, sign in deals), 6) for b in answers] for a in openers]
    rows, cols = (["J {}, Q {}, K {}".format(*plan) for plan in plans] for plans in (openers, answers))
    return MatrixGame(payoffs, rows, cols, title="Kuhn poker")


def blotto(soldiers: int = 6, enemies: int = 5, fields: int = 3) -> MatrixGame:
    """Colonel Blotto: the larger force takes a field, and the payoff is fields won less fields lost."""
    _check_armies(soldiers, enemies, fields)
    check_shape(tuple(math.comb(army + fields - 1, fields - 1) for army in (soldiers, enemies)))
    rows, cols = _deployments(soldiers, fields), _deployments(enemies, fields)
    payoffs = sum(
        np.sign(np.subtract.outer(own, other))
        for own, other in zip(np.transpose(rows), np.transpose(cols), strict=True)
    )
    return MatrixGame(payoffs, rows, cols, title="Colonel Blotto")


def large_blotto(soldiers: int = 42, enemies: int = 40, fields: int = 6) -> DoubleOracle:
    """The same game, never written down: call `run()`. By default each side has over a million strategies."""
    _check_armies(soldiers, enemies, fields)
    rows, cols = ([(army,) + (0,) * (fields - 1)] for army in (soldiers, enemies))
    return DoubleOracle(
        lambda own, other: sum((a > b) - (a < b) for a, b in zip(own, other, strict=True)),
        rows,
        cols,
        best_row=lambda mix: _best_deployment(soldiers, mix),
        best_col=lambda mix: _best_deployment(enemies, mix),
    )


def _check_armies(soldiers: int, enemies: int, fields: int) -> None:
    whole_number("soldiers", soldiers, 0, 1000)
    whole_number("enemies", enemies, 0, 1000)
    whole_number("fields", fields, 1, 100)


def _deployments(army: int, fields: int) -> list[tuple[int, ...]]:
    if fields == 1:
        return [(army,)]
    return [(here, *rest) for here in range(army + 1) for rest in _deployments(army - here, fields - 1)]


def _best_deployment(army: int, mix: Mix) -> tuple[int, ...]:
    """Fields pay separately, so the best split of each army size can be built up one field at a time."""
    sizes, weights = np.arange(army + 1), np.array(list(mix.values()))
    rest = np.subtract.outer(sizes, sizes)  # by [soldiers in all, soldiers here]
    best: Any = np.where(sizes == 0, 0.0, -np.inf)
    choices = []
    for opposing in np.transpose(list(mix)):
        totals = np.where(rest >= 0, best[rest] + np.sign(np.subtract.outer(sizes, opposing)) @ weights, -np.inf)
        best = totals.max(axis=1)
        choices.append(totals.argmax(axis=1))
    deployment: list[int] = []
    for choice in reversed(choices):
        deployment.insert(0, int(choice[army - sum(deployment)]))
    return tuple(deployment)
