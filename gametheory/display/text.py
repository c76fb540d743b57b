"""Blocks as plain text."""

import textwrap
from collections.abc import Callable, Iterable, Sequence
from functools import singledispatch
from typing import NamedTuple

from gametheory.display.blocks import (
    Block,
    Drawing,
    Lines,
    Math,
    Part,
    Sentence,
    Step,
    Strategy,
    Table,
    numbers_in,
    parts_of,
    support,
)
from gametheory.display.labels import one_line, text_width
from gametheory.display.numerals import TEXT_FIGURES, Numerals, shares

_MOST_LINES = 12
_TIE = "\N{NO-BREAK SPACE}"  # keeps a formula on one line


class TextStyle(NamedTuple):
    """How text is laid out.

    Attributes:
        width: Where sentences wrap, if at all.
        indent, gap: The spaces before a table or an equation, and between columns.
        emphasis: Sets off a table's cell, given its role: "heading", "marked" or "margin". Else marks are brackets.
    """

    width: int | None = None
    indent: int = 4
    gap: int = 2
    emphasis: Callable[[str, str], str] | None = None


def as_text(blocks: Sequence[Block], show: Numerals | None = None, style: TextStyle | None = None) -> str:
    """The blocks as lines. Their numbers are written together, by `show` if others stand beside them."""
    show = show or Numerals(numbers_in(blocks), TEXT_FIGURES)
    return "\n".join(line for block in blocks for line in _lines(block, show, style or TextStyle()))


def grid(lines: Sequence[Sequence[str]]) -> list[str]:
    """Lines of text in columns, the first set to the left and the others to the right."""
    return ["  ".join(line) for line in _padded(lines, lambda j: j == 0)]


@singledispatch
def _lines(block: Block, show: Numerals, style: TextStyle) -> list[str]:
    raise TypeError(f"{block!r} is not a block")


@_lines.register(str)
@_lines.register(list)
def _sentence(sentence: Sentence, show: Numerals, style: TextStyle) -> list[str]:
    if style.width is None:
        return [_written(sentence, show)]
    lines = []
    for line in _written(sentence, show, _TIE).split("\n"):
        lines += textwrap.wrap(line, style.width, break_long_words=False, break_on_hyphens=False) or [""]
    return [line.replace(_TIE, " ") for line in lines]


@_lines.register(Lines)
def _equations(block: Lines, show: Numerals, style: TextStyle) -> list[str]:
    return _indented((_written(line, show) for line in block.lines), style)


@_lines.register(Strategy)
def _strategy(block: Strategy, show: Numerals, style: TextStyle) -> list[str]:
    played = support(block.weights)
    shown = played[:_MOST_LINES]
    entries = [*zip(shares(block.weights[shown]), (one_line(block.labels[k]) for k in shown), strict=True)]
    if len(played) > _MOST_LINES:
        entries.append(("", f"and {len(played) - _MOST_LINES} more"))
    return [*_lines(block.heading, show, style), *(f"{share:>7}  {label}" for share, label in entries)]


@_lines.register(Table)
def _table(table: Table, show: Numerals, style: TextStyle) -> list[str]:
    def written(i: int, j: int) -> str:
        text = _written([table.cells[i][j]], show)
        if style.emphasis or not table.marked:
            return text
        return f"[{text}]" if table.is_marked(i, j) else f"{text} "

    def emphasised(text: str, i: int, j: int) -> str:
        roles = {"heading": i == 0, "marked": table.is_marked(i, j), "margin": table.is_margin(i, j)}
        role = next(filter(roles.get, roles), None)
        return style.emphasis(text, role) if style.emphasis and role else text

    cells = _padded(
        [[written(i, j) for j in range(len(line))] for i, line in enumerate(table.cells)], table.is_set_left
    )
    lines = ([emphasised(text, i, j) for j, text in enumerate(line)] for i, line in enumerate(cells))
    return _indented(map((" " * style.gap).join, lines), style)


@_lines.register(Drawing)
def _drawing(drawing: Drawing, show: Numerals, style: TextStyle) -> list[str]:
    return _indented(drawing.in_words, style)


@_lines.register(Step)
def _step(step: Step, show: Numerals, style: TextStyle) -> list[str]:
    lines = [line for block in step.blocks for line in _lines(block, show, style)]
    return [step.title, *lines] if step.title else lines


def _written(sentence: Sentence, show: Numerals, space: str = " ") -> str:
    def written(part: Part) -> str:
        if isinstance(part, Math):
            return part.text.replace(" ", space)
        return part if isinstance(part, str) else show(part)

    return "".join(map(written, parts_of(sentence)))


def _indented(lines: Iterable[str], style: TextStyle) -> list[str]:
    return [(" " * style.indent + line).rstrip() for line in lines]


def _padded(lines: Sequence[Sequence[str]], is_set_left: Callable[[int], bool]) -> list[tuple[str, ...]]:
    columns = []
    for j, column in enumerate(zip(*lines, strict=True)):
        width, is_left = max(map(text_width, column)), is_set_left(j)
        gaps = (" " * (width - text_width(cell)) for cell in column)
        columns.append([cell + gap if is_left else gap + cell for cell, gap in zip(column, gaps, strict=True)])
    return list(zip(*columns, strict=True))
