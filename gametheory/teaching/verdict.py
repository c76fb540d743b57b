"""What a check says of an answer."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import ParamSpec

from gametheory import display
from gametheory.errors import GameError

Arguments = ParamSpec("Arguments")


class UnreadableError(GameError):
    """An answer that is not of the form asked for. From a check, the student hears why, and gets no traceback."""


@dataclass(frozen=True, repr=False)
class Verdict:
    """What a check says. It is true only if the answer is right.

    Attributes:
        is_right: True, False, or None if there is no answer yet or it cannot be read.
        reason: Why.
        is_readable: False if the answer is not of the form asked for.
    """

    is_right: bool | None
    reason: str
    is_readable: bool = True

    _repr_html_ = display.notebook_view

    @property
    def headline(self) -> str:
        if not self.is_readable:
            return "Could not read your answer."
        return {True: "Right.", False: "Not right.", None: "Not attempted yet."}[self.is_right]

    def __bool__(self) -> bool:
        return bool(self.is_right)

    def __repr__(self) -> str:
        return f"{self.headline} {self.reason}".rstrip()


def right(reason: str) -> Verdict:
    return Verdict(True, reason)


def wrong(reason: str) -> Verdict:
    return Verdict(False, reason.rstrip())


def checks_an_answer(check: Callable[Arguments, Verdict]) -> Callable[Arguments, Verdict]:
    """Gives a verdict, and not an error, when the argument `answer` is blank or cannot be read."""

    @functools.wraps(check)
    def checked(*args: Arguments.args, **keywords: Arguments.kwargs) -> Verdict:
        if _is_blank(inspect.signature(check).bind(*args, **keywords).arguments["answer"]):
            return Verdict(None, "Fill in your answer, and run the cell again.")
        try:
            return check(*args, **keywords)
        except UnreadableError as error:
            return Verdict(None, str(error), is_readable=False)

    return checked


def _is_blank(answer: object) -> bool:
    """Whether the answer, or a part of it, is still the placeholder."""
    if isinstance(answer, list | tuple | dict):
        return any(map(_is_blank, answer.values() if isinstance(answer, dict) else answer))
    return answer is None or answer is ... or (isinstance(answer, str) and answer.strip() in ("", "..."))
