"""A small catalogue of matrix games."""

import itertools
import math

import numpy as np

from gametheory.errors import whole_number
from gametheory.matrix.double_oracle import DoubleOracle
from gametheory.matrix.game import MatrixGame
from gametheory.matrix.payoffs import check_shape

Deployment = tuple[int, ...]  # the soldiers on each field


def matching_pennies() -> MatrixGame:
    """The row player wins 1 if two coins match, and loses 1 if not.

    Returns:
        The 2 x 2 game.

    Example:
        >>> import gametheory as gt
        >>> print(gt.solve(gt.games.matching_pennies(), exact=True).value)
        0
    """
    sides = "heads", "tails"
    return MatrixGame([[1, -1], [-1, 1]], sides, sides, title="Matching pennies")


def rock_paper_scissors() -> MatrixGame:
    """Rock beats scissors, scissors beat paper, and paper beats rock.

    Returns:
        The 3 x 3 game.

    Example:
        >>> import gametheory as gt
        >>> print(gt.solve(gt.games.rock_paper_scissors(), exact=True).value)
        0
    """
    hands = "rock", "paper", "scissors"
    return MatrixGame([[0, -1, 1], [1, 0, -1], [-1, 1, 0]], hands, hands, title="Rock-paper-scissors")


def penalty_kick() -> MatrixGame:
    """The chance of a goal, with made-up but lifelike numbers.

    Returns:
        The 2 x 2 game, with the kicker as the row player.

    Example:
        >>> import gametheory as gt
        >>> print(gt.solve(gt.games.penalty_kick(), exact=True).value)
        87/110
    """
    chances = [[0.6, 0.95], [0.9, 0.7]]
    return MatrixGame(
        chances, ["kick left", "kick right"], ["dive left", "dive right"], title="Penalty kick", constant=1
    )


def morra(fingers: int = 2) -> MatrixGame:
    """Each shows some fingers and guesses the other's. A lone right guess wins the number shown in all.

    Args:
        fingers: The most that a player may show, up to 30.

    Returns:
        The game, with a strategy for each pair of a show and a guess.

    Example:
        >>> import gametheory as gt
        >>> gt.games.morra(3).shape
        (9, 9)
    """
    plays = list(itertools.product(range(1, whole_number("fingers", fingers, 1, 30) + 1), repeat=2))

    def winnings(show: int, guess: int, other_show: int, other_guess: int) -> int:
        if (guess == other_show) == (other_guess == show):
            return 0
        return show + other_show if guess == other_show else -(show + other_show)

    payoffs = [[winnings(*own, *other) for other in plays] for own in plays]
    labels = [f"show {show}, guess {guess}" for show, guess in plays]
    return MatrixGame(payoffs, labels, labels, title=f"{fingers}-finger Morra")


def kuhn_poker() -> MatrixGame:
    """The matrix of `kuhn()`. A strategy says what to do with a jack, a queen and a king.

    Returns:
        The 27 x 64 game, with the opener as the row player.

    Example:
        >>> import gametheory as gt
        >>> print(gt.solve(gt.games.kuhn_poker(), exact=True).value)
        -1/18
    """
    from gametheory.extensive.from_position import tree_of  # the other games here need no tree
    from gametheory.games.poker import kuhn

    matrix = tree_of(kuhn()).to_matrix()
    openings = ["fold", "call", "bet"]  # fold and call check first
    answers = ["check-fold", "check-call", "bet-fold", "bet-call"]
    rows, cols = (
        ["J {}, Q {}, K {}".format(*plan) for plan in itertools.product(each, repeat=3)] for each in (openings, answers)
    )
    # The tree deals player 2 the queen, the king and then the jack, and this lists the jack first.
    payoffs = matrix.payoffs.reshape(27, 4, 4, 4).transpose(0, 3, 1, 2).reshape(27, 64)
    return MatrixGame(payoffs, rows, cols, title=matrix.title)


def blotto(soldiers: int = 6, enemies: int = 5, fields: int = 3) -> MatrixGame:
    """Colonel Blotto: the larger force takes a field, and the payoff is fields won less fields lost.

    Args:
        soldiers: The row player's army.
        enemies: The column player's army.
        fields: How many fields they are split over.

    Returns:
        The game, with a strategy for each split.

    Example:
        >>> import gametheory as gt
        >>> print(gt.solve(gt.games.blotto(), exact=True).value)
        4/9
    """
    _check_armies(soldiers, enemies, fields)
    check_shape(tuple(math.comb(army + fields - 1, fields - 1) for army in (soldiers, enemies)))
    rows, cols = _deployments(soldiers, fields), _deployments(enemies, fields)
    payoffs = sum(
        np.sign(np.subtract.outer(own, other))
        for own, other in zip(np.transpose(rows), np.transpose(cols), strict=True)
    )
    return MatrixGame(payoffs, rows, cols, title="Colonel Blotto")


def large_blotto(soldiers: int = 42, enemies: int = 40, fields: int = 6) -> DoubleOracle[Deployment, Deployment]:
    """Colonel Blotto, never written down. By default each side has over a million strategies.

    Args:
        soldiers: The row player's army.
        enemies: The column player's army.
        fields: How many fields they are split over.

    Returns:
        A `DoubleOracle` that is yet to be run.

    Example:
        >>> import gametheory as gt
        >>> round(gt.games.large_blotto(6, 5, 3).run().value, 3)
        0.444
    """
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


def _deployments(army: int, fields: int) -> list[Deployment]:
    if fields == 1:
        return [(army,)]
    return [(here, *rest) for here in range(army + 1) for rest in _deployments(army - here, fields - 1)]


def _best_deployment(army: int, mix: dict[Deployment, float]) -> Deployment:
    """Fields pay separately, so the best split of each army size can be built up one field at a time."""
    sizes, weights = np.arange(army + 1), np.array(list(mix.values()))
    rest = np.subtract.outer(sizes, sizes)  # by [soldiers in all, soldiers here]
    best = np.where(sizes == 0, 0.0, -np.inf)
    choices = []
    for opposing in np.transpose(list(mix)):
        totals = np.where(rest >= 0, best[rest] + np.sign(np.subtract.outer(sizes, opposing)) @ weights, -np.inf)
        best = totals.max(axis=1)
        choices.append(totals.argmax(axis=1))
    deployment: list[int] = []
    for choice in reversed(choices):
        deployment.insert(0, int(choice[army - sum(deployment)]))
    return tuple(deployment)
