"""What results say, as blocks that suit any medium, and those blocks as plain text."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from numpy.typing import NDArray

from gametheory._runtime import hooks
from gametheory.display.labels import one_line, text_width
from gametheory.display.numerals import TEXT_FIGURES, Number, Numerals, shares

Sentence: TypeAlias = str | list[str | Number]  # in a list, each medium sets the numbers its own way

_MOST_LINES = 12


class Strategy(NamedTuple):
    """One player's mixed strategy, under a heading."""

    heading: Sentence
    player: int
    labels: Sequence[object]
    weights: NDArray  # of floats or Fractions


Block: TypeAlias = Sentence | Strategy


def notebook_view(thing: object) -> str:
    """Serves as the `_repr_html_` of each class that has a view."""
    return hooks.to_html(thing)


def numbers_in(blocks: Iterable[Block]) -> list[Number]:
    sentences = (block.heading if isinstance(block, Strategy) else block for block in blocks)
    return [part for parts in sentences if isinstance(parts, list) for part in parts if not isinstance(part, str)]


def as_text(blocks: Sequence[Block], show: Numerals | None = None) -> str:
    """The blocks as lines. Their numbers are written together, by `show` if others stand beside them."""
    show = show or Numerals(numbers_in(blocks), TEXT_FIGURES)
    lines = []
    for block in blocks:
        if isinstance(block, Strategy):
            lines += [as_text([block.heading], show), *mix(block.labels, block.weights)]
        elif isinstance(block, list):
            lines.append("".join(part if isinstance(part, str) else show(part) for part in block))
        else:
            lines.append(block)
    return "\n".join(lines)


def mix(labels: Sequence[object], weights: NDArray) -> list[str]:
    """A line for each move that a mixed strategy plays, the likeliest first."""
    played = support(weights)
    shown = played[:_MOST_LINES]
    lines = [f"{text:>7}  {one_line(labels[k])}" for k, text in zip(shown, shares(weights[shown]), strict=True)]
    if len(played) > _MOST_LINES:
        lines.append(f"{'':7}  and {len(played) - _MOST_LINES} more")
    return lines


def grid(lines: Sequence[Sequence[str]]) -> list[str]:
    """A table as text, with its first column set to the left and the others to the right."""
    widths = [max(map(text_width, column)) for column in zip(*lines, strict=True)]
    rows = []
    for line in lines:
        gaps = [" " * (width - text_width(cell)) for cell, width in zip(line, widths, strict=True)]
        rest = (gap + cell for gap, cell in zip(gaps[1:], line[1:], strict=True))
        rows.append("  ".join([line[0] + gaps[0], *rest]))
    return rows


def support(weights: NDArray) -> list[int]:
    """The indices of the moves that are played, the likeliest first."""
    least = 0 if isinstance(weights[0], Fraction) else 1e-14  # less than this is rounding
    return sorted((weights > least).nonzero()[0].tolist(), key=lambda k: -weights[k])


def listed(items: Iterable[object]) -> str:
    """Items as they are said: "1, 4 and 7"."""
    *most, last = map(str, items)
    return f"{', '.join(most)} and {last}" if most else last
