"""The blocks in which a result says what it has to say, once for all media, and their plain text."""

import itertools
import math
import textwrap
from collections.abc import Callable, Collection, Iterable, Sequence
from fractions import Fraction
from typing import Literal, NamedTuple, TypeAlias

from numpy.typing import NDArray

from gametheory.display.labels import one_line, text_width
from gametheory.display.numerals import TEXT_FIGURES, Number, Numerals, shares

# Okabe and Ito's colours, which colour-blind readers can tell apart, and which show on white and on black.
FIRST, SECOND, NEUTRAL, VALUE = "#3B8FD0", "#E69F00", "#999999", "#009E73"
OWNERS = NEUTRAL, FIRST, SECOND
OWNER_NAMES = "neutral", "player 1", "player 2"
SERIES = FIRST, SECOND, VALUE, "#CC79A7", "#D55E00", "#56B4E9"

LETTER_WIDTH = 0.2  # in a drawing

_MOST_LINES = 12
_TIE = "\N{NO-BREAK SPACE}"  # keeps a formula on one line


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


class TextStyle(NamedTuple):
    """How text is laid out.

    Attributes:
        width: Where sentences wrap, if at all.
        indent, gap: The spaces before a table or an equation, and between columns.
        emphasis: Sets off a cell's text, given its table, line and column. Without it, marks are brackets.
    """

    width: int | None = None
    indent: int = 4
    gap: int = 2
    emphasis: Callable[[str, Table, int, int], str] | None = None


def as_text(blocks: Sequence[Block], show: Numerals | None = None, style: TextStyle | None = None) -> str:
    """The blocks as lines. Their numbers are written together, by `show` if others stand beside them."""
    show = show or Numerals(numbers_in(blocks), TEXT_FIGURES)
    return "\n".join(line for block in blocks for line in _lines(block, show, style or TextStyle()))


def grid(lines: list[list[str]]) -> list[str]:
    """Lines of text in columns, the first set to the left and the others to the right."""
    return ["  ".join(line) for line in _padded(lines, lambda j: j == 0)]


def _lines(block: Block, show: Numerals, style: TextStyle) -> list[str]:
    match block:
        case Step(title, blocks):
            return [title] * bool(title) + [line for each in blocks for line in _lines(each, show, style)]
        case Strategy(heading):
            return _lines(heading, show, style) + _strategy(block)
        case Table():
            indented = _table(block, show, style)
        case Lines(lines) | Drawing(in_words=lines):
            indented = [_written(line, show) for line in lines]
        case _:
            return _wrapped(_written(block, show, _TIE), style.width) if style.width else [_written(block, show)]
    return [(" " * style.indent + line).rstrip() for line in indented]


def _written(sentence: Sentence, show: Numerals, space: str = " ") -> str:
    def written(part: Part) -> str:
        if isinstance(part, Math):
            return part.text.replace(" ", space)
        return part if isinstance(part, str) else show(part)

    return "".join(map(written, parts_of(sentence)))


def _wrapped(text: str, width: int) -> list[str]:
    wrapper = textwrap.TextWrapper(width, break_long_words=False, break_on_hyphens=False)
    return [wrapper.fill(line).replace(_TIE, " ") for line in text.split("\n")]


def _strategy(block: Strategy) -> list[str]:
    played = support(block.weights)
    shown = played[:_MOST_LINES]
    entries = [*zip(shares(block.weights[shown]), (one_line(block.labels[k]) for k in shown), strict=True)]
    if len(played) > _MOST_LINES:
        entries.append(("", f"and {len(played) - _MOST_LINES} more"))
    return [f"{share:>7}  {label}" for share, label in entries]


def _table(table: Table, show: Numerals, style: TextStyle) -> list[str]:
    places = [*itertools.product(range(len(table.cells)), range(len(table.cells[0])))]
    texts = [[_written([part], show) for part in line] for line in table.cells]
    if table.marked and not style.emphasis:
        for i, j in places:
            texts[i][j] = f"[{texts[i][j]}]" if table.is_marked(i, j) else f"{texts[i][j]} "
    texts = _padded(texts, table.is_set_left)
    if style.emphasis:
        for i, j in places:
            texts[i][j] = style.emphasis(texts[i][j], table, i, j)
    return [(" " * style.gap).join(line) for line in texts]


def _padded(lines: list[list[str]], is_set_left: Callable[[int], bool]) -> list[list[str]]:
    widths = [max(map(text_width, column)) for column in zip(*lines, strict=True)]

    def padded(j: int, text: str) -> str:
        gap = " " * (widths[j] - text_width(text))
        return text + gap if is_set_left(j) else gap + text

    return [[padded(j, text) for j, text in enumerate(line)] for line in lines]
