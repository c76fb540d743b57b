"""The only calls that go up the layers: a result asks for its view, or its working. Each loads on first use."""

from collections.abc import Sequence
from fractions import Fraction
from importlib import import_module
from typing import Protocol


class Working(Protocol):
    """What the packages below `teaching` know of its `Working`."""

    @property
    def value(self) -> Fraction | None: ...
    @property
    def row(self) -> Sequence[Fraction] | None: ...
    @property
    def col(self) -> Sequence[Fraction] | None: ...
    @property
    def steps(self) -> Sequence[object]: ...
    def to_latex(self, *, standalone: bool = True) -> str: ...


def notebook_view(thing: object) -> str:
    """Serves as the `_repr_html_` of each class that has a view."""
    return import_module("gametheory.views").to_html(thing)


def replay_page(replay: object) -> str:
    return import_module("gametheory.views.matches").replay_page(replay)


def working(game: object, method: str) -> Working:
    return import_module("gametheory.teaching").working(game, method)
