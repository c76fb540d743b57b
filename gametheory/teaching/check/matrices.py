"""Checks on a matrix game: its value, optimal mixes, best responses, security levels, saddle points and dominance."""

from fractions import Fraction

import numpy as np

from gametheory.core.protocols import Position
from gametheory.errors import GameError
from gametheory.matrix.conversion import GameLike
from gametheory.matrix.dominance import dominators
from gametheory.matrix.equilibria import solve_fractions
from gametheory.teaching.answers import read_cells, read_moves, read_number, read_weights
from gametheory.teaching.numerals import FLOAT_PLACES, Typed, half_unit
from gametheory.teaching.players import Mix, Player, capital, players
from gametheory.teaching.verdict import UnreadableError, Verdict, checks_an_answer, right, wrong

_MIX_PLACES = 3


@checks_an_answer
def value(game: GameLike | Position, answer: object) -> Verdict:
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
    worth = solve_fractions(row.payoffs).value
    typed = read_number(answer, worth)
    if typed.stands_for(worth):
        return right(f"The row player can be sure of {worth}, and the column player can hold it to that.")
    player = row if typed.value < worth else col
    safest = max(player.moves, key=lambda move: player.sign * player.security(player.pure(move)))
    level = player.security(player.pure(safest))
    if typed.stands_for(-worth):
        why = "Check the sign: V is what the row player gets."
    elif player.sign * typed.value < player.sign * level:
        why = f"{capital(player.name(safest))} alone keeps the payoff at {level} or {_better(player)}."
    elif typed.value == level:
        why = f"That is the {'maximin' if player.is_row else 'minimax'}, and the {player.noun} player gains by mixing."
    else:
        why = f"The {player.noun} player has a mix that pays {_better(player)} against every {player.opponent.noun}."
    return wrong(f"{typed.why_not(worth)} {why}")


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
    weights = [each.value for each in typed]
    total = sum(weights, Fraction(0))
    if negative := _negative(player, typed):
        return wrong(negative)
    if total == 1 and player.security(weights) == worth:
        does, better = (
            ("guarantees at least", "guarantees more") if player.is_row else ("concedes at most", "concedes less")
        )
        return right(f"Your mix {does} {worth} against every {player.opponent.noun}, and no mix {better}.")
    fair = _radii(typed, _MIX_PLACES)
    if any(_is_rounded_optimum(player, worth, *ranges) for ranges in ((weights, fair), _cut_short(typed, fair))):
        return right(f"To the places given, that is an optimal mix, and V is {worth}.")
    if _is_rounded_optimum(player, worth, weights, _radii(typed, _MIX_PLACES - 1)):
        return wrong("Your mix is close, but rounded too far. Give fractions, or three decimal places.")
    if abs(total - 1) > sum(fair) or player.security(weights) == worth * total:
        return wrong(f"Probabilities add up to 1, and yours add up to {total}.")
    mix = tuple(weight / total for weight in weights)
    reply, level = capital(player.opponent.name(player.best_responses(mix)[0])), player.security(mix)
    shown = str(level) if level.denominator < 1000 else f"about {float(level):.6g}"
    if player.is_row:
        return wrong(f"{reply} holds your mix to {shown}, and another mix guarantees more.")
    return wrong(f"{reply} gets {shown} against your mix, and another mix concedes less.")


def _negative(player: Player, typed: list[Typed]) -> str | None:
    for move, weight in enumerate(typed):
        if weight.value < -1e-12:
            return f"No probability is negative, and yours for {player.name(move)} is {weight.text}."
    return None


def _radii(typed: list[Typed], least_places: int) -> list[Fraction]:
    """How far rounding may have moved each weight. Python drops last zeros, so 0.21 may have been typed as 0.210."""
    return [
        half_unit(min(max(each.places, least_places), FLOAT_PLACES)) if each.places else Fraction(0) for each in typed
    ]


def _cut_short(typed: list[Typed], radii: list[Fraction]) -> tuple[list[Fraction], list[Fraction]]:
    """The centres and radii for weights whose later digits were dropped: 0.666 is from 0.666 to just under 0.667."""
    inside = [radius * (1 - half_unit(FLOAT_PLACES)) for radius in radii]
    return [each.value + radius for each, radius in zip(typed, inside, strict=True)], inside


def _is_rounded_optimum(player: Player, worth: Fraction, weights: list[Fraction], radii: list[Fraction]) -> bool:
    """Whether some optimal mix is within its radius of each weight. Each condition on it is a column of one game."""
    if abs(sum(weights, Fraction(0)) - 1) > sum(radii) or not any(radii):
        return False
    offsets, radius = np.eye(len(weights), dtype=int) - np.array(weights), np.array(radii)
    conditions = np.hstack([player.sign * (player.payoffs - worth), radius + offsets, radius - offsets])
    return solve_fractions(conditions).value >= 0


@checks_an_answer
def best_rows(game: GameLike, against: object, answer: object) -> Verdict:
    """Check the row player's best responses: all of them.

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
    """Check the column player's best responses: all of them.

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
    given, best, results = read_moves(player, answer), player.opponent.best_responses(mix), player.opponent.results(mix)
    if extra := sorted(given.difference(best)):
        gives = f"{capital(player.name(extra[0]))} gives a payoff of {results[extra[0]]} against that strategy"
        return wrong(f"{gives}, and another {player.noun} gives {_better(player)}.")
    if not given:
        return wrong("Every strategy has at least one best response.")
    if len(given) < len(best):
        return wrong(
            f"That gives the best payoff, {results[best[0]]}, but so does another {player.noun}. List them all."
        )
    return right(f"The payoff is then {results[best[0]]}, and no {player.noun} gives {_better(player)}.")


def _authors_mix(player: Player, strategy: object) -> Mix:
    """A mistake here is in the exercise and not in the answer, so it is an error."""
    try:
        typed = read_weights(player, strategy)
    except UnreadableError as error:
        raise GameError(f"against: {error}") from None
    if negative := _negative(player, typed):
        raise GameError(f"against: {negative}")
    weights = [each.value for each in typed]
    if abs((total := sum(weights, Fraction(0))) - 1) > 1e-9:
        raise GameError(f"against: the probabilities add up to {total}, and not to 1")
    return tuple(weight / total for weight in weights)


@checks_an_answer
def maximin(game: GameLike, answer: object) -> Verdict:
    """Check the most that the row player can be sure of with one row.

    Args:
        game: Anything that `solve` takes.
        answer: The student's number.

    Example:
        >>> from gametheory.teaching import check
        >>> check.maximin([[3, 1], [0, 2]], 2)
        Not right. 2 is too high. Every row has an entry below it.
    """
    return _check_security(players(game)[0], answer)


@checks_an_answer
def minimax(game: GameLike, answer: object) -> Verdict:
    """Check the least that the column player can hold the payoff to with one column.

    Args:
        game: Anything that `solve` takes.
        answer: The student's number.

    Example:
        >>> from gametheory.teaching import check
        >>> check.minimax([[3, 1], [0, 2]], 2).is_right
        True
    """
    return _check_security(players(game)[1], answer)


def _check_security(player: Player, answer: object) -> Verdict:
    levels = [player.security(player.pure(move)) for move in player.moves]
    best, worse = (max(levels), "below") if player.is_row else (min(levels), "above")
    typed = read_number(answer, best)
    safest, verdict = player.name(levels.index(best)), typed.why_not(best)
    if typed.value == best or (typed.stands_for(best) and typed.value not in player.payoffs):
        return right(f"No entry of {safest} is {worse} {best}, and no other {player.noun} is safer.")
    if player.sign * typed.value > player.sign * best:
        return wrong(f"{verdict} Every {player.noun} has an entry {worse} it.")
    return wrong(f"{verdict} Look at the worst that can happen in {safest}.")


@checks_an_answer
def saddle_points(game: GameLike, answer: object) -> Verdict:
    """Check a list of all the saddle points.

    Args:
        game: Anything that `solve` takes.
        answer: A list of (row, column) pairs, which is empty if there are none.

    Example:
        >>> from gametheory.teaching import check
        >>> check.saddle_points([[3, 1], [0, 2]], [])
        Right. The maximin, 1, is below the minimax, 2, so there is none.
    """
    row, col = players(game)
    given, table = read_cells(row, answer), row.payoffs
    for i, j in sorted(given):
        cell = f"The {table[i, j]} in {row.name(i)} and {col.name(j)}"
        if table[i, j] > table[i].min():
            return wrong(f"{cell} is not the least in its row: {col.name(table[i].argmin())} has {table[i].min()}.")
        if table[i, j] < table[:, j].max():
            greatest = int(table[:, j].argmax())
            return wrong(f"{cell} is not the greatest in its column: {row.name(greatest)} has {table[greatest, j]}.")
    low, high, count = row.game.maximin, row.game.minimax, len(row.game.saddle_points())
    if len(given) < count and not given:
        return wrong("The maximin equals the minimax, so there is at least one.")
    if len(given) < count:
        return wrong(f"Each cell that you give is a saddle point, but you have only {len(given)} of the {count}.")
    if not given:
        return right(f"The maximin, {low}, is below the minimax, {high}, so there is none.")
    return right(f"There {low} is the least in its row and the greatest in its column, and that is so nowhere else.")


@checks_an_answer
def dominated_rows(game: GameLike, answer: object, *, weak: bool = False, mixed: bool = True) -> Verdict:
    """Check a list of all the rows that are dominated in the game as it stands, with nothing removed first.

    Args:
        game: Anything that `solve` takes.
        answer: A row, or a list of rows, which may be empty.
        weak: Whether weak dominance counts too.
        mixed: Whether a mix of rows may do the dominating.

    Example:
        >>> from gametheory.teaching import check
        >>> check.dominated_rows([[4, 0], [0, 4], [1, 1]], [])
        Not right. You have missed a row. It is strictly dominated by a mix of the others, though by none of them alone.
    """
    return _check_dominated(players(game)[0], answer, weak, mixed)


@checks_an_answer
def dominated_cols(game: GameLike, answer: object, *, weak: bool = False, mixed: bool = True) -> Verdict:
    """Check a list of all the columns that are dominated in the game as it stands, with nothing removed first.

    Args:
        game: Anything that `solve` takes.
        answer: A column, or a list of columns, which may be empty.
        weak: Whether weak dominance counts too.
        mixed: Whether a mix of columns may do the dominating.

    Example:
        >>> from gametheory.teaching import check
        >>> check.dominated_cols([[4, 0], [0, 4]], []).is_right
        True
    """
    return _check_dominated(players(game)[1], answer, weak, mixed)


def _check_dominated(player: Player, answer: object, weak: bool, mixed: bool) -> Verdict:
    given, gains = read_moves(player, answer), player.sign * player.payoffs
    found = dict(sorted(dominators(gains, weak, mixed).items()))
    dominated = "dominated" if weak else "strictly dominated"
    if extra := sorted(given - found.keys()):
        return wrong(f"{capital(player.name(extra[0]))} {_why_undominated(player, extra[0], weak, mixed)}.")
    if missed := sorted(found.keys() - given):
        if max(found[missed[0]]) == 1:
            return wrong(
                f"You have missed a {player.noun}. Compare {player.in_words(found[missed[0]])} with the others."
            )
        how = f"It is {dominated} by a mix of the others, though by none of them alone."
        return wrong(f"You have missed a {player.noun}. {how}")
    facts = [f"{capital(player.name(move))} is dominated by {player.in_words(mix)}." for move, mix in found.items()]
    return right(" ".join(facts) or f"No {player.noun} is {dominated}{'' if mixed else ' by another'}.")


def _why_undominated(player: Player, move: int, weak: bool, mixed: bool) -> str:
    gains = player.sign * player.payoffs
    if len(gains) == 1:
        return f"is the only {player.noun}"
    if not mixed and move in dominators(gains, weak, True):
        return f"is {'' if weak else 'strictly '}dominated by a mix, but by no one {player.noun}"
    if move in dominators(gains, True, True):
        return "is only weakly dominated: what beats it somewhere ties with it elsewhere"
    leads = np.delete(gains, move, axis=0) - gains[move]
    # A move that ties for the best response is not strictly dominated, but that shows nothing about weak dominance.
    if len(best_against := np.flatnonzero(leads.max(axis=0) < 0 if weak else leads.max(axis=0) <= 0)):
        return f"is not dominated: it is a best response to {player.opponent.name(best_against[0])}"
    solved = solve_fractions(leads)
    if weak and solved.value == 0:
        return "is not dominated: whatever does better somewhere does worse elsewhere"
    return f"is not dominated: it is a best response to {player.opponent.in_words(solved.col)}"
