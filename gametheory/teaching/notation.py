"""Sentences with mathematics in them, written once for plain text and for TeX."""

import re
import string
from collections.abc import Iterable
from fractions import Fraction

from gametheory.display.blocks import Math, Part, listed

_TO_TEX = (
    (r"\((\d+)/(\d+)\)(?=[a-z(])", r"\\frac{\1}{\2}"),  # a coefficient needs its brackets only in text
    (r"(\w+)/(\w+)", r"\\frac{\1}{\2}"),
    (r"\[(.*?)\]/\[(.*?)\]", r"\\frac{\1}{\2}"),
    (r"([a-z])(\d+)", r"\1_{\2}"),
    (r"\(((?=[^()]*frac)[^()]{,100})\)", r"\\left(\1\\right)"),  # tall brackets would keep a long list on one line
    (r"\*", r"\\cdot"),
    ("<=", r"\\le"),
    (">=", r"\\ge"),
    (", ", r",\\allowbreak\\ "),
)


def maths(notation: object) -> Math:
    """A number, or a formula such as "(1/2)p1 + 2 * 3 <= [a - b]/[c + d]"."""
    tex = str(notation)
    for pattern, replacement in _TO_TEX:
        tex = re.sub(pattern, replacement, tex)
    text = re.sub(r"\[(\w+)\]", r"\1", str(notation)).replace("[", "(").replace("]", ")")
    return Math(text, tex)


def say(template: str, *values: object) -> list[Part]:
    """Fills each {} of a template in turn. What stands between dollar signs is mathematics, and so is a Fraction."""
    parts: list[Part] = []
    unused = iter(values)
    for place, piece in enumerate(template.split("$")):
        if place % 2:
            parts.append(maths(piece.format(*(next(unused) for _ in range(piece.count("{}"))))))
            continue
        for words, field, _, _ in string.Formatter().parse(piece):
            parts += [words] if field is None else [words, *_as_parts(next(unused))]
    return parts


def _as_parts(value: object) -> list[Part]:
    if isinstance(value, list):
        return value
    return [maths(value) if isinstance(value, Fraction) else value if isinstance(value, Math) else str(value)]


def series(items: list[list[Part]]) -> list[Part]:
    """Phrases with commas between them, and "and" before the last."""
    return say(listed(["{}"] * len(items)), *items)


def combination(coefficients: Iterable[Fraction], variables: Iterable[str]) -> str:
    """A sum as it is written by hand: "2p1 - p2". The variable "" makes a constant term."""
    written = ""
    for coefficient, variable in zip(coefficients, variables, strict=True):
        size = str(abs(coefficient))
        if variable:
            size = "" if size == "1" else f"({size})" if "/" in size else size
        if coefficient:
            written += f" {'-' if coefficient < 0 else '+'} {size}{variable}"
    return re.sub(r"^ \+ |^ (-) ", r"\1", written) or "0"


def bracketed(number: Fraction) -> str:
    """A number that is safe after a sign."""
    return f"({number})" if number < 0 else str(number)


def vector(numbers: Iterable[object]) -> str:
    return f"({', '.join(map(str, numbers))})"


def numbered(letter: str, moves: Iterable[int]) -> list[str]:
    return [f"{letter}{move + 1}" for move in moves]
