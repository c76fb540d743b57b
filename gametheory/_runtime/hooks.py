"""All that a result knows of its view: that it has one. The package's root supplies these functions."""

from collections.abc import Callable, Sequence
from fractions import Fraction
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


to_html: Callable[[object], str]
replay_page: Callable[..., str]
working: Callable[..., Working]
