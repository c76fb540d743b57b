"""Settings given by name, as text."""

import ast
import inspect
from collections.abc import Callable, Iterable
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


def by_name(make: Callable[..., Made], options: dict[str, Any]) -> Made:
    """`make(**options)`, or an error that lists the names it takes."""
    known = inspect.signature(make).parameters
    for name in options:
        if name not in known:
            raise GameError(
                f"there is no setting called {name!r}; the settings are {', '.join(known) or 'none'}"
            )
    return make(**options)
