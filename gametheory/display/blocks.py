"""The blocks in which a result says what it has to say, once for all media."""

import math
from collections.abc import Collection, Iterable, Sequence
from fractions import Fraction
from typing import Literal, NamedTuple, TypeAlias

from numpy.typing import NDArray

from gametheory.display.numerals import Number

LETTER_WIDTH = 0.2  # in a drawing


class Math(NamedTuple):
    """A formula, in plain text and in TeX."""

    text: str
    tex: str


Part: TypeAlias = str | Math | Number  # a str is always text, so a user's label is never read as mathematics
Sentence: TypeAlias = str | list[Part]
Point: TypeAlias = tuple[float, float]  # in centimetres, with y upwards


class Lines(NamedTuple):
    """Equations and the like, indented, one to a line."""

    lines: Sequence[Sentence]


class Strategy(NamedTuple):
    """One player's mixed strategy, under a heading."""

    heading: Sentence
    player: int
    labels: Sequence[object]
    weights: NDArray  # of floats or Fractions


class Table(NamedTuple):
    """The first line and column are headings. `margins` counts the last lines and columns that are ruled off."""

    cells: list[list[Part]]
    marked: Collection[tuple[int, int]] = ()  # counted from 0, without the headings
    margins: tuple[int, int] = (0, 0)

    def is_marked(self, i: int, j: int) -> bool:
        return (i - 1, j - 1) in self.marked

    def is_margin(self, i: int, j: int) -> bool:
        return i >= len(self.cells) - self.margins[0] or j >= len(self.cells[0]) - self.margins[1]

    def is_set_left(self, j: int) -> bool:
        """Words are set to the left of their column, and numbers to the right."""
        return j == 0 or all(isinstance(line[j], str) for line in self.cells)


class Stroke(NamedTuple):
    """A path. One in the style "MAX", "MIN" or "spot" is closed and filled."""

    points: list[Point]
    style: str  # one of those, or "thin", "plain", "bold" or "dashed"

    @staticmethod
    def around(centre: Point, radius: float, style: str) -> "Stroke":
        """A triangle that points up for "MAX" and down for "MIN", or a round "spot"."""
        sides, radius = 16 if style == "spot" else 3, -radius if style == "MIN" else radius
        angles = (2 * math.pi * k / sides for k in range(sides + 1))
        return Stroke([(centre[0] + radius * math.sin(a), centre[1] + radius * math.cos(a)) for a in angles], style)


class Caption(NamedTuple):
    at: Point
    text: str
    align: Literal["left", "center", "right"] = "center"


class Drawing(NamedTuple):
    """A picture. Plain text shows `in_words` instead."""

    description: str
    strokes: list[Stroke]
    captions: list[Caption]
    in_words: Sequence[str] = ()


class Step(NamedTuple):
    """Blocks under a title, which may be empty."""

    title: str
    blocks: list["Block"]


Block: TypeAlias = Sentence | Lines | Strategy | Table | Drawing | Step


def parts_of(sentence: Sentence) -> list[Part]:
    return [sentence] if isinstance(sentence, str) else sentence


def numbers_in(blocks: Iterable[Block]) -> list[Number]:
    """The numbers that are seen together, and so are written by one `Numerals`."""
    numbers = []
    for block in blocks:
        match block:
            case list():
                numbers += [part for part in block if not isinstance(part, str | Math)]
            case Strategy(heading):
                numbers += numbers_in([heading])
            case Lines(inner) | Table(inner) | Step(_, inner):
                numbers += numbers_in(inner)
    return numbers


def support(weights: NDArray) -> list[int]:
    """The indices of the moves that are played, the likeliest first."""
    least = 0 if isinstance(weights[0], Fraction) else 1e-14  # less than this is rounding
    return sorted((weights > least).nonzero()[0].tolist(), key=lambda k: -weights[k])


def listed(items: Iterable[object]) -> str:
    """Items as they are said: "1, 4 and 7"."""
    *most, last = map(str, items)
    return f"{', '.join(most)} and {last}" if most else last
