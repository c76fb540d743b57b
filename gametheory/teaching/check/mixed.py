"""Checks on a game's value, on mixed strategies, and on best replies."""

from fractions import Fraction

import numpy as np

from gametheory.errors import GameError
from gametheory.matrix.conversion import GameLike
from gametheory.matrix.equilibria import solve_fractions
from gametheory.teaching.answers import read_moves, read_number, read_weights
from gametheory.teaching.check.free import too_high_or_low
from gametheory.teaching.players import Mix, Player, capital, players
from gametheory.teaching.verdict import UnreadableError, Verdict, checks_an_answer, right, wrong


@checks_an_answer
def value(game: GameLike, answer: object) -> Verdict:
    """Check a game's value, V.

    Args:
        game: Anything that `solve` takes.
        answer: The student's number.

    Example:
        >>> from gametheory.teaching import check
        >>> check.value([[2, -1], [-1, 1]], "1/5").is_right
        True
    """
    row, col = players(game)
    typed, solved = read_number(answer), solve_fractions(row.payoffs)
    if typed.stands_for(solved.value):
        return right(f"The row player can be sure of {solved.value}, and the column player can hold it to that.")
    player = row if typed.value < solved.value else col
    safest = max(player.moves, key=lambda move: player.sign * player.security(player.pure(move)))
    level = player.security(player.pure(safest))
    if typed.stands_for(-solved.value):
        why = "Check the sign: V is what the row player gets."
    elif player.sign * typed.value < player.sign * level:
        why = f"{capital(player.name(safest))} alone keeps the payoff at {level} or {_better(player)}."
    elif typed.value == level:
        why = f"That is the {'maximin' if player.is_row else 'minimax'}, and the {player.noun} player gains by mixing."
    else:
        why = f"The {player.noun} player has a mix that pays {_better(player)} against every {player.opponent.noun}."
    return wrong(f"{too_high_or_low(typed, solved.value)} {why}")


def _better(player: Player) -> str:
    return "more" if player.is_row else "less"


@checks_an_answer
def row_mix(game: GameLike, answer: object) -> Verdict:
    """Check that a strategy is optimal for the row player. Every optimal strategy is right.

    Args:
        game: Anything that `solve` takes.
        answer: A list of probabilities, a dict of them by label, or one row.

    Example:
        >>> import gametheory as gt
        >>> gt.teaching.check.row_mix(gt.games.rock_paper_scissors(), {"rock": "2/3", "paper": "1/3"})
        Not right. Column paper holds your mix to -2/3, and another mix guarantees more.
    """
    return _check_mix(players(game)[0], answer)


@checks_an_answer
def col_mix(game: GameLike, answer: object) -> Verdict:
    """Check that a strategy is optimal for the column player. Every optimal strategy is right.

    Args:
        game: Anything that `solve` takes.
        answer: A list of probabilities, a dict of them by label, or one column.

    Example:
        >>> from gametheory.teaching import check
        >>> check.col_mix([[2, -1], [-1, 1]], [2 / 5, 3 / 5])
        Right. Your mix concedes at most 1/5 against every row, and no mix concedes less.
    """
    return _check_mix(players(game)[1], answer)


def _check_mix(player: Player, answer: object) -> Verdict:
    typed, worth = read_weights(player, answer), solve_fractions(player.game.payoffs).value
    weights, finest = [each.value for each in typed], max(typed, key=lambda each: each.places)
    total = sum(weights, Fraction(0))
    if total == 1 and player.security(weights) == worth:
        does, better = (
            ("guarantees at least", "guarantees more") if player.is_row else ("concedes at most", "concedes less")
        )
        return right(f"Your mix {does} {worth} against every {player.opponent.noun}, and no mix {better}.")
    if finest.places >= 2 and _is_near_optimal(player, worth, weights, finest.rounding):
        if finest.places == 2:
            return wrong("Your mix is close, but rounded too far. Give fractions, or three decimal places.")
        return right(f"To the places given, that is an optimal mix, and V is {worth}.")
    if abs(total - 1) > (finest.rounding * len(weights) if finest.places >= 3 else 0):
        return wrong(f"Probabilities add up to 1, and yours add up to {total}.")
    mix = tuple(weight / total for weight in weights)
    reply, level = capital(player.opponent.name(player.best_replies(mix)[0])), player.security(mix)
    shown = str(level) if level.denominator < 1000 else f"about {float(level):.6g}"
    if player.is_row:
        return wrong(f"{reply} holds your mix to {shown}, and another mix guarantees more.")
    return wrong(f"{reply} gets {shown} against your mix, and another mix concedes less.")


def _is_near_optimal(player: Player, worth: Fraction, weights: list[Fraction], radius: Fraction) -> bool:
    """Whether some optimal mix is within `radius` of each weight. Each condition on it is a column of one game."""
    offsets = np.eye(len(weights), dtype=int) - np.array(weights)
    conditions = np.hstack([player.sign * (player.payoffs - worth), radius + offsets, radius - offsets])
    return solve_fractions(conditions).value >= 0


@checks_an_answer
def best_rows(game: GameLike, against: object, answer: object) -> Verdict:
    """Check the row player's best replies: all of them.

    Args:
        game: Anything that `solve` takes.
        against: The column player's strategy, in any form that `col_mix` takes.
        answer: A row, or a list of rows.

    Example:
        >>> import gametheory as gt
        >>> gt.teaching.check.best_rows(gt.games.rock_paper_scissors(), "rock", "scissors")
        Not right. Row scissors gives a payoff of -1 against that strategy, and another row gives more.
    """
    return _check_replies(players(game)[0], against, answer)


@checks_an_answer
def best_cols(game: GameLike, against: object, answer: object) -> Verdict:
    """Check the column player's best replies: all of them.

    Args:
        game: Anything that `solve` takes.
        against: The row player's strategy, in any form that `row_mix` takes.
        answer: A column, or a list of columns.

    Example:
        >>> import gametheory as gt
        >>> gt.teaching.check.best_cols(gt.games.rock_paper_scissors(), [0.5, 0.5, 0], "paper").is_right
        True
    """
    return _check_replies(players(game)[1], against, answer)


def _check_replies(player: Player, against: object, answer: object) -> Verdict:
    mix = _authors_mix(player.opponent, against)
    given, best, results = read_moves(player, answer), player.opponent.best_replies(mix), player.opponent.results(mix)
    if extra := sorted(given.difference(best)):
        gives = f"{capital(player.name(extra[0]))} gives a payoff of {results[extra[0]]} against that strategy"
        return wrong(f"{gives}, and another {player.noun} gives {_better(player)}.")
    if not given:
        return wrong("Every strategy has at least one best reply.")
    if len(given) < len(best):
        return wrong(
            f"That gives the best payoff, {results[best[0]]}, but so does another {player.noun}. List them all."
        )
    return right(f"The payoff is then {results[best[0]]}, and no {player.noun} gives {_better(player)}.")


def _authors_mix(player: Player, strategy: object) -> Mix:
    """A mistake here is in the exercise and not in the answer, so it is an error."""
    try:
        weights = [typed.value for typed in read_weights(player, strategy)]
    except UnreadableError as error:
        raise GameError(f"against: {error}") from None
    if abs((total := sum(weights, Fraction(0))) - 1) > 1e-9:
        raise GameError(f"against: the probabilities add up to {total}, and not to 1")
    return tuple(weight / total for weight in weights)
