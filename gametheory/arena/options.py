"""Settings given by name, as text."""

import ast
import inspect
import re
from collections.abc import Callable, Collection, Iterable
from typing import Any, TypeVar

from gametheory.errors import GameError

Made = TypeVar("Made")


def parse_options(pairs: Iterable[str]) -> dict[str, Any]:
    """Each "name=value" as an entry. A value is a Python literal if it reads as one, and text if not."""
    options = {}
    for pair in pairs:
        name, equals, text = map(str.strip, pair.partition("="))
        if not equals:
            raise GameError(f"a setting is written NAME=VALUE, not {pair!r}")
        try:
            options[name] = ast.literal_eval({"true": "True", "false": "False"}.get(text, text))
        except (ValueError, SyntaxError):
            options[name] = text
    return options


def split_options(text: str) -> list[str]:
    """Split at the commas that come before a name, so that 'a=1,b=2,0' gives b a pair."""
    return re.split(r",(?=\s*\w+\s*=)", text) if text else []


def check_names(options: Iterable[str], known: Collection[str]) -> None:
    for name in options:
        if name not in known:
            raise GameError(f"there is no setting called {name!r}; the settings are {', '.join(known) or 'none'}")


def by_name(make: Callable[..., Made], options: dict[str, Any]) -> Made:
    """`make(**options)`, or an error that lists the names it takes."""
    check_names(options, inspect.signature(make).parameters)
    return make(**options)
