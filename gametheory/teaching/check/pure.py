"""Checks on pure strategies: security levels, saddle points and dominance."""

import numpy as np

from gametheory.matrix.conversion import GameLike
from gametheory.matrix.dominance import dominators
from gametheory.matrix.equilibria import solve_fractions
from gametheory.teaching.answers import read_cells, read_moves, read_number
from gametheory.teaching.check.free import too_high_or_low
from gametheory.teaching.players import Player, capital, players
from gametheory.teaching.verdict import Verdict, checks_an_answer, right, wrong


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
    typed, levels = read_number(answer), [player.security(player.pure(move)) for move in player.moves]
    best, worse = (max(levels), "below") if player.is_row else (min(levels), "above")
    safest, verdict = player.name(levels.index(best)), too_high_or_low(typed, best)
    if typed.stands_for(best):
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
        Not right. You have missed a row. It is dominated by a mix of the others, though by none of them alone.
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
    if extra := sorted(given - found.keys()):
        return wrong(f"{capital(player.name(extra[0]))} {_why_undominated(player, extra[0], mixed)}.")
    if missed := sorted(found.keys() - given):
        if max(found[missed[0]]) == 1:
            return wrong(
                f"You have missed a {player.noun}. Compare {player.in_words(found[missed[0]])} with the others."
            )
        how = "It is dominated by a mix of the others, though by none of them alone."
        return wrong(f"You have missed a {player.noun}. {how}")
    facts = [f"{capital(player.name(move))} is dominated by {player.in_words(mix)}." for move, mix in found.items()]
    return right(" ".join(facts) or f"No {player.noun} is dominated.")


def _why_undominated(player: Player, move: int, mixed: bool) -> str:
    gains = player.sign * player.payoffs
    if len(gains) == 1:
        return f"is the only {player.noun}"
    if move in dominators(gains, True, mixed):
        return "is only weakly dominated: what beats it somewhere ties with it elsewhere"
    if len(best_against := np.flatnonzero(gains[move] == gains.max(axis=0))):
        return f"is not dominated: it is a best reply to {player.opponent.name(best_against[0])}"
    leads = solve_fractions(np.delete(gains, move, axis=0) - gains[move])
    if leads.value > 0:
        return f"is dominated by a mix, but by no one {player.noun}"
    return f"is not dominated: it is a best reply to {player.opponent.in_words(leads.col)}"
