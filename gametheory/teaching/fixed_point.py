"""A game whose cells lead only back to itself, solved exactly: V is the value of a matrix that has V in it."""

from collections.abc import Iterator

import numpy as np
import sympy

from gametheory.display.blocks import Block, Lines, Math, Part, Step
from gametheory.matrix.types import Exact
from gametheory.teaching.expressions import as_math
from gametheory.teaching.parameters import Piece, parametric
from gametheory.teaching.steps import maths, say, vector

_V = sympy.Symbol("V")
_DIGITS, _ROUNDING = 60, sympy.Rational(1, 10**40)  # irrational numbers are compared by their digits


def solve_exactly(name: str, rewards: Exact, weights: Exact) -> tuple[sympy.Expr, list[Step]]:
    """V and the steps. A cell pays its reward, and leads back with its weight. One that surely does so pays nothing.

    Of the equation's solutions, V is the one that is nearest to 0 (Everett, 1957).
    """
    solutions = [(root, piece) for piece in parametric(rewards + weights * _V).pieces for root in _solutions(piece)]
    value = min((root for root, _ in solutions), key=lambda root: abs(root.evalf(_DIGITS)))
    meeting = [piece for root, piece in solutions if root == value]
    piece = meeting[0] if value > 0 else meeting[-1]  # the one on the side of 0

    blocks: list[Block] = [
        say("With one game, the equation can be solved exactly. Put $V$ in place of {}.", name),
        say("For {}, the matrix has the value {}.", _where(piece), as_math(piece.value)),
    ]
    equation = _equation(piece)
    if roots := list(dict.fromkeys(equation.real_roots())):
        found = say(" or ".join(["$V =$ {}"] * len(roots)), *map(_number, roots))
        blocks.append(say("Set that equal to $V$. Then {} $= 0$, so {}.", as_math(equation.as_expr()), found))
    if any(root != value for root, _ in solutions):
        template = "More than one number solves the equation. Endless play pays 0, so $V$ is the nearest to 0: {}."
        blocks.append(say(template, _number(value)))
    elif roots[1:]:
        blocks.append(say("Only {} is in that range.", _number(value)))
    return value, [Step("Solve the equation", blocks), _answer(weights, value, piece)]


def _equation(piece: Piece) -> sympy.Poly:
    """The polynomial that is 0 where the matrix has the value V, in whole numbers."""
    numerator, _ = sympy.fraction(sympy.cancel(piece.value - _V))
    polynomial = sympy.Poly(numerator, _V).clear_denoms(convert=True)[1].primitive()[1]
    return -polynomial if polynomial.LC() < 0 else polynomial


def _solutions(piece: Piece) -> Iterator[sympy.Expr]:
    """Those in the piece. If all of it solves the equation, then its ends and 0."""
    equation, low, high = _equation(piece), piece.low.evalf(_DIGITS), piece.high.evalf(_DIGITS)
    for point in (piece.low, sympy.S.Zero, piece.high) if equation.is_zero else equation.real_roots():
        if point.is_finite and low - _ROUNDING <= point.evalf(_DIGITS) <= high + _ROUNDING:
            yield point


def _where(piece: Piece) -> list[Part]:
    if piece.low.is_finite and piece.high.is_finite:
        return say("{} $<= V <=$ {}", _number(piece.low), _number(piece.high))
    if piece.low.is_finite:
        return say("$V >=$ {}", _number(piece.low))
    return say("$V <=$ {}", _number(piece.high)) if piece.high.is_finite else say("every $V$")


def _number(number: sympy.Expr) -> Math:
    """A root of a cubic or worse has no form that helps."""
    return maths(_decimal(number)) if number.has(sympy.CRootOf) else as_math(number)


def _decimal(number: sympy.Expr) -> str:
    return str(number) if number.is_Rational else f"{float(number):z.4f}"


def _answer(weights: Exact, value: sympy.Expr, piece: Piece) -> Step:
    is_surd = not value.is_Rational and not value.has(sympy.CRootOf)
    lines = [say("$V =$ {}{}", _number(value), say(", or about ${}$", _decimal(value)) if is_surd else "")]
    blocks: list[Block] = [say("Each player uses one mix every time, from the matrix with $V$ in it."), Lines(lines)]
    sides = ("row", "p", piece.row, weights, 1), ("column", "q", piece.col, weights.T, -1)
    for noun, letter, formulas, goes_on, sign in sides:
        mix = [each.subs(_V, value if value.is_Rational else value.evalf(_DIGITS)) for each in formulas]
        can_stall = any(chance > 1 - _ROUNDING for chance in np.array(mix) @ goes_on)
        if not (can_stall and sign * value > 0):
            lines.append(say("${} = {}$", letter, vector(map(_decimal, mix))))
            continue
        template = (
            "The {} player must see that play ends. That matrix gives ${} = {}$, against which the opponent can go on "
            "for ever, and get 0. To be sure of any $u$ that is just short of $V$, use the matrix with $u$ in it: "
            "${} =$ {}."
        )
        near = as_math(tuple(each.subs(_V, sympy.Symbol("u")) for each in formulas))
        blocks.append(say(template, noun, letter, vector(map(_decimal, mix)), letter, near))
    return Step("The answer", blocks)
