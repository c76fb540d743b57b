"""Checks for which the exercise's author gives the answer."""

import re
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import TypeVar

from gametheory.errors import GameError
from gametheory.teaching.answers import read_number, right_side
from gametheory.teaching.numerals import plain
from gametheory.teaching.verdict import UnreadableError, Verdict, checks_an_answer, right, wrong

Answer = TypeVar("Answer")


@checks_an_answer
def number(
    expected: float | Fraction | str,
    answer: object,
    *,
    within: float = 0,
    why: str = "",
    hint: str = "",
    mistakes: Mapping[float | Fraction | str, str] | None = None,
) -> Verdict:
    """Check a number.

    Args:
        expected: The right answer.
        answer: The student's.
        within: How far off it may be.
        why: What to say if it is right.
        hint: What to say if it is wrong, after "too high" or "too low".
        mistakes: What to say instead, for each wrong answer that you foresee.

    Example:
        >>> from gametheory.teaching import check
        >>> check.number(5, 9, mistakes={9: "That is every leaf, with none pruned."})
        Not right. That is every leaf, with none pruned.
    """
    truth, tolerance = _authors_number("expected", expected), _authors_number("within", within)
    if tolerance < 0:
        raise GameError(f"within must be at least 0, not {within!r}")
    if isinstance(expected, float):  # one that was computed, such as 0.1 + 0.2, is off in its last places
        tolerance = max(tolerance, abs(truth) / 10**14)
    foreseen = {_authors_number("mistakes", mistake): reason for mistake, reason in (mistakes or {}).items()}
    typed = read_number(answer, truth)

    def matches(target: Fraction) -> bool:
        return typed.stands_for(target) or abs(typed.value - target) <= tolerance

    if matches(truth):
        return right(why)
    for mistake, reason in foreseen.items():
        if matches(mistake):
            return wrong(reason)
    return wrong(f"{typed.why_not(truth)} {hint}")


def _authors_number(name: str, written: object) -> Fraction:
    """A mistake here is in the exercise and not in the answer, so it is an error."""
    try:
        value = read_number(written).value
        if value != read_number(written, near=1000 * value).value:
            raise GameError(f"{name}: the comma in {written} may or may not start the decimals; write it without one")
    except UnreadableError as error:
        raise GameError(f"{name}: {error}") from None
    return value


@checks_an_answer
def formula(expected: object, answer: object, *, why: str = "", hint: str = "") -> Verdict:
    """Check a formula. Any that is equal to the right one is right.

    Args:
        expected: The right one, as text or as a SymPy expression.
        answer: The student's.
        why: What to say if it is right.
        hint: What to say if it is wrong, after a point at which it fails.

    Example:
        >>> from gametheory.teaching import check
        >>> check.formula("2t/(t + 1)", "t")
        Not right. At t = 2 yours gives 2, which is too high.
    """
    from gametheory.teaching import expressions  # SymPy is slow to import

    truth = expressions.read_expression(expected)
    if not truth.free_symbols:
        return number(str(truth), answer, why=why, hint=hint)
    try:
        given = expressions.read_expression(right_side(plain(answer)) if isinstance(answer, str) else answer)
        difference = expressions.difference(given, truth)
    except GameError as error:
        raise UnreadableError(f"{error}.") from None
    return wrong(f"{difference} {hint}") if difference else right(why)


@checks_an_answer
def choice(expected: object, answer: object, *, why: str = "", mistakes: Mapping[object, str] | None = None) -> Verdict:
    """Check a word, a label, or yes or no. Capitals and hyphens do not matter, and True is "yes".

    Args:
        expected: The right answer.
        answer: The student's.
        why: What to say if it is right.
        mistakes: What to say for each wrong answer. Any answer but these and the right one is told the choices.

    Example:
        >>> from gametheory.teaching import check
        >>> check.choice("no", False, why="The second 3 is only a bound.")
        Right. The second 3 is only a bound.
    """
    reasons = {_word(mistake): reason for mistake, reason in (mistakes or {}).items()}
    if _word(answer) == _word(expected):
        return right(why)
    if _word(answer) in reasons:
        return wrong(reasons[_word(answer)])
    choices = {str(each).casefold() for each in (expected, *(mistakes or ()))}
    if _word(expected) in ("yes", "no"):
        choices = {"yes", "no", *reasons}
    if len(choices) > 1 and _word(answer) not in choices:
        raise UnreadableError(f"Choose from: {', '.join(sorted(choices))}.")
    return wrong(f"It is not {answer}.")


def _word(answer: object) -> str:
    """The same for "Regret matching+" and regret_matching_plus, and for False and "No, because..."."""
    word = re.sub(r"^(yes|no)[,.:;] .*", r"\1", plain(getattr(answer, "__name__", answer)).casefold())
    word = re.sub(r"(?<=[^\W\d])[-_ ]+(?=[^\W\d])", "", word.replace("+", " plus"))
    return {"true": "yes", "y": "yes", "false": "no", "n": "no"}.get(word, word)


@checks_an_answer
def that(fault: Callable[[Answer], str | None], answer: Answer, *, why: str = "") -> Verdict:
    """Check an answer of any kind, such as a game that the student built, by a test of your own.

    Args:
        fault: Takes the answer, and returns what is wrong with it, or None. If it raises an error, the answer
            could not be read.
        answer: The student's.
        why: What to say if it is right.

    Example:
        >>> import gametheory as gt
        >>> def fault(table):
        ...     return "It has a saddle point." if gt.MatrixGame(table).saddle_points() else None
        >>> gt.teaching.check.that(fault, [[1, 2], [3, 4]])
        Not right. It has a saddle point.
    """
    try:
        found = fault(answer)
    except Exception as error:  # the answer may be any object, or the student's own code
        raise UnreadableError(f"Trying it raised {type(error).__name__}: {error}") from None
    if not isinstance(found, str | None):
        raise TypeError(f"the test must return what is wrong as text, or None, not {found!r}")
    return wrong(found) if found else right(why)
