"""Blocks as HTML, and the other pieces that views are made of."""

import base64
import io
import sys
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import singledispatch
from html import escape
from typing import TYPE_CHECKING
from urllib.parse import quote

import numpy as np
from numpy.typing import ArrayLike

from gametheory import display
from gametheory.display.blocks import (
    FIRST,
    LETTER_WIDTH,
    NEUTRAL,
    OWNERS,
    SECOND,
    VALUE,
    Block,
    Drawing,
    Lines,
    Math,
    Part,
    Sentence,
    Step,
    Strategy,
    Table,
    parts_of,
)
from gametheory.display.excerpts import Side
from gametheory.display.page import Page
from gametheory.teaching.verdict import Verdict

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_DIGITS = 30  # above or below the line of a fraction that is still read as one
_WIDEST_SHRUNK = 750  # pixels
_LONGEST_WORD = 12
WRAPPED = "text-align:left;white-space:normal;overflow-wrap:anywhere;max-width:none"
_RULE = f"1px solid {NEUTRAL}"
_SIGNS = {True: ("\N{CHECK MARK}", VALUE), False: ("\N{BALLOT X}", SECOND), None: ("\N{WHITE CIRCLE}", NEUTRAL)}

_PIXELS, _MARGIN = (44, -44), 18  # for a drawing's centimetre, across and up, and around it
_ANCHORS = {"left": ("start", 0), "center": ("middle", 0.5), "right": ("end", 1)}
_ON_WHITE = "fill='black' stroke='white' stroke-width='5' stroke-linejoin='round' paint-order='stroke'"
_STROKES = {
    "thin": f"stroke='{NEUTRAL}' stroke-width='1.6'",
    "plain": f"stroke='{FIRST}' stroke-width='1.6'",
    "bold": f"stroke='{SECOND}' stroke-width='5'",
    "dashed": f"stroke='{NEUTRAL}' stroke-width='1.4' stroke-dasharray='2 3'",
} | {style: f"fill='{colour}'" for style, colour in (("MAX", FIRST), ("MIN", SECOND), ("spot", VALUE))}


@singledispatch
def view(thing: object) -> str:
    """A result shows its blocks, unless its class has registered a view of its own."""
    if not hasattr(thing, "blocks"):
        raise TypeError(f"{type(thing).__name__} has no view")
    return summary(thing.blocks())


@view.register
def _page(page: Page) -> str:
    return f'<div style="max-width:56em;line-height:1.6">{_title(page.title, "1.2em")}{as_html(page.steps)}</div>'


@view.register
def _verdict(verdict: Verdict) -> str:
    sign, colour = _SIGNS[verdict.is_right]
    said = f"<b>{sign} {verdict.headline}</b> {text(verdict.reason)}"
    return f'<div style="border-left:4px solid {colour};padding:.3em .7em">{said}</div>'


def summary(blocks: Sequence[Block], show: display.Numerals | None = None) -> str:
    """A result's blocks, of which the first is its headline."""
    show = show or display.Numerals(display.numbers_in(blocks))
    return f"<b>{as_html(blocks[:1], show)}</b>{as_html(blocks[1:], show)}"


def as_html(blocks: Sequence[Block], show: display.Numerals | None = None) -> str:
    """The blocks' numbers are written together, by `show` if others stand beside them."""
    show = show or display.Numerals(display.numbers_in(blocks))
    return "".join(_html(block, show) for block in blocks)


def _html(block: Block, show: display.Numerals) -> str:
    match block:
        case Step(title, blocks):
            return _title(title) + as_html(blocks, show)
        case Lines(lines):
            return "".join(_sentence(line, show, ".5em 0 .5em 2em", r"\displaystyle ") for line in lines)
        case Strategy():
            return _strategy(block, show)
        case Table():
            return _table(block, show)
        case Drawing():
            return _drawing(block)
    return _sentence(block, show)


def _sentence(sentence: Sentence, show: display.Numerals, margin: str = ".3em 0", style: str = "") -> str:
    words = "".join(_part(part, show, style) for part in parts_of(sentence))
    return f'<div style="margin:{margin};overflow-wrap:anywhere">{words}</div>'


def _strategy(block: Strategy, show: display.Numerals) -> str:
    side = Side(block.player, block.labels, block.weights)
    lines, whole = [], display.Names(side.labels, side.player, sys.maxsize, side.shown)
    fractions = display.Numerals(side.played[k] for k in side.shares)
    for k, percentage in side.shares.items():
        weight = side.played[k]
        share = number(weight, fractions) if isinstance(weight, Fraction) else percentage
        bar = f'<div style="width:{float(weight):.0%};height:10px;background:{OWNERS[side.player]}"></div>'
        lines.append([cell(share), cell(bar, "width:100px;min-width:40px"), cell(text(whole[k]), WRAPPED)])
    more = _html(f"and {side.left_out:,} more", show) if side.left_out else ""
    return _html(block.heading, show) + table(lines) + more


def _table(block: Table, show: display.Numerals) -> str:
    def styled(part: Part, i: int, j: int) -> str:
        styles = {
            f"border-top:{_RULE}": i == 1 or block.is_margin(i, 0),
            f"border-left:{_RULE}": j == 1 or block.is_margin(0, j),
            f"background:{VALUE}44;border:2px solid {VALUE}": block.is_marked(i, j),
            "font-weight:bold": i == 0 or j == 0,
            _wrapping(part): isinstance(part, str) and (i == 0 or j == 0),
        }
        return cell(_part(part, show, r"\displaystyle "), ";".join(style for style in styles if styles[style]))

    lines = ([styled(part, i, j) for j, part in enumerate(line)] for i, line in enumerate(block.cells))
    return f'<div style="margin:.5em 0 .5em 2em">{table(lines)}</div>'


def _drawing(drawing: Drawing) -> str:
    shapes, corners = "", [point for stroke in drawing.strokes for point in stroke.points]
    for points, style in drawing.strokes:
        shapes += f"<polyline points='{svg_points(np.multiply(points, _PIXELS))}' {_STROKES[style]}/>"
    for (x, y), words, align in drawing.captions:
        width = LETTER_WIDTH * display.text_width(words)
        corners += [(x - width * _ANCHORS[align][1], y), (x + width * (1 - _ANCHORS[align][1]), y)]
        left, top = np.multiply((x, y), _PIXELS)
        place = f"x='{left:.1f}' y='{top + 5:.1f}' text-anchor='{_ANCHORS[align][0]}'"
        shapes += f"<text {place} {_ON_WHITE}>{escape(words)}</text>"
    pixels = np.multiply(corners, _PIXELS)
    size = (np.ptp(pixels, axis=0) + 2 * _MARGIN).astype(int)
    shapes = f"<g transform='translate({svg_points([_MARGIN - pixels.min(axis=0)])})'>{shapes}</g>"
    defaults = "fill='none' font-family='sans-serif' font-size='14'"
    return _scrolling(svg_image(shapes, size, drawing.description, defaults, f"background:white{_least(size[0])}"))


def _title(title: str, size: str = "1em") -> str:
    """Not an HTML heading, which would enter the notebook's table of contents."""
    return f'<div style="margin:.9em 0 .3em;font-size:{size}"><b>{text(title)}</b></div>' if title else ""


def _part(part: Part, show: display.Numerals, style: str) -> str:
    """MathJax is let in here alone, so that it never meets a user's label."""
    if not isinstance(part, Math):
        return text(part) if isinstance(part, str) else number(part, show)
    tex = part.tex.replace(r"\allowbreak", "")  # MathJax 3 would print it, in red
    return rf'<span class="tex2jax_process mathjax_process">\({style}{escape(tex)}\)</span>'


def text(label: object) -> str:
    """A user's text, as text. The spans keep dollar signs apart, so that they never pair up as mathematics."""
    return escape(str(label)).replace("$", "<span>$</span>")


def number(value: float | Fraction, show: display.Numerals) -> str:
    if isinstance(value, Fraction) and value.denominator > 1:
        if max(abs(value.numerator), value.denominator) >= 10**_MOST_DIGITS:
            return f"\N{ALMOST EQUAL TO}{_signed(show.decimal(value))}"
        sign = "\N{MINUS SIGN}" if value < 0 else ""
        return f"{sign}<sup>{abs(value.numerator)}</sup>&frasl;<sub>{value.denominator}</sub>"
    return _signed(show(value))


def _signed(digits: str) -> str:
    return digits.replace("-", "\N{MINUS SIGN}")


def table(rows: Iterable[Iterable[str]]) -> str:
    body = "".join(f"<tr>{''.join(row)}</tr>" for row in rows)
    style = "margin:0 0 .4em;width:auto;table-layout:auto"
    return _scrolling(f'<table style="{style}">{body}</table>')


def cell(html: str, style: str = "") -> str:
    """Unless the style says so it never wraps, since a number on two lines reads as two."""
    return f'<td style="white-space:nowrap;{style}">{html}</td>'


def heading(label: object) -> str:
    return f'<th style="{_wrapping(label)}">{text(label)}</th>'


def _wrapping(label: object) -> str:
    """A heading takes more lines before it pushes a column out of sight. Only a long word is broken."""
    if max(map(display.text_width, str(label).split()), default=0) > _LONGEST_WORD:
        return "white-space:normal;overflow-wrap:anywhere;min-width:5em"
    return "white-space:normal;word-break:keep-all"


def svg_points(points: ArrayLike) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in np.asarray(points))


def svg_image(shapes: str, size: Iterable[int], description: str, defaults: str, style: str = "") -> str:
    """As an image, SVG survives in a notebook that is not yet trusted. `defaults` are attributes for all the shapes."""
    width, height = size
    box = f"viewBox='0 0 {width} {height}' width='{width}' height='{height}'"
    source = quote(f"<svg xmlns='http://www.w3.org/2000/svg' {box} {defaults}>{shapes}</svg>", safe=" '=/:,")
    return (
        f'<img alt="{escape(description)}" src="data:image/svg+xml,{source}" style="max-width:100%;margin:0;{style}">'
    )


def image(draw: Callable[["Axes"], object], size: tuple[float, float], description: str) -> str:
    """What `draw(ax)` draws. It has its own background, so it reads on any theme."""
    from gametheory.plot.style import page_figure, set_fonts

    figure, picture = page_figure(size), io.BytesIO()
    draw(figure.add_subplot())
    set_fonts(figure)
    figure.savefig(picture, format="png", dpi=100, metadata={"Software": None})
    data = base64.b64encode(picture.getvalue()).decode()
    style = f"max-width:100%{_least(100 * figure.get_figwidth())}"
    return _scrolling(f'<img alt="{escape(description)}" src="data:image/png;base64,{data}" style="{style}">')


def _least(width: float) -> str:
    """A picture shrinks to fit a narrow window, but a wide one, such as a large tree, only as far as it can be read."""
    return f";min-width:{0.55 * width:.0f}px" if width > _WIDEST_SHRUNK else ""


def _scrolling(html: str) -> str:
    """It scrolls by itself in a narrow window, so that the text around it stays in view."""
    return f'<div style="overflow-x:auto">{html}</div>'
