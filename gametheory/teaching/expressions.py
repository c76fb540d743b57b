"""Formulas in a parameter: read from what people type, and written as mathematics."""

import itertools
import re
import unicodedata
from collections import deque
from fractions import Fraction

import sympy
from sympy.printing.pretty.pretty_symbology import greek_unicode

from gametheory import display
from gametheory.display.blocks import Math
from gametheory.errors import GameError, LimitError
from gametheory.matrix.payoffs import to_fraction
from gametheory.teaching.numerals import ROUND_BRACKETS, plain, readings

MAX_POWER = 12
MAX_LENGTH = 1_000

_POINTS = 200
_MAX_BITS = 10_000
_BITS_OF_A_LETTER = 30
_GREEK = {letter: word for word, letter in greek_unicode.items()}
_FUNCTIONS = {"sqrt": sympy.sqrt, "ln": sympy.log, "log": sympy.log}
_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻"
_SIGNS = str.maketrans("\N{MULTIPLICATION SIGN}·⋅÷", "***/") | ROUND_BRACKETS | {ord("√"): " sqrt "}
_FRACTION_SIGNS = "¼-¾⅐-⅞"
_NUMERAL = rf"(?:\d+ ?)?[{_FRACTION_SIGNS}]|\d+ \d+ ?/ ?\d+|\.?\d(?:[\d.]|[,' ](?=\d))*(?:[eE][-+]?\d+)?(?: ?%)?"
_NAME = rf"[^\W\d_][^\W_{_FRACTION_SIGNS}]*"


def read_expression(written: object) -> sympy.Expr:
    """A formula, from a number, SymPy, or text such as "2t/(t + 1)"."""
    if isinstance(written, str):
        expression = _Parser(written).formula()
    elif isinstance(written, sympy.Expr):
        expression = written.xreplace(
            {each: sympy.Rational(to_fraction(float(each))) for each in written.atoms(sympy.Float)}
        )
    else:
        return sympy.Rational(to_fraction(written))
    for power in expression.atoms(sympy.Pow):
        if power.exp.is_Rational and abs(power.exp) > MAX_POWER:
            raise LimitError(f"powers are limited to {MAX_POWER}, and {written} has {power.exp}")
    return expression


def read_ratio(written: object) -> sympy.Expr:
    """A formula that is a ratio of polynomials with rational coefficients."""
    expression = read_expression(written)
    for part in sympy.preorder_traversal(expression):
        if not (
            part.is_Rational or part.is_Symbol or part.is_Add or part.is_Mul or (part.is_Pow and part.exp.is_Integer)
        ):
            raise GameError(f"{written} is not a polynomial, or a ratio of two, with rational coefficients")
    return expression


def read_constant(text: str) -> tuple[Fraction, bool]:
    """The value of a formula such as "5 sqrt(2)/2", and whether that is exact."""
    constants = {sympy.Symbol("pi"): sympy.pi, sympy.Symbol("π"): sympy.pi, sympy.Symbol("e"): sympy.E}
    expression = read_expression(text).xreplace(constants)
    if not (expression.is_number and expression.is_real):
        raise GameError(f"{text[:40]!r} is not a real number")
    return to_fraction(str(expression if expression.is_Rational else expression.evalf(30))), expression.is_Rational


class _Parser:
    """SymPy's own parser runs the text as Python, multiplies 2 by 1/2 in "2 1/2", and works out any power."""

    def __init__(self, text: str) -> None:
        if len(text) > MAX_LENGTH:
            raise LimitError(f"a formula is limited to {MAX_LENGTH:,} characters")
        self.unreadable = GameError(f'{text[:40]!r} cannot be read as a formula such as "2t/(t + 1)" or "1 - t^2"')
        text = re.sub(r"\\[dt]?frac\{([^{}]*)\}\{([^{}]*)\}", r"((\1)/(\2))", text)
        text = re.sub(r"\\(cdot|times)", "*", text).replace("\\sqrt", " sqrt")
        text = re.sub(f"[{_SUPERSCRIPTS}]+", lambda run: f"^({unicodedata.normalize('NFKC', run[0])})", text)
        text = plain(text).translate(_SIGNS).replace("**", "^")
        self.tokens = deque([*re.findall(rf"{_NUMERAL}|{_NAME}|\S", text), ""])

    def formula(self) -> sympy.Expr:
        try:
            expression = self._sum()
        except RecursionError:
            raise self.unreadable from None
        if self.tokens[0]:
            raise self.unreadable
        return expression

    def _takes(self, sign: str) -> bool:
        return self.tokens[0] == sign and bool(self.tokens.popleft())

    def _sum(self) -> sympy.Expr:
        total = self._product()
        while self.tokens[0] in ("+", "-"):
            total += self._product()
        return total

    def _product(self) -> sympy.Expr:
        product = self._factor()
        while True:
            if self._takes("/"):
                product /= self._factor()
            elif self._takes("*") or self.tokens[0] == "(" or self.tokens[0][:1].isalnum():
                product *= self._factor()
            else:
                return product

    def _factor(self) -> sympy.Expr:
        if self._takes("-"):
            return -self._factor()
        if self._takes("+"):
            return self._factor()
        base = self._atom()
        if not self._takes("^"):
            return base
        exponent = self._factor()
        if not exponent.is_Rational or exponent.q > MAX_POWER:
            raise self.unreadable
        if abs(exponent) * _bits(base) > _MAX_BITS:
            raise LimitError(f"powers are limited to {MAX_POWER}, and a power of a number to about 3,000 digits")
        return base**exponent

    def _atom(self) -> sympy.Expr:
        if self._takes("("):
            inside = self._sum()
            if self._takes(")"):
                return inside
        elif re.fullmatch(_NUMERAL, self.tokens[0]):
            number, *others = readings(self.tokens.popleft())
            if others:
                raise GameError(f"the comma in {number.text} may or may not start the decimals; write it without one")
            return sympy.Rational(number.value)
        elif re.fullmatch(_NAME, self.tokens[0]):
            name = self.tokens.popleft()
            return _FUNCTIONS[name](self._atom()) if name in _FUNCTIONS else sympy.Symbol(name)
        raise self.unreadable


def _bits(expression: sympy.Expr) -> int:
    """Roughly how much room a formula takes when it is multiplied out."""
    if expression.is_Rational:
        return max(abs(expression.p), expression.q).bit_length()
    if expression.is_Pow:
        return int(sympy.ceiling(abs(expression.exp))) * _bits(expression.base)
    return sum(map(_bits, expression.args)) or _BITS_OF_A_LETTER


def difference(given: sympy.Expr, truth: sympy.Expr) -> str | None:
    """A sentence on a point at which a student's formula fails, or None if the two are equal."""
    letters = {name: sympy.Symbol(name) for name in sorted(map(str, truth.free_symbols))}
    given, truth = _in_letters(given, letters), _in_letters(truth, letters)
    if given.has(sympy.zoo, sympy.nan):
        raise GameError("It divides by zero")
    gap = sympy.cancel(given - truth)
    if gap == 0:
        return None
    grids = (itertools.product(range(1, size), repeat=len(letters)) for size in range(2, _POINTS))
    for numbers in itertools.islice(itertools.chain.from_iterable(grids), _POINTS):
        point = dict(zip(letters.values(), numbers, strict=True))
        yours, excess = given.subs(point), gap.subs(point)
        if yours.is_real and excess.is_real and (excess.is_Rational or abs(excess.evalf(30)) > 1e-25) and excess:
            at = ", ".join(f"{letter} = {number}" for letter, number in point.items())
            return f"At {at} yours gives {yours}, which is too {'high' if excess > 0 else 'low'}."
    # Square roots may be equal without cancelling.
    if sympy.simplify(gap.xreplace({each: sympy.Symbol(each.name, positive=True) for each in letters.values()})) == 0:
        return None
    return "It is not equal to the right formula."


def _in_letters(expression: sympy.Expr, letters: dict[str, sympy.Symbol]) -> sympy.Expr:
    """With just these symbols, since SymPy tells a positive t from any other t. "T" is t, and "ab" is a times b."""
    meanings = {}
    for symbol in expression.free_symbols:
        spellings = symbol.name, symbol.name.lower(), _GREEK.get(symbol.name)
        if not (name := next((each for each in spellings if each in letters), None)) and not (
            set(symbol.name) <= letters.keys() and all(symbol != power.base for power in expression.atoms(sympy.Pow))
        ):
            raise GameError(f"It has {symbol.name} in it. Write it in terms of {display.listed(letters)}")
        meanings[symbol] = letters[name] if name else sympy.Mul(*(letters[each] for each in symbol.name))
    return expression.xreplace(meanings)


def as_math(expression: sympy.Expr | tuple[sympy.Expr, ...]) -> Math:
    if isinstance(expression, tuple):
        texts, texs = zip(*map(as_math, expression), strict=True)
        return Math(f"({', '.join(texts)})", r"\left(" + r",\ ".join(texs) + r"\right)")
    tex = sympy.latex(expression, symbol_names={symbol: _in_tex(symbol.name) for symbol in expression.free_symbols})
    return Math(re.sub(r"(?<=\d)\*(?=[^\W\d]|\()", "", str(expression).replace("**", "^")), tex)


def _in_tex(name: str) -> str:
    """A symbol's name is the user's text, so only its letters and digits are kept."""
    spelled = _GREEK.get(name, re.sub(r"[\W_]", "", name))
    return sympy.latex(sympy.Symbol(spelled)) if spelled.isascii() else rf"\text{{{spelled}}}"
